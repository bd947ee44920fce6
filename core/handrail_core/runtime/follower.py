"""The app's thread that follows the open sessions between their events, and speaks of them.

With no session open it sleeps until one opens.
"""

import logging
import threading
from collections.abc import Callable

from handrail_core import settings
from handrail_core.base import clock, wording
from handrail_core.base.recent import Recent
from handrail_core.contracts.events import ToolCall
from handrail_core.runtime import limits, now
from handrail_core.sessions import saved, words
from handrail_core.sessions.notices import Notice, Notifier
from handrail_core.sessions.roster import Roster
from handrail_core.sessions.standing import Standing, described

log = logging.getLogger(__name__)

WAIT = 30 * clock.SECOND
SETTLE = 2 * clock.SECOND  # an agent may retry, or be sent on by another hook
STALE = 5 * clock.MINUTE  # a turn that ended this long ago, with the app stopped, is no news
SIGNS_SECONDS = 0.5
PROCESSES_SECONDS = 5


class Follower:
    def __init__(
        self,
        roster: Roster,
        on_change: Callable[[], None],
        show: Callable[[Notice], None],
        notifier: Notifier | None = None,
    ) -> None:
        self.notifier = notifier or Notifier()
        self._roster, self._on_change, self._show = roster, on_change, show
        self._wake, self._has_changed, self._is_closed = threading.Event(), False, False
        self._refused: Recent[str, int] = Recent(100)  # when each was told of
        self._processes_due = clock.Deadline(0)
        self._thread = threading.Thread(target=self._run, name="follower", daemon=True)
        roster.on_change, roster.on_refusal = self._changed, self._tell_of_refusal
        self.notifier.on_send = self._wake.set

    def __enter__(self) -> None:
        self._thread.start()

    def __exit__(self, *_: object) -> None:
        self._is_closed = True
        self._wake.set()
        self._thread.join()

    def idle(self) -> list[limits.Idle]:
        """Those whose next step is their user's."""
        return [
            limits.Idle(one.agent, one.session, _label(one), is_asking=bool(one.waits))
            for one in self._roster.listed()
            if one.state != "working" and not one.host.headless
        ]

    def look(self) -> float | None:
        """Does what is due, and gives the seconds until more may be."""
        self._roster.read_signs()
        if self._processes_due.left() <= 0:
            self._processes_due = clock.Deadline(PROCESSES_SECONDS)
            self._roster.drop_closed()
        if self._has_changed:
            self._has_changed = False
            self._on_change()
        listed = self._roster.listed()
        pauses = [self._announce(one) for one in listed]
        if notice := self.notifier.take():
            self._show(notice)
        pauses.append(self.notifier.seconds_left())
        if listed:
            pauses.append(SIGNS_SECONDS if self._roster.has_signs() else self._processes_due.left())
        return min((pause for pause in pauses if pause is not None), default=None)

    def _run(self) -> None:
        step: Callable[[], float | None] = self._begin
        while not self._is_closed:
            self._wake.clear()
            try:
                pause = step()
            except Exception:  # or no session would be followed until the next start
                log.exception("The open sessions could not be followed")
                pause = 60
            step = self.look
            if not self._is_closed:
                self._wake.wait(pause)

    def _begin(self) -> float:
        self._roster.restore()
        self._has_changed = True
        return 0

    def _changed(self) -> None:
        self._has_changed = True
        self._wake.set()

    def _announce(self, one: Standing) -> float | None:
        """Once for each wait and each turn's end. Gives the seconds until that is due."""
        if one.state == "working" or one.host.headless or one.told_of == one.since:
            return None
        if (left := one.since + (WAIT if one.waits else SETTLE) - clock.now()) > 0:
            return left / clock.SECOND
        self._roster.mark_told(one)
        if (text := _news(one)) and not saved.is_forgotten(one):
            key = one.agent, one.session
            self.notifier.send(Notice(text, key, lambda: self._is_unchanged(one)))
        return None

    def _is_unchanged(self, one: Standing) -> bool:
        latest = self._roster.find(one.agent, one.session)
        return latest is not None and (latest.state, latest.since) == (one.state, one.since)

    def _tell_of_refusal(self, one: Standing, call: ToolCall) -> None:
        """A model may try the same command several times."""
        if one.host.headless or not settings.last_good().notifications.refused:
            return
        text, at = f"{_label(one)}: the guard refused {described(call)}", clock.now()
        if abs(at - self._refused.get(text, 0)) > STALE and not saved.is_forgotten(one):
            self._refused[text] = at
            self.notifier.send(Notice(text, (one.agent, one.session)))


def _news(one: Standing) -> str:
    chosen = settings.last_good().notifications
    if one.waits:
        is_wanted, what, more = chosen.waiting, words.status(one).lower(), words.detail(one)
    else:
        is_long = one.worked >= max(chosen.long_turn_seconds * clock.SECOND, 1)
        is_recent = clock.now() - one.since < STALE
        is_wanted = chosen.finished and is_long and is_recent and not one.is_interrupted
        verb = "failed" if one.phase == "failed" else "finished"
        what, more = f"{verb} after {wording.duration(one.worked)}", one.error or one.task
    return f"{_label(one)} {what}{': ' * bool(more)}{more}" if is_wanted else ""


def _label(one: Standing) -> str:
    return now.label(one.agent, one.cwd)

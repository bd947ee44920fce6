"""The running app: joins the server, the tray, the window, the timers and the jobs."""

import contextlib
import gc
import os
import sqlite3
import sys
import threading
from collections.abc import Callable
from typing import Any

from handrail_core import agents, settings
from handrail_core.agents import connect, readers
from handrail_core.agents.connect import installed
from handrail_core.base import clock, own_command
from handrail_core.base.errors import HandrailError, StoreError
from handrail_core.base.wording import dollars
from handrail_core.findings import notice
from handrail_core.findings.record import close_orphans
from handrail_core.guard import grants, pause
from handrail_core.guard import record as stops
from handrail_core.history import importer, overview
from handrail_core.limits import inbox
from handrail_core.limits.gauges import Budget, Limit
from handrail_core.rewind import upkeep
from handrail_core.runtime import now
from handrail_core.runtime.follower import Follower
from handrail_core.runtime.live import Live
from handrail_core.sessions.notices import Notice
from handrail_core.snapshots import manifests
from handrail_core.store import journal, rescrub
from handrail_core.store.database import stay_connected
from handrail_desktop import instance, launcher_entry, login_item, path_entry, terminals, tray
from handrail_desktop.controls import Refusal, TrayState
from handrail_desktop.jobs import errands
from handrail_desktop.jobs.imports import Imports
from handrail_desktop.jobs.prices import DailyPrices
from handrail_desktop.jobs.reflections import Reflections
from handrail_desktop.jobs.scans import Scans
from handrail_desktop.logs import start_logging
from handrail_desktop.scheduler import DailyReflection, Timers
from handrail_desktop.server import serving
from handrail_desktop.signals import quit_on_signals
from handrail_desktop.tray.attention import attention
from handrail_desktop.watcher import Watcher
from handrail_desktop.window import Window
from handrail_web.access import Credentials
from handrail_web.app import create_app
from handrail_web.host import Errand, Work

CHECK_SECONDS = 60
SWEEP_SECONDS = 600  # for logs that no watch reports, as on a network drive


class App:
    def __init__(
        self,
        say: Callable[[str], None],
        imports: Imports,
        *,
        display: bool,
        daily: bool = False,
        demo: bool = False,
    ) -> None:
        self.is_demo, self.reflects_daily = demo, daily
        self._say, self._display = say, display
        self._credentials = Credentials()
        self._port = 0
        self._live = Live()
        self._limits = self._live.limits
        self._follower = Follower(self._live.roster, self._redraw, self._show_notice)
        self._quit = threading.Event()
        self._tray = tray.Tray(self) if display and not demo else None
        self._window = Window(self._one_time_link, self._tell)
        self._imports, self._timers = imports, Timers()
        self._database_problem: str | None = None  # None until it has been tried
        self._reflections = Reflections(self._after_reflection, sync_first=not demo)
        self._scans = Scans(self._tell_news, unasked=bool(self._tray))
        self._daily = DailyReflection(lambda: self._reflections.start(scheduled=True), daily)
        self._prices = DailyPrices(self.import_now)
        self._history_settings = repr(settings.last_good().history)
        self._extras = installed.extras()

    def run(self, show_window: bool) -> None:
        """Until `quit`. The caller holds the instance lock."""
        start_logging()
        quit_on_signals(self.quit)
        with contextlib.ExitStack() as stack:
            stack.enter_context(self._timers)
            self._timers.repeat(self._open_database, CHECK_SECONDS, at_once=True)
            web = create_app(self, self._credentials, self._live)
            stack.callback(self._live.keeper.rest, at_once=True)
            stack.enter_context(self._follower)
            self._port = stack.enter_context(serving(web, self._credentials.hook_key))
            self._start_jobs(stack)
            stack.callback(self.close_window)
            me = instance.Instance(
                os.getpid(), self._port, self._credentials.window_key, self._display
            )
            instance.announce(me)
            if not self._display or self.is_demo:
                self._say(f"Handrail is running at {me.link()}")
            if show_window:
                self.open_window()
            _keep_pauses_short()
            self._wait()

    def quit(self) -> None:
        self._quit.set()
        if self._tray:
            self._tray.stop()

    def open_window(self, page: str = "") -> None:
        if self._display:
            self._window.open(page)

    def show_terminal(self, agent: str, session: str) -> bool:
        found = self._live.roster.find(agent, session)
        return found is not None and terminals.bring_forward(found.host)

    def go_to_session(self, agent: str, session: str) -> None:
        if not self.show_terminal(agent, session):
            self.open_window(now.page_of(agent, session))

    def close_window(self) -> None:
        window, self._window = self._window, Window(self._one_time_link, self._tell)
        window.close()

    def import_now(self) -> None:
        if not self.is_demo:
            self._imports.everything()

    def reflect_now(self, runs: int = 1) -> None:
        self._reflections.start(scheduled=False, runs=runs)
        self._redraw()

    def stop_reflecting(self) -> None:
        self._reflections.close()

    def want_patterns(self) -> None:
        self._scans.want()
        self._scan_if_due()

    def run_errand(self, errand: Errand, folder: str = "") -> Any:
        return errands.ask(errand, folder)

    def toggle_pause(self) -> None:
        if pause.paused_until():
            pause.resume()
        else:
            pause.pause()

    def allow_once(self, stop: str) -> None:
        grants.allow(stop)
        self._notify("Allowed once. Tell the agent to run the same command again.")

    def starts_at_login(self) -> bool:
        return login_item.enabled()

    def set_start_at_login(self, wanted: bool) -> None:
        login_item.set_enabled(wanted)
        self._redraw()

    def plan_command(self) -> list[str]:
        return path_entry.plan()

    def link_command(self) -> None:
        path_entry.add()

    def work(self) -> Work:
        return Work(
            importing=self._imports.progress,
            reflecting=self._reflections.running,
            last_reflection=self._reflections.last_message,
            problem=self._imports.problem or self._scans.problem,
            scanning=self._scans.running,
        )

    def tray_state(self) -> TrayState:
        stay_connected()  # only the tray's own thread calls this
        spend, refused = _spend_today(), grants.waiting()
        return TrayState(
            f"Today: {spend or 'the database cannot be used'}",
            self._reflections.running,
            pause.paused_until(),
            attention(has_database=bool(spend), import_failed=bool(self._imports.problem)),
            refused=_refusal(refused) if refused else None,
            sessions=now.sessions(self._live.roster.listed()),
            gauges=self._gauges(),
            guard_on=settings.last_good().reflexes.guard,
        )

    def refresh(self) -> None:
        self._redraw()
        if (history := repr(settings.last_good().history)) != self._history_settings:
            self._history_settings = history
            self._sweep()
        if (extras := installed.extras()) != self._extras and not self.is_demo:
            self._extras = extras
            connect.refresh()
        with contextlib.suppress(StoreError):  # the tray and the window say so
            self._warn_of_limits()
            self._daily.check()
            self._scan_if_due()

    def _gauges(self) -> list[Limit | Budget]:
        with contextlib.suppress(StoreError):  # the menu says so
            found = self._limits.latest(has_news=True)
            return [*found.limits, *found.budgets]
        return []

    def _start_jobs(self, stack: contextlib.ExitStack) -> None:
        stops.listeners.append(self._redraw)
        stack.callback(stops.listeners.remove, self._redraw)
        inbox.listeners.append(self._after_reading)
        stack.callback(inbox.listeners.remove, self._after_reading)
        stack.callback(self._imports.close)
        stack.callback(self._reflections.close)
        stack.callback(self._scans.close)
        stack.callback(self._prices.close)
        if not self.is_demo:
            connect.refresh()
            watcher = Watcher(self._imports.only, self._catch_up)
            watcher.start()
            stack.callback(watcher.close)
        self._timers.repeat(self._live.keeper.rest, CHECK_SECONDS)
        for job, seconds in ((self.refresh, CHECK_SECONDS), (self._sweep, SWEEP_SECONDS)):
            self._timers.repeat(job, seconds)
            stack.callback(self._timers.cancel, job)
        self._imports.on_done = self._after_import
        if self._imports.progress is None:  # the first import is over already
            self._after_import()

    def _open_database(self) -> None:
        """A job, since the guard needs no database and must not wait for a lock or an upgrade."""
        if self._database_problem == "":
            return
        try:
            journal.drain()  # and then with each import, so that an idle app writes nothing
            close_orphans(clock.now())
            self._database_problem, self._limits.is_open = "", True
        except StoreError as error:
            if str(error) != self._database_problem:
                self._say(str(error))
            self._database_problem = str(error)

    def _wait(self) -> None:
        if self._tray:
            try:
                launcher_entry.install()
            except HandrailError as error:
                self._say(str(error))
            self._tray.run()
            return
        self._quit.wait()

    def _sweep(self) -> None:
        with contextlib.suppress(OSError, sqlite3.Error):  # the doctor says so
            upkeep.thin(only_daily=True)
        manifests.prune_if_due()
        grants.still_open()  # looking at these two removes what has run out
        pause.paused_until()
        if not self.is_demo:
            self._prices.check()
        self._catch_up()

    def _catch_up(self) -> None:
        with contextlib.suppress(StoreError):
            if not self.is_demo and (rescrub.is_outdated() or importer.is_behind(readers())):
                self._imports.everything()

    def _after_import(self) -> None:
        if self._quit.is_set():
            return
        if seconds := self._imports.retry_seconds():
            self._timers.repeat(self._imports.retry, seconds)
        else:
            self._timers.cancel(self._imports.retry)
        self.refresh()

    def _after_reflection(self, scheduled: bool) -> None:
        self._redraw()
        if scheduled:
            self._tell_news()
        else:  # the answer to a click
            self._notify(self._reflections.last_message)

    def _after_reading(self) -> None:
        self._timers.repeat(self.refresh, CHECK_SECONDS, at_once=True)

    def _warn_of_limits(self) -> None:
        if self._imports.progress is None and not self.is_demo:
            notices = self._limits.due(self._follower.idle())
            self._limits.is_current = not self._imports.problem
            for one in notices:
                self._follower.notifier.send(one)

    def _scan_if_due(self) -> None:
        if self._imports.progress is None:
            self._scans.check()

    def _tell_news(self) -> None:
        with contextlib.suppress(StoreError):
            if (
                self._tray
                and not self._quit.is_set()
                and (text := notice.take(agents, clock.now()))
            ):
                self._notify(text)
        self._redraw()  # the first read after a write leaves a mark, and better now than when idle

    def _one_time_link(self, page: str) -> str:
        return f"http://127.0.0.1:{self._port}/#/{page}?ticket={self._credentials.new_ticket()}"

    def _redraw(self) -> None:
        if self._tray:
            self._tray.refresh()

    def _notify(self, text: str) -> None:
        if self._tray:
            self._tray.notify(own_command.respelled(text))

    def _show_notice(self, one: Notice) -> None:
        if self._tray:
            self._tray.notify(one.text, one.session)

    def _tell(self, line: str) -> None:
        self._say(line)
        self._notify(line)


def _keep_pauses_short() -> None:
    """Hooks wait for whatever holds the interpreter: a collection, or another thread's turn."""
    gc.freeze()  # a full collection would go through every loaded library
    sys.setswitchinterval(0.001)


def _refusal(stop: stops.Stop) -> Refusal:
    return Refusal(stop.id, now.label(stop.agent, stop.cwd), stop.command)


def _spend_today() -> str | None:
    try:
        today = overview.today()
    except StoreError:  # the menu must still offer "allow once", and show a pause
        return None
    return dollars(today.cost_usd, today.unpriced_requests)

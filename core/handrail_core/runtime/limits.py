"""Where the plans' limits and the budgets stand, and what the app says of them."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from handrail_core import agents
from handrail_core.base import clock
from handrail_core.contracts.events import Event, Prompt
from handrail_core.history import contexts, days, plan_limits
from handrail_core.limits import cold, gauges, inbox, told
from handrail_core.limits.gauges import Budget, Limit
from handrail_core.limits.told import Alert
from handrail_core.sessions.notices import Notice
from handrail_core.sessions.session import Sessions
from handrail_core.settings import quick
from handrail_core.store.database import opened
from handrail_core.store.tables import identity

_KEPT_SECONDS = 5


class Gauges(NamedTuple):
    limits: list[Limit]
    budgets: list[Budget]


class Idle(NamedTuple):
    """A session that waits for its user."""

    agent: str
    session: str
    label: str
    is_asking: bool  # in mid-turn, for a permission or an answer


@dataclass
class _Shown:
    alerts: list[Alert] = field(default_factory=list)


@opened()
def gauges_now(now: clock.Clock = clock.now) -> Gauges:
    inbox.drain()
    days.refresh()
    return _as_stored(now())


class Watch:
    """The app's. It gives each warning once."""

    def __init__(self, now: clock.Clock = clock.now) -> None:
        self._now, self._lock = now, threading.Lock()
        self.is_open = False  # whether the archive can be read without waiting for an upgrade
        self.is_current = False  # whether it has caught up with the logs
        self._latest, self._latest_until = Gauges([], []), clock.Deadline(0)

    def latest(self, has_news: bool = False) -> Gauges:
        """At most a few seconds old, for what asks over and over."""
        if has_news or self._latest_until.left() <= 0:
            self._latest, self._latest_until = gauges_now(self._now), clock.Deadline(_KEPT_SECONDS)
        return self._latest

    @opened()
    def due(self, idle: Iterable[Idle]) -> list[Notice]:
        """The notifications to show now."""
        now, chosen = self._now(), quick.last_good().limits
        limits, budgets = self.latest(has_news=True)
        passed = _passed(limits * chosen.warn_plan) | _passed(budgets * chosen.warn_budget)
        due = {alert: Notice(text) for alert, text in passed.items()}
        for one in idle if chosen.warn_cache else ():
            context = _deep(one.agent, one.session)
            if context and context.cold_at and cold.is_near(context, one.is_asking, now):
                alert = Alert(str(identity(one.agent, one.session)), 0, context.cold_at)
                due[alert] = Notice(cold.warning(context, one.label, now), (one.agent, one.session))
        with self._lock:
            return told.take(due, now)

    def line(self, event: Event, sessions: Sessions) -> str:
        """For the user alone, after a prompt. It only reads, so it waits for no import."""
        is_typed = isinstance(event, Prompt) and event.human and not event.origin.subagent
        if not (is_typed and event.takes_notice and self.is_open):
            return ""
        now = self._now()
        due = _after_prompt(event.origin.agent, event.origin.session, self.is_current, now)
        with sessions.of(event.origin).state(_Shown) as shown:
            texts = told.news(shown.alerts, due, now)
        return f"Handrail: {' '.join(texts)}" if texts else ""


@opened()
def _after_prompt(agent: str, session: str, is_current: bool, now: int) -> dict[Alert, str]:
    chosen, due = quick.last_good().limits, {}
    context = _deep(agent, session) if chosen.line_when_cold and is_current else None
    if context and (text := cold.line(context, now)):
        due[Alert(f"cold since {context.at}", 0, now + clock.HOUR, clock.HOUR)] = text
    if chosen.line_when_near:
        limits, budgets = _as_stored(now)
        due |= _passed(one for one in limits if one.agent == agent) | _passed(budgets)
    return due


def _passed(figures: Iterable[Limit | Budget]) -> dict[Alert, str]:
    return {told.about(one): f"{one.text}." for one in figures if one.level}


def _as_stored(now: int) -> Gauges:
    chosen = quick.last_good().limits
    windows = plan_limits.current(now)
    return Gauges(
        [gauges.limit(one, agents.get(one.agent).title, now) for one in windows],
        list(gauges.budgets(chosen.daily_budget, chosen.monthly_budget, now)),
    )


def _deep(agent: str, session: str) -> contexts.Context | None:
    context = contexts.of(agent, session)
    return context if context and context.tokens >= quick.last_good().limits.deep_tokens else None

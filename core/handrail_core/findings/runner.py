"""One reflection, from the backlog to the record."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Literal, NamedTuple, cast

from msgspec import Struct

from handrail_core import settings
from handrail_core.base import clock
from handrail_core.base.errors import SettingsError
from handrail_core.base.wording import counted
from handrail_core.findings import (
    acceptance,
    backlog,
    consent,
    lease,
    model,
    payload,
    record,
    schedule,
)
from handrail_core.findings.adapters import Adapters
from handrail_core.findings.failures import DROPPED, FAILURES, of_dropped
from handrail_core.findings.patterns import scan
from handrail_core.models.chat import Endpoint, Reply
from handrail_core.models.client import CallError, Client
from handrail_core.settings.chat_providers import AGENT

HOSTED_SECONDS = 90
LOCAL_SECONDS = 300

Status = Literal[
    "success",
    "caught_up",
    "not_due",
    "invalid",
    "provider_error",
    "aborted",
    "busy",
    "not_configured",
]


class Outcome(NamedTuple):
    status: Status
    message: str
    findings: int = 0
    tasks: int = 0
    category: str | None = None
    dropped: int = 0


class Preview(Struct):
    model: str
    base_url: str
    instructions: str
    payload: str
    tasks: int
    also_sent: str
    additions: str  # what it holds beyond prompts, answers and counts
    added_fields: tuple[str, ...] = consent.FIELDS


def reflect(
    agents: Adapters,
    stop: threading.Event,
    scheduled: bool = False,
    now: clock.Clock = clock.now,
    caller: str = "",
) -> Outcome:
    """Setting `stop` ends the call as `aborted`. Only a `scheduled` run obeys the cadence.

    `caller` is the model of the session that asked for it, which serves if none is pinned.
    """
    try:
        endpoint = model.endpoint(agents, unless_pinned=caller)
        with lease.held(now) as held:
            if held is None:
                return Outcome("busy", "Another process is reflecting. Try again in two minutes.")
            record.close_orphans(now(), holding=True)
            if scheduled and not schedule.allows(now()):  # a rival may have just finished
                return Outcome("not_due", "No reflection is due.")
            return _attempt(agents, endpoint, held, stop, now)
    except SettingsError as error:
        return Outcome("not_configured", str(error))


def preview(agents: Adapters, now: int, with_context: bool = False) -> Preview | None:
    """What the next one would send, and where; None when caught up. No model need be chosen.

    `with_context` shows what it would send once the user accepts that.
    """
    endpoint = None
    with suppress(SettingsError):
        endpoint = model.endpoint(agents)
    with_context = with_context or consent.is_given() or consent.is_newcomer()
    if (sent := payload.build(now, endpoint, with_context)) is None:
        return None
    chosen = settings.current().reflection
    base_url = endpoint.base_url if endpoint else chosen.base_url
    more = model.also_sent(agents, chosen.model)
    texts, additions = (sent.instructions, sent.message), consent.ADDITIONS if with_context else ""
    return Preview(chosen.model, base_url, *texts, len(sent.tasks), more, additions)


def _attempt(
    agents: Adapters, endpoint: Endpoint, held: lease.Lease, stop: threading.Event, now: clock.Clock
) -> Outcome:
    if consent.is_newcomer():
        with suppress(SettingsError):  # with read-only settings, less is sent
            consent.answer(accepted=True)
    if backlog.any_waiting(now()):
        scan.current(agents, now())
        model.learn_context(endpoint)
    if (sent := payload.build(now(), endpoint)) is None:
        return Outcome("caught_up", "Nothing new to reflect on.")
    # A bad proxy variable fails here, before anything has been attempted.
    client = Client(endpoint.base_url, endpoint.key, _seconds(endpoint), _watch(held, stop, now))
    attempt = record.start(agents, endpoint, sent, now())
    reply, judged = Reply(), acceptance.Judged([], [])
    try:
        reply = model.ask(client, endpoint, sent)
        if not reply.failure:
            judged = acceptance.accept(reply.text, sent.message, [endpoint.key], sent.titles)
        if judged.dropped and not judged.accepted:
            raise CallError(DROPPED[judged.dropped[0]][0])
    except CallError as error:
        reply = reply._replace(failure=error)
    failure = record.finish(attempt, reply, judged, held, now())
    found, tasks = len(judged.accepted), len(sent.tasks)
    outcome = Outcome(
        "success", f"{counted(found, 'finding')} from {counted(tasks, 'task')}.", found, tasks
    )
    if failure:
        status, message = FAILURES[failure.category]
        outcome = Outcome(cast(Status, status), message, category=failure.category)
    message = f"{outcome.message} {of_dropped(judged.dropped)}".strip()
    return outcome._replace(message=message, dropped=len(judged.dropped))


def _seconds(endpoint: Endpoint) -> float:
    is_slow = endpoint.is_local or endpoint.provider in (AGENT, "ollama", "llamacpp", "lmstudio")
    default = LOCAL_SECONDS if is_slow else HOSTED_SECONDS
    return settings.last_good().reflection.timeout_seconds or default


def _watch(held: lease.Lease, stop: threading.Event, now: clock.Clock) -> Callable[[], None]:
    renewed = now()

    def watch() -> None:
        nonlocal renewed
        if stop.is_set():
            raise CallError("stopped")
        if abs(now() - renewed) >= lease.HEARTBEAT:
            if not held.renew():
                raise CallError("lease_lost")
            renewed = now()

    return watch

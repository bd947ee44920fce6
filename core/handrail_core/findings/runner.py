"""One reflection, from the backlog to the record."""

import asyncio
import threading
from typing import Literal, NamedTuple, cast

import httpx

from handrail_core import settings
from handrail_core.base import clock
from handrail_core.base.errors import SettingsError
from handrail_core.base.wording import counted
from handrail_core.findings import (
    backlog,
    findings,
    lease,
    model,
    payload,
    quirks,
    record,
    schedule,
)
from handrail_core.findings.patterns import scan
from handrail_core.models import providers
from handrail_core.models.providers import (
    AGENT,
    FAILURES,
    CallError,
    EffortRefused,
    Endpoint,
    Reply,
    http,
)

HOSTED_SECONDS = 90
LOCAL_SECONDS = 300
_WATCH_SECONDS = 0.1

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


def reflect(
    stop: threading.Event, scheduled: bool = False, now: clock.Clock = clock.now, caller: str = ""
) -> Outcome:
    """Setting `stop` ends the call as `aborted`. Only a `scheduled` run obeys the cadence.

    `caller` is the model of the session that asked for it, which serves if none is pinned.
    """
    try:
        endpoint = model.endpoint(unless_pinned=caller)
        with lease.held(now) as held:
            if held is None:
                return Outcome("busy", "Another process is reflecting. Try again in two minutes.")
            record.close_orphans(now(), holding=True)
            if scheduled and not schedule.allows(now()):  # a rival may have just finished
                return Outcome("not_due", "No reflection is due.")
            return _attempt(endpoint, held, stop, now)
    except SettingsError as error:
        return Outcome("not_configured", str(error))


def _attempt(
    endpoint: Endpoint, held: lease.Lease, stop: threading.Event, now: clock.Clock
) -> Outcome:
    if backlog.any_waiting(now()):
        scan.current(now())
        asyncio.run(model.learn_context(endpoint))
    if (sent := payload.build(now(), endpoint)) is None:
        return Outcome("caught_up", "Nothing new to reflect on.")
    client = http.client_for(endpoint)  # it may fail, and then nothing has been attempted
    attempt = record.start(endpoint, sent, now())
    reply, accepted = _accept(asyncio.run(_ask(client, attempt, held, stop, now)), attempt)
    failure = record.finish(attempt, reply, accepted, held, now())
    if failure:
        status, message = FAILURES[failure.category]
        return Outcome(cast(Status, status), message, category=failure.category)
    tasks = len(sent.tasks)
    summary = f"{counted(len(accepted), 'finding')} from {counted(tasks, 'task')}."
    return Outcome("success", summary, len(accepted), tasks)


def _accept(reply: Reply, attempt: record.Started) -> tuple[Reply, list[findings.Finding]]:
    if reply.failure:
        return reply, []
    try:
        return reply, findings.accept(reply.text, attempt.payload.message, [attempt.endpoint.key])
    except CallError as failure:
        return reply._replace(failure=failure), []


async def _ask(
    client: httpx.AsyncClient,
    attempt: record.Started,
    held: lease.Lease,
    stop: threading.Event,
    now: clock.Clock,
) -> Reply:
    endpoint = attempt.endpoint
    is_slow = endpoint.is_local or endpoint.provider in (AGENT, "ollama", "llamacpp", "lmstudio")
    default = LOCAL_SECONDS if is_slow else HOSTED_SECONDS
    seconds = settings.last_good().reflection.timeout_seconds or default
    async with client:
        call = asyncio.create_task(_call(client, endpoint, attempt.payload))
        try:
            async with asyncio.timeout(seconds):
                await _stand_by(call, held, stop, now)
            return call.result()
        except TimeoutError:
            return Reply(failure=CallError("timeout"))
        except CallError as failure:
            return Reply(failure=failure)
        finally:
            call.cancel()


async def _call(client: httpx.AsyncClient, endpoint: Endpoint, sent: payload.Payload) -> Reply:
    """One billed call. The only retry is without the effort setting, if the model refuses that."""
    provider = providers.get(endpoint.provider)
    try:
        return await provider.ask(client, endpoint, sent)
    except EffortRefused:
        reply = await provider.ask(client, endpoint._replace(takes_effort=False), sent)
    quirks.note(endpoint, takes_effort=False)
    return reply


async def _stand_by(
    call: "asyncio.Task[Reply]", held: lease.Lease, stop: threading.Event, now: clock.Clock
) -> None:
    renewed = now()
    while not call.done():
        if stop.is_set():
            raise CallError("stopped")
        if abs(now() - renewed) >= lease.HEARTBEAT:
            if not held.renew():
                raise CallError("lease_lost")
            renewed = now()
        await asyncio.wait([call], timeout=_WATCH_SECONDS)

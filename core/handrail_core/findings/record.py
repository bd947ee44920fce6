"""Writing down an attempt: its start before the call, and its outcome in one transaction after."""

import json
import uuid
from operator import mul
from typing import NamedTuple

from msgspec.structs import astuple

from handrail_core.base.clock import SECOND
from handrail_core.findings import billing, lease, mirror
from handrail_core.findings.acceptance import Finding, Judged
from handrail_core.findings.adapters import Adapters
from handrail_core.findings.failures import FAILURES
from handrail_core.findings.payload import Payload
from handrail_core.history.past_reflections import OWN
from handrail_core.history.prices import PriceTable
from handrail_core.models.chat import Endpoint, Reply
from handrail_core.models.client import CallError
from handrail_core.privacy.scrub import clip, scrub
from handrail_core.settings import quick
from handrail_core.store import tables
from handrail_core.store.database import opened, writing
from handrail_core.store.tables import Attempt


class Started(NamedTuple):
    id: str
    endpoint: Endpoint
    payload: Payload
    copies: list[mirror.Copy]


@opened()
def start(agents: Adapters, endpoint: Endpoint, payload: Payload, now: int) -> Started:
    key, model = str(uuid.uuid4()), f"{endpoint.provider}/{endpoint.model}"
    Attempt.insert(
        id=key, source=OWN, model=model, tasks=len(payload.tasks), started_at=now
    ).execute()
    writers = {one.name: agents.sidecar_writer(one.name) for one in agents.having("sidecar_writer")}
    copies = mirror.start(writers, key, now, model, list(payload.tasks.values()))
    return Started(key, endpoint, payload, copies)


def finish(
    attempt: Started, reply: Reply, judged: Judged, held: lease.Lease, now: int
) -> CallError | None:
    """A holder that lost the lease commits no finding and no coverage, but its usage is kept."""
    ids, prices = attempt.payload.tasks, PriceTable(quick.last_good().prices)
    cited = [
        (one, [ids[name] for name in dict.fromkeys(one.source_tasks)]) for one in judged.accepted
    ]
    request = billing.request(attempt.endpoint, reply, attempt.id, attempt.id, now, "reflection")
    rates = prices.rates(request) if request else None  # it is slow, so not under the write lock
    with writing():
        failure = reply.failure if held.renew() else CallError("lease_lost")
        status, category = FAILURES[failure.category][0] if failure else "success", None
        outcome: dict[str, object] = {"status": status, "finished_at": now}
        outcome["dropped"] = " ".join(judged.dropped)
        if failure:
            category, wait = failure.category, failure.retry_after_seconds
            outcome |= {"category": category, "retry_at": wait and now + wait * SECOND}
        else:
            _keep(attempt, cited)
        if request:
            sent = request.input + request.cache_read + request.cache_write
            cost = billing.keep(request, prices, reply.charge)
            outcome |= {"input": sent, "output": request.output, "cost": cost}
        if reply.model:
            outcome |= {"answered_by": clip(scrub(reply.model), 100)}
        Attempt.update(**outcome).where(Attempt.id == attempt.id).execute()
    per_token = astuple(rates) if rates else (0, 0, 0, 0)
    costs = tuple(map(mul, reply.usage or (0, 0, 0, 0), per_token))
    end = mirror.Finish(now, status, category or "", [] if failure else cited, reply.usage, costs)
    mirror.finish(attempt.copies, end)
    return failure


@opened()
def close_orphans(now: int, holding: bool = False) -> None:
    """An attempt that is open while nobody else holds the lease belonged to a killed process."""
    is_open = (Attempt.source == OWN) & Attempt.status.is_null()
    if not Attempt.select().where(is_open).exists():
        return
    with writing():
        if holding or not lease.holder(now):
            closed = {"status": "aborted", "category": "stopped", "finished_at": Attempt.started_at}
            Attempt.update(**closed).where(is_open).execute()


def _keep(attempt: Started, cited: list[tuple[Finding, list[int]]]) -> None:
    for position, (finding, tasks) in enumerate(cited):
        texts = finding.model_dump(exclude={"source_tasks"}) | {"tasks": json.dumps(tasks)}
        tables.Finding.insert(**texts, attempt=attempt.id, position=position).execute()
    for task in attempt.payload.tasks.values():
        tables.Covered.insert(task=task, attempt=attempt.id).on_conflict_ignore().execute()

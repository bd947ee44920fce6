"""Writing down an attempt: its start before the call, and its outcome in one transaction after."""

import json
import uuid
from typing import NamedTuple

from handrail_core import settings
from handrail_core.clock import SECOND
from handrail_core.history import records
from handrail_core.history.archive import Batch
from handrail_core.history.prices import PriceTable
from handrail_core.reflection import lease
from handrail_core.reflection.findings import Finding
from handrail_core.reflection.payload import Payload
from handrail_core.reflection.providers import FAILURES, CallError, Endpoint, Reply, Usage
from handrail_core.reflection.schedule import OWN
from handrail_core.store import tables
from handrail_core.store.database import opened, writing
from handrail_core.store.tables import Attempt


class Started(NamedTuple):
    id: str
    endpoint: Endpoint
    payload: Payload


@opened()
def start(endpoint: Endpoint, payload: Payload, now: int) -> Started:
    attempt = Started(str(uuid.uuid4()), endpoint, payload)
    model = f"{endpoint.provider}/{endpoint.model}"
    row = {"id": attempt.id, "source": OWN, "model": model, "tasks": len(payload.tasks)}
    Attempt.insert(**row, started_at=now).execute()
    return attempt


def finish(
    attempt: Started, reply: Reply, findings: list[Finding], held: lease.Lease, now: int
) -> CallError | None:
    """A holder that lost the lease commits no finding and no coverage, but its usage is kept."""
    with writing():
        failure = reply.failure if held.renew() else CallError("lease_lost")
        outcome: dict[str, object] = {"status": "success", "finished_at": now}
        if failure:
            wait = failure.retry_after_seconds
            outcome |= {"status": FAILURES[failure.category][0], "category": failure.category}
            outcome |= {"retry_at": wait and now + wait * SECOND}
        else:
            _keep(attempt, findings)
        if reply.usage:
            outcome |= _bill(attempt, reply.usage, now)
        Attempt.update(**outcome).where(Attempt.id == attempt.id).execute()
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


def _keep(attempt: Started, findings: list[Finding]) -> None:
    ids = attempt.payload.tasks
    for position, finding in enumerate(findings):
        cited = json.dumps([ids[name] for name in dict.fromkeys(finding.source_tasks)])
        texts = finding.model_dump(exclude={"source_tasks"})
        tables.Finding.insert(**texts, attempt=attempt.id, position=position, tasks=cited).execute()
    for task in ids.values():
        tables.Covered.insert(task=task, attempt=attempt.id).on_conflict_ignore().execute()


def _bill(attempt: Started, usage: Usage, now: int) -> dict[str, object]:
    """A reflection is a request like any other, so it shows in Activity."""
    endpoint = attempt.endpoint
    request = records.Request(
        attempt.id, attempt.id, now, endpoint.model, *usage, kind="reflection"
    )
    request.provider = "local" if endpoint.is_local else endpoint.provider
    prices = PriceTable(settings.last_good().history.prices)
    batch = Batch(prices)
    batch.start_source(OWN, now)
    batch.add(request)
    batch.write()
    sent = usage.input + usage.cache_read
    return {"input": sent, "output": usage.output, "cost": prices.cost(request)}

"""Hermes keeps only running totals, for each session and model. They are shared out evenly."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from handrail_core.contracts.records import Kind, Request
from handrail_core.history.fields import UNKNOWN_MODEL, Count
from handrail_core.history.sqlite_log import Database

_ROUTE = "model billing_provider billing_base_url billing_mode task"
_COUNTS = "api_call_count input_tokens output_tokens cache_read_tokens cache_write_tokens"
_MARGIN = 1000  # a response's usage is stored just before its message

_Seconds = Annotated[float, Meta(ge=0, le=1e11)] | None


class _Total(Struct, array_like=True):
    model: str | None
    provider: str | None
    address: str | None
    mode: str | None
    purpose: str | None  # set for side calls
    requests: Annotated[int, Meta(ge=0, le=1_000_000)] | None
    input: Count
    output: Count
    cache_read: Count
    cache_write: Count
    reasoning: Count
    first: _Seconds
    last: _Seconds


def totals(database: Database) -> dict[str, list[Any]]:
    """Rows by session. A session's own counters repeat them, and serve where they are absent."""
    found = defaultdict(list)
    names = f"{_ROUTE} {_COUNTS} reasoning_tokens"
    if (table := "session_model_usage") in database.tables:
        columns = database.columns(table, f"session_id {names} first_seen last_seen")
        for session, *row in database.rows(f"SELECT {columns} FROM {table}"):
            found[session].append(row)
    columns = database.columns("sessions", f"id {names} started_at ended_at")
    for session, *row in database.rows(f"SELECT {columns} FROM sessions"):
        if all(purpose for _, _, _, _, purpose, *_ in found[session]):
            found[session].append(row)
    return found


def requests(
    row: Any, own: str, session: str, thread: str, effort: str, responses: list[int]
) -> Iterator[Request]:
    """`responses` are the times of the session's answers, which date the shares."""
    total = msgspec.convert(row, _Total)
    counts = [n or 0 for n in (total.input, total.output, total.cache_read, total.cache_write)]
    if not any(counts):
        return
    model, count = total.model or UNKNOWN_MODEL, total.requests or 1
    route = " ".join(part or "" for part in (total.provider, total.address, total.mode))
    kind: Kind = "side" if total.purpose else "subagent" if thread else "main"
    for index, at in enumerate(_times(total, count, responses)):
        fresh, output, read, written, reasoning = (
            (tokens + count - 1 - index) // count for tokens in (*counts, total.reasoning or 0)
        )
        yield Request(
            f"{own} {model} {route} {total.purpose or ''} {index}",
            session,
            at,
            model,
            fresh,
            output,
            read,
            written,
            reasoning=reasoning,
            provider=total.provider or "",
            effort="" if total.purpose else effort,
            kind=kind,
            thread=thread,
            share_of=count,
        )


def _times(total: _Total, count: int, responses: list[int]) -> list[int]:
    first = round((total.first or total.last or 0) * 1000)
    last = round(total.last * 1000) if total.last else max([first, *responses])
    if total.purpose:
        return [first or last] + [last] * (count - 1)
    within = [at for at in responses if first - _MARGIN <= at <= last + _MARGIN][:count]
    return within + [last] * (count - len(within))

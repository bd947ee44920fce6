"""Reading the whole archive into threads. Plain SQL, since it is over 100,000 rows per gigabyte."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from itertools import groupby
from operator import attrgetter
from typing import Any

import msgspec

from handrail_core.base.clock import DAY
from handrail_core.findings.adapters import Adapters
from handrail_core.findings.patterns import homes
from handrail_core.findings.patterns.history import (
    Call,
    Conversation,
    History,
    Mark,
    Prompt,
    Request,
    Thread,
)
from handrail_core.history.days import SLOT
from handrail_core.history.prices import PriceTable
from handrail_core.store.database import db, opened

_USAGE = """key, task, at, provider, model, effort, tier, region, input, output, cache_read,
    cache_write, cache_write_1h, reasoning, cost, input + cache_read + cache_write, session"""
# A subagent with no name of its own is still not the user.
_THREAD = "CASE WHEN kind = 'subagent' AND thread = '' THEN 'subagent' ELSE thread END"
_CALL = """task, request, at, name, action, subject, arguments, failed, result_size, result, error,
    outcome, ended_at, reason, mode, session, thread"""
# Each list of a thread: its records, their columns and their table.
_PARTS: dict[str, tuple[Any, str, str]] = {
    "requests": (Request, f"{_USAGE}, {_THREAD}", "request WHERE kind IN ('main', 'subagent')"),
    "side_requests": (Request, f"{_USAGE}, ''", "request WHERE kind = 'side'"),
    "calls": (Call, _CALL, "tool_call"),
    "marks": (Mark, "at, kind, name, size, session, thread", "mark"),
    "prompts": (
        Prompt,
        "id, at, prompt, source, follows, session, ''",
        "task JOIN excerpt ON task = id",
    ),
}
_CACHING = "SELECT DISTINCT agent, model FROM day_usage WHERE cache_read OR cache_write"
_AVERAGED = "SELECT DISTINCT session FROM request WHERE share_of > 0"
_END = f"""SELECT max(at) FROM (SELECT max(at) AS at FROM task WHERE at <= ?1 UNION ALL
    SELECT (SELECT at FROM busy CROSS JOIN request USING (session)
        WHERE slot <= ?1 / {SLOT} AND at BETWEEN slot * {SLOT} AND min(?1, (slot + 1) * {SLOT} - 1)
        AND kind != 'reflection' ORDER BY slot DESC, at DESC LIMIT 1))"""

_time, _place = attrgetter("at"), attrgetter("session", "thread")


@opened()
def load(agents: Adapters, prices: PriceTable, now: int) -> History:
    parts: dict[str, list[Any]] = {}
    # SQLite builds each table as one JSON text without holding the interpreter, so other threads
    # can do that while this one loads the prices, which are slow to import.
    with ThreadPoolExecutor(2) as pool:
        texts = {part: pool.submit(_as_json, *query) for part, (_, *query) in _PARTS.items()}
        import_module("genai_prices")
        for part, (record, *_) in _PARTS.items():
            parts[part] = msgspec.json.decode(texts.pop(part).result(), type=list[record])  # type: ignore[valid-type]
    # Sessions last: an import may have committed meanwhile, and it never removes one.
    rows = db.execute_sql("SELECT id, agent, project, headless FROM session").fetchall()
    home_of = homes.of(Counter(folder for _, _, folder, _ in rows))
    sessions = {
        id: Conversation(id, agent, folder, headless, *home_of[folder])
        for id, agent, folder, headless in rows
    }
    whole: dict[tuple[int, str], Thread] = {}
    for part, records in parts.items():
        for place, run in groupby(records, _place):
            if place not in whole:
                whole[place] = Thread(sessions[place[0]], place[1], prices.rates)
            getattr(whole[place], part).extend(run)
    averaged = {session for (session,) in db.execute_sql(_AVERAGED)}
    caching = set(db.execute_sql(_CACHING))
    (end,) = db.execute_sql(_END, (now + DAY,)).fetchone()
    threads = [piece for thread in whole.values() for piece in _cut_at_compactions(thread)]
    for thread in threads:
        thread.averaged = thread.session.id in averaged
    return History(threads, end or now, caching, threads, agents)


@opened()
def _as_json(columns: str, table: str) -> bytes:
    query = f"SELECT CAST(json_group_array(json_array({columns})) AS BLOB) FROM {table}"
    return bytes(db.execute_sql(query).fetchone()[0])


def _cut_at_compactions(thread: Thread) -> Iterator[Thread]:
    for part in _PARTS:
        getattr(thread, part).sort(key=_time)
    cuts = [mark.at for mark in thread.marks if mark.kind == "compaction"]
    if not cuts:
        yield thread
        return
    pieces = [
        Thread(thread.session, thread.name, thread.rates, is_first=not number)
        for number in range(len(cuts) + 1)
    ]
    for part in _PARTS:
        for row in getattr(thread, part):
            getattr(pieces[bisect_right(cuts, row.at)], part).append(row)
    yield from pieces

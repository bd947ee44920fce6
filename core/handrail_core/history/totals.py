"""Totals for a period, an agent or a project, read from the daily sums."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any, NamedTuple

from msgspec import Struct
from peewee import SQL, Node, fn

from handrail_core.history import days, repositories
from handrail_core.privacy.repositories import plain
from handrail_core.privacy.scrub import scrub_folder
from handrail_core.store.database import db, opened
from handrail_core.store.tables import DayCount, DayTable, DayUsage, Request

USAGE_DIMENSIONS = ("agent", "project", "model", "effort", "tier", "kind")


class Scope(NamedTuple):
    since: date | None = None
    until: date | None = None  # included
    agent: str | None = None
    project: str | None = None  # a repository or a folder, or the name of one


class Totals(Struct):
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cost_usd: float | None = 0.0  # of the priced requests; None when there are only unpriced ones
    unpriced_requests: int = 0
    unfinished_requests: int = 0  # their logged output is a lower bound
    tasks: int = 0
    tool_calls: int = 0

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.output_tokens

    @property
    def prompt_tokens(self) -> int:
        return self.input_tokens + self.cache_read_tokens + self.cache_write_tokens

    @property
    def cache_hit_rate(self) -> float | None:
        return self.cache_read_tokens / self.prompt_tokens if self.prompt_tokens else None


def known_by(dimension: str) -> list[str]:
    """The fields of `Totals` that a breakdown has. The others are unknown there, and not zero."""
    known = {"tasks": ("day", "agent", "project"), "tool_calls": ("agent", "project")}
    return [name for name in Totals.__struct_fields__ if dimension in known.get(name, [dimension])]


class Count(Struct):
    name: str
    count: int
    failed: int
    refused: int = 0  # by the user, a rule or a hook
    cancelled: int = 0


class Summary(Struct):
    totals: Totals
    by: dict[str, dict[str, Totals]]  # dimension -> value -> totals, dearest first
    tools: list[Count]
    skills: list[Count]


@opened()
def summarize(scope: Scope) -> Summary:
    """Tasks and tool calls are known by agent and project only."""
    days.refresh()
    with db.atomic():  # one snapshot, while an import goes on
        usage = _usage(scope, USAGE_DIMENSIONS)
        counts = _counts(scope, ("what", "name", "agent", "project"))
    by = {name: _grouped(usage, index) for index, name in enumerate(USAGE_DIMENSIONS)}
    whole = totals_of(usage)
    named: dict[str, dict[str, Count]] = defaultdict(dict)
    for what, name, agent, project, count, failed, refused, cancelled in counts:
        entry = named[what].setdefault(name, Count(name, 0, 0))
        entry.count, entry.failed = entry.count + count, entry.failed + failed
        entry.refused, entry.cancelled = entry.refused + refused, entry.cancelled + cancelled
        for totals in (whole, by["agent"][agent], by["project"][project]):
            totals.tasks += count * (what == "task")
            totals.tool_calls += count * (what == "tool")
    ranked = {name: dict(sorted(group.items(), key=_dearest)) for name, group in by.items()}
    return Summary(whole, ranked, _commonest(named["tool"]), _commonest(named["skill"]))


@opened()
def by_day(scope: Scope) -> dict[date, Totals]:
    """Days with any activity, in order. Tool calls are left out."""
    days.refresh()
    with db.atomic():
        found = _grouped(_usage(scope, ("day",)), 0)
        for day, count, *_ in _counts(scope, ("day",), DayCount.what == "task"):
            found[day].tasks = count
    return {date.fromisoformat(day): found[day] for day in sorted(found)}


@opened()
def agents_and_projects() -> list[tuple[str, str]]:
    """Every pair that has used tokens."""
    return list(db.execute(DayUsage.select(DayUsage.agent, DayUsage.project).distinct()))


def in_project(column: Any, project: str) -> Node:
    """Matches a repository with all of its folders, or one folder: in whole, or by how it ends."""
    wanted, known = plain(scrub_folder(project)), repositories.Map()
    chosen = [
        folder
        for (folder,) in db.execute_sql("SELECT DISTINCT project FROM session")
        if any(_is_called(plain(one), wanted) for one in (folder, known.of(folder)))
    ]
    return column.in_(SQL("(SELECT value FROM json_each(?))", [json.dumps(chosen)]))  # type: ignore[no-any-return]


def _is_called(folder: str, name: str) -> bool:
    return folder == name or (bool(name) and folder.endswith("/" + name.replace("\\", "/")))


def _usage(scope: Scope, by: Sequence[str]) -> list[Any]:
    sums = "requests input output cache_read cache_write cost unpriced unfinished"
    return _select(DayUsage, scope, by, sums.split())


def _counts(scope: Scope, by: Sequence[str], *conditions: Node) -> list[Any]:
    return _select(DayCount, scope, by, ("count", "failed", "refused", "cancelled"), *conditions)


def _select(
    table: type[DayTable], scope: Scope, by: Sequence[str], sums: Sequence[str], *conditions: Node
) -> list[Any]:
    # The unary plus keeps SQLite off the index of days, through which it is five times slower.
    day = SQL("+day")
    narrow = scope.since is not None and scope.since == scope.until
    groups = [day if name == "day" else getattr(table, name) for name in by]
    query = table.select(*groups, *(fn.SUM(getattr(table, name)) for name in sums))
    for condition in (
        *conditions,
        scope.since and (table.day if narrow else day) >= scope.since.isoformat(),
        scope.until and (table.day if narrow else day) <= scope.until.isoformat(),
        None if scope.agent is None else table.agent == scope.agent,
        None if scope.project is None else in_project(table.project, scope.project),
    ):
        if condition is not None:
            query = query.where(condition)
    return list(db.execute(query.group_by(*groups)))


def _grouped(rows: Iterable[Any], index: int) -> defaultdict[str, Totals]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[index]].append(row)
    return defaultdict(Totals, {name: totals_of(group) for name, group in groups.items()})


def request_sums() -> list[Node]:
    """What `totals_of` needs from raw requests."""
    tokens = (Request.input, Request.output, Request.cache_read, Request.cache_write)
    summed = (*tokens, Request.cost, Request.cost.is_null(), ~Request.final)
    return [fn.COUNT(Request.id), *map(fn.SUM, summed)]


def totals_of(rows: Sequence[Any]) -> Totals:
    """Adds up rows that end in the first eight fields of `Totals`."""
    if not rows:
        return Totals()
    columns = list(zip(*rows, strict=True))[-8:]
    totals = Totals(*(sum(filter(None, column)) for column in columns))
    priced = totals.requests > totals.unpriced_requests
    totals.cost_usd = round(float(totals.cost_usd or 0), 8) if priced else None
    return totals


def _dearest(entry: tuple[str, Totals]) -> tuple[float, int, str]:
    name, totals = entry
    return -(totals.cost_usd or 0), -totals.requests, name


def _commonest(counts: dict[str, Count]) -> list[Count]:
    return sorted(counts.values(), key=lambda entry: (-entry.count, entry.name))

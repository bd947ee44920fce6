"""Totals for a period, an agent or a project, read from the daily sums."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any, NamedTuple

from msgspec import Struct, structs
from peewee import SQL, Node, Value, fn

from handrail_core.history import days, repositories
from handrail_core.privacy.repositories import plain
from handrail_core.privacy.scrub import scrub_folder
from handrail_core.store.database import db, opened
from handrail_core.store.tables import (
    Busy,
    Day,
    DayCount,
    DayTable,
    DayUsage,
    Request,
    SessionRow,
    Task,
    ToolCall,
)

_SUMMED_BY = ("agent", "project", "branch", "model", "effort", "tier", "kind")
DIMENSIONS = ("repository", *_SUMMED_BY)


class Scope(NamedTuple):
    since: date | None = None
    until: date | None = None  # included
    agent: str | None = None
    project: str | None = None  # a repository or a folder, or the name of one
    branch: str | None = None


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
    places = ("agent", "repository", "project")
    known = {"tasks": (*places, "day", "branch", "pr", "session"), "tool_calls": places}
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

    @property
    def unpriced_models(self) -> list[str]:
        return [name for name, sums in self.by["model"].items() if sums.unpriced_requests]


@opened()
def summarize(scope: Scope) -> Summary:
    """`known_by` says where tasks and tool calls are known."""
    days.refresh()
    with db.atomic():  # one snapshot, while an import goes on
        usage = _usage(scope, _SUMMED_BY)
        of_tools = () if scope.branch is None else (DayCount.what != "tool",)
        counts = _counts(scope, ("what", "name", "agent", "project", "branch"), *of_tools)
        counts += [] if scope.branch is None else _tools_on_branch(scope)
    by = {name: _grouped(usage, index) for index, name in enumerate(_SUMMED_BY)}
    whole = totals_of(usage)
    named: dict[str, dict[str, Count]] = defaultdict(dict)
    for what, name, agent, project, branch, count, failed, refused, cancelled in counts:
        entry = named[what].setdefault(name, Count(name, 0, 0))
        entry.count, entry.failed = entry.count + count, entry.failed + failed
        entry.refused, entry.cancelled = entry.refused + refused, entry.cancelled + cancelled
        for totals in (whole, by["agent"][agent], by["project"][project]):
            totals.tasks += count * (what == "task")
            totals.tool_calls += count * (what == "tool")
        if what == "task":
            by["branch"][branch].tasks += count
    by["repository"] = _by_repository(by["project"])
    groups = {name: ranked(by[name]) for name in DIMENSIONS}
    return Summary(whole, groups, _commonest(named["tool"]), _commonest(named["skill"]))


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


@opened()
def branches(scope: Scope) -> list[str]:
    return sorted({row[0] for row in _select(DayUsage, scope, ["branch"], [])}, key=str.casefold)


@opened()
def first_day() -> date | None:
    first = Day.select(fn.MIN(Day.day)).scalar()
    return date.fromisoformat(first) if first else None


def within(scope: Scope, table: Any = SessionRow) -> list[Node]:
    """A scope's agent and project, as conditions on a table that has those columns."""
    conditions: list[Node] = [] if scope.agent is None else [table.agent == scope.agent]
    if scope.project is not None:
        conditions.append(in_project(table.project, scope.project))
    return conditions


def during(table: type[Request | ToolCall | Task], starts: int, ends: int) -> list[Node]:
    """Requests and calls are indexed by session only."""
    slots = Busy.slot.between(starts // days.SLOT, ends // days.SLOT)
    busy = [] if table is Task else [table.session.in_(Busy.select(Busy.session).where(slots))]
    return [*busy, table.at >= starts, table.at < ends]


def in_project(column: Any, project: str) -> Node:
    """Matches a repository with all of its folders, or one folder: in whole, or by how it ends."""
    wanted, known = plain(scrub_folder(project)), repositories.Map()
    chosen = [
        folder
        for folder in repositories.folders()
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


def _tools_on_branch(scope: Scope) -> list[Any]:
    """Rows as `_counts` gives them. A call has no branch of its own, so the days lack these."""
    if not (used := by_day(scope)):
        return []
    starts, ends = days.span(min(used), max(used))
    by = (ToolCall.name, SessionRow.agent, SessionRow.project)
    outcomes = (["failed"], ["refused", "denied"], ["cancelled"])
    ended = (fn.COUNT(fn.NULLIF(ToolCall.outcome.in_(names), 0)) for names in outcomes)
    of_request = Request.select(Request.branch).where(Request.key == ToolCall.request)
    of_task = Task.select(Task.branch).where(Task.id == ToolCall.task)
    query = (
        ToolCall.select(Value("tool"), *by, Value(scope.branch), fn.COUNT(ToolCall.id), *ended)
        .join(SessionRow, on=SessionRow.id == ToolCall.session)
        .where(*during(ToolCall, starts, ends), *within(scope))
        .where(fn.COALESCE(of_request, of_task, "") == scope.branch)
    )
    return list(db.execute(query.group_by(*by)))


def _by_repository(by_folder: dict[str, Totals]) -> defaultdict[str, Totals]:
    found, known = defaultdict[str, Totals](Totals), repositories.Map()
    for folder, totals in by_folder.items():
        top = known.of(folder)
        found[top] = added(found[top], totals)
    return found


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
        None if scope.branch is None else table.branch == scope.branch,
        *within(scope, table),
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


def added(*many: Totals) -> Totals:
    columns = zip(*map(structs.astuple, many), strict=True)
    whole = Totals(*(sum(filter(None, column)) for column in columns))
    is_unpriced = 0 < whole.requests == whole.unpriced_requests
    whole.cost_usd = None if is_unpriced else round(float(whole.cost_usd or 0), 8)
    return whole


def ranked(group: dict[str, Totals]) -> dict[str, Totals]:
    return dict(sorted(group.items(), key=_dearest))


def _dearest(entry: tuple[str, Totals]) -> tuple[float, int, str]:
    name, totals = entry
    return -(totals.cost_usd or 0), -totals.requests, name


def _commonest(counts: dict[str, Count]) -> list[Count]:
    return sorted(counts.values(), key=lambda entry: (-entry.count, entry.name))

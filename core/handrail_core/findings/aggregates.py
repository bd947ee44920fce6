"""What a payload says beyond its tasks: counts and names, with excluded projects left out."""

from collections import Counter
from collections.abc import Callable
from datetime import date, timedelta
from typing import Any

from peewee import fn

from handrail_core.base.clock import DAY
from handrail_core.contracts.records import OWN_KINDS
from handrail_core.findings import backlog, board, feed
from handrail_core.findings.patterns import report
from handrail_core.history import days, visits
from handrail_core.history.totals import Count
from handrail_core.store.database import db, opened
from handrail_core.store.tables import DayCount, DayUsage, Mark, SessionRow, ToolCall

TOP_MODELS, TOP_TOOLS = 8, 12
NAME_CHARACTERS = 80

_DAYS = 30
_EARLIER_ADVICE, _MOST_NAMES = 6, 20
_USAGE = ("requests", "input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")

Clean = Callable[[str, int], str]


@opened()
def gather(now: int, clean: Clean) -> dict[str, Any]:
    hidden, since = backlog.excluded_projects(), days.day_of(now) - timedelta(_DAYS - 1)
    withheld = backlog.withheld()
    held_tasks, held_sessions = visits.tasks(withheld), {turn.session for turn in withheld}
    cards = [
        card
        for card in feed.latest(10 * _EARLIER_ADVICE)
        if not any(
            one.project in hidden or int(one.task) in held_tasks for one in card.source_tasks
        )
    ]
    dismissed = {answer.suggestion for answer in board.answered(dismissed=True)}
    said = list(dict.fromkeys(card.suggestion for card in cards))

    def some(texts: list[str], most: int, characters: int) -> list[str] | None:
        return [clean(text, characters) for text in texts[:most]] or None

    def listed(kind: str) -> list[str] | None:
        return some(_listed(kind, now, hidden, held_sessions), _MOST_NAMES, 40)

    return known(
        models_last_30_days=_models(str(since), hidden, clean),
        tools_last_30_days=tools(_tool_counts(since, hidden, withheld), clean),
        waste_patterns=_patterns(hidden),
        skills_installed=listed("skill_listed"),
        mcp_servers_installed=listed("mcp_listed"),
        earlier_advice=some([one for one in said if one not in dismissed], _EARLIER_ADVICE, 160),
        dismissed_advice=some([one for one in said if one in dismissed], _EARLIER_ADVICE, 160),
    )


def tools(counts: list[Count], clean: Clean) -> dict[str, Any] | None:
    return {
        clean(tool.name, NAME_CHARACTERS): known(
            calls=tool.count,
            failed=tool.failed or None,
            failed_percent=round(100 * tool.failed / tool.count, 1) or None,
        )
        for tool in counts[:TOP_TOOLS]
    } or None


def known(**fields: Any) -> dict[str, Any]:
    """What is unknown is left out, and never sent as zero."""
    return {name: value for name, value in fields.items() if value is not None}


def _models(since: str, hidden: set[str], clean: Clean) -> dict[str, Any] | None:
    day = DayUsage
    counts = (day.requests, day.input, day.output, day.cache_read, day.cache_write)
    query = day.select(day.model, *map(fn.SUM, (day.cost, day.unpriced, *counts)))
    query = query.where(day.day >= since, day.project.not_in(hidden), day.kind.not_in(OWN_KINDS))
    ranked = query.group_by(day.model).order_by(fn.SUM(day.requests).desc(), day.model)
    return {
        clean(model, NAME_CHARACTERS): known(
            **dict(zip(_USAGE, sums, strict=True)), cost_usd=None if unpriced else round(cost, 4)
        )
        for model, cost, unpriced, *sums in db.execute(ranked.limit(TOP_MODELS))
    } or None


def _tool_counts(since: date, hidden: set[str], withheld: list[visits.Turn]) -> list[Count]:
    day = DayCount
    query = day.select(day.name, fn.SUM(day.count), fn.SUM(day.failed))
    query = query.where(day.what == "tool", day.day >= str(since), day.project.not_in(hidden))
    sums = db.execute(query.group_by(day.name)).fetchall()
    calls = Counter({name: count for name, count, _ in sums})
    failures = Counter({name: failed for name, _, failed in sums})
    made = ToolCall.select(ToolCall.name, ToolCall.failed)
    made = made.join(SessionRow, on=SessionRow.id == ToolCall.session)
    made = made.where(ToolCall.at >= days.bounds(since)[0], SessionRow.project.not_in(hidden))
    for session, starts in {turn[:2] for turn in withheld}:
        for name, failed in db.execute(made.where(SessionRow.id == session, ToolCall.at >= starts)):
            calls[name] -= 1
            failures[name] -= bool(failed)
    ranked = sorted(+calls, key=lambda name: (-calls[name], name))
    return [Count(name, calls[name], failures[name]) for name in ranked]


def _listed(kind: str, now: int, hidden: set[str], sessions: set[int]) -> list[str]:
    query = Mark.select(Mark.name).join(SessionRow, on=SessionRow.id == Mark.session)
    query = query.where(
        Mark.kind == kind, Mark.at > now - _DAYS * DAY, SessionRow.project.not_in(hidden)
    )
    query = query.where(SessionRow.id.not_in(sessions))
    ranked = query.group_by(Mark.name).order_by(fn.COUNT(Mark.id).desc(), Mark.name)
    return [name for (name,) in db.execute(ranked)]


def _patterns(hidden: set[str]) -> dict[str, Any] | None:
    """Each pattern's id and numbers. Its commands, paths and prompts stay here."""
    if (scan := report.stored()) is None:
        return None
    groups: dict[str, list[report.Waste]] = {}
    for waste in scan.recent.findings:
        if hidden.isdisjoint(waste.projects):
            groups.setdefault(waste.pattern, []).append(waste)
    numbers = {}
    for name, found in groups.items():
        is_priced = all(one.cost_usd is not None and not one.unpriced for one in found)
        cost = round(sum(one.cost_usd or 0 for one in found), 2) if is_priced else None
        label = found[0].label if is_priced else None
        numbers[name] = known(cases=sum(one.cases for one in found), cost_usd=cost, label=label)
    return {"in_latest_28_days_of_activity": numbers} if numbers else None

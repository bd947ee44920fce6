"""Changing the model, effort, speed or tools in the middle of a large conversation."""

from collections.abc import Iterator

from handrail_core.base.wording import times
from handrail_core.findings.patterns import cache
from handrail_core.findings.patterns.history import History
from handrail_core.findings.patterns.pattern import Case, Pattern, Period, Summary


def find(history: History) -> Iterator[Case]:
    for lost in cache.collapses(history):
        if not lost.expired and (change := _change(lost)):
            yield lost.case(change)


def _change(lost: cache.Collapse) -> str:
    thread, before, after, _ = lost
    if before.model != after.model:
        return f"Model {before.model} to {after.model}"
    if before.effort and after.effort and before.effort != after.effort:
        return f"Effort {before.effort} to {after.effort}"
    if before.tier != after.tier:
        return f"Speed {before.tier or 'standard'} to {after.tier or 'standard'}"
    added = (mark for mark in thread.marks if mark.kind == "mcp_listed")
    return next(
        (f"Tools of {one.name} added" for one in added if before.at < one.at <= after.at), ""
    )


def summarize(cases: list[Case], period: Period) -> Summary:
    return Summary(
        f"A switch in mid-session threw the cache away, {times(len(cases))}.",
        "Choose the model and effort when a session starts. To change later, compact first.",
        "/compact",
        is_instruction=False,
    )


PATTERN = Pattern(
    "Cache broken by a switch",
    "With 50,000 tokens or more of context and no long pause, under half is read from the cache "
    "right after a logged change of model, effort, speed or tools.",
    f"{cache.FORMULA}, at the new rates",
    find,
    summarize,
    is_habit=True,
    can_assess=cache.logs_cache,
    needs=cache.NEEDS,
    per="prompts",
)

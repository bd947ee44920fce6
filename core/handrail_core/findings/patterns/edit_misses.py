"""Edits whose old text is not in the file."""

from collections.abc import Iterator

from handrail_core.findings.patterns.history import Call, History, Request, Thread
from handrail_core.findings.patterns.pattern import Case, Pattern, Period, Summary, has_results

FEWEST_EDITS = 20
SHARE = 0.15


def find(history: History) -> Iterator[Case]:
    for thread in history.threads:
        misses = [call for call in thread.calls if call.error == "edit_miss" and _is_edit(call)]
        charges = dict(thread.requests_that_issued_only(misses))
        for call in misses:
            if request := thread.issuer(call):
                mine = [(request.key, charges.pop(request.key))] if request.key in charges else []
                group, detail = _group(thread, request), "The text to replace was not found"
                yield Case(group, thread, call.task, call.at, detail, mine, call.subject)


def _is_edit(call: Call) -> bool:
    return call.action == "edit" and call.failed is not None


def _group(thread: Thread, request: Request) -> str:
    return f"{thread.session.agent} {request.model}"


def summarize(cases: list[Case], period: Period) -> Summary | None:
    group = cases[0].group
    edits = sum(
        _group(thread, request) == group
        for thread in period.history.threads
        if thread.session.agent == cases[0].thread.session.agent
        for call in thread.calls
        if call.at >= period.since and _is_edit(call) and (request := thread.issuer(call))
    )
    if edits < FEWEST_EDITS or len(cases) / edits < SHARE:
        return None
    return Summary(
        f"{len(cases):,} of {edits:,} edits by {group.partition(' ')[2]} did not apply.",
        "Have the agent look at the lines just before it changes them.",
        "Before an edit, read the lines to change and copy the old text exactly.",
    )


PATTERN = Pattern(
    "Edit misses",
    "15% or more of at least 20 edits by one agent and model fail to apply.",
    "The whole cost of each request that issued only such edits.",
    find,
    summarize,
    can_assess=has_results,
    needs="tool results",
    per="edits",
)

"""Sessions that are large before any work is done."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from handrail_core.base.clock import DAY
from handrail_core.contracts.reflexes import TOOL_EXPOSURE
from handrail_core.findings.patterns.history import History, Thread
from handrail_core.findings.patterns.pattern import Case, Pattern, Period, Summary
from handrail_core.history.tasks import project_label

HEAVY = 40_000
GROWTH = 1.25
FEWEST_SESSIONS = 5
FORTNIGHT = 14 * DAY


def find(history: History) -> Iterator[Case]:
    starts: dict[tuple[str, str], list[Thread]] = defaultdict(list)
    for thread in history.threads:
        if thread.is_first and thread.requests and _age(thread, history) < 2 * FORTNIGHT:
            starts[thread.session.agent, thread.session.project].append(thread)
    usual = {place: size for place, threads in starts.items() if (size := _median(threads))}
    for (agent, project), size in usual.items():
        threads = starts[agent, project]
        recent = [thread for thread in threads if _age(thread, history) < FORTNIGHT]
        now, before = _median(recent), _median([one for one in threads if one not in recent])
        has_grown = bool(before and now >= before * GROWTH)
        if not has_grown and (now or size) <= HEAVY:
            continue
        lightest = min(other for (its, _), other in usual.items() if its == agent)
        for thread in recent if now else threads:
            yield _case(thread, lightest if lightest < size else None, before * has_grown)


def _age(thread: Thread, history: History) -> int:
    return history.end - thread.requests[0].at


def _median(threads: list[Thread]) -> float:
    """0 for too few sessions to tell."""
    sizes = [thread.requests[0].context for thread in threads]
    return median(sizes) if len(sizes) >= FEWEST_SESSIONS else 0


def _case(thread: Thread, lightest: float | None, before: float) -> Case:
    first, session = thread.requests[0], thread.session
    detail, charges = f"First request of {first.context:,} tokens", []
    if lightest:
        detail += f"; the lightest project starts at {lightest:,.0f}"
        charges = [(first.key, thread.carry_cost(max(0, first.context - lightest), 0))]
    group = f"{session.agent} {session.project}"
    return Case(group, thread, first.task, first.at, detail, charges, figure=before)


def summarize(cases: list[Case], period: Period) -> Summary:
    size, project = _median([case.thread for case in cases]), cases[0].thread.session.project
    trend = f", up from {cases[0].figure:,.0f} the fortnight before" if cases[0].figure else ""
    return Summary(
        f"Sessions in {project_label(project)} start at a median of {size:,.0f} tokens{trend}.",
        "Shorten the project's instruction files, and turn off MCP servers that it does not need.",
        "List the instruction files, skills and MCP tools in your context, largest first, and say "
        "what could be cut.",
        is_instruction=False,
        project=project,
    )


PATTERN = Pattern(
    "Heavy start",
    "Over five or more recent sessions of a project, the first request's median context is above "
    "40,000 tokens, or up 25% on the fortnight before.",
    "Carry cost of the tokens above the median of that agent's lightest project.",
    find,
    summarize,
    label="estimated",
    is_habit=True,
    reflex=TOOL_EXPOSURE.name,
)

"""The same call, with the same result, and nothing changed in between."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePath

from handrail_core.base.clock import MINUTE
from handrail_core.base.wording import counted
from handrail_core.contracts.reflexes import LOOPS
from handrail_core.findings.patterns import commands
from handrail_core.findings.patterns.history import Call, History, Thread
from handrail_core.findings.patterns.pattern import Case, Pattern, Period, Summary, has_results
from handrail_core.store import journal

FEWEST_CALLS, WITHIN = 3, 8
LONGEST_CALL = 10 * MINUTE


def find(history: History) -> Iterator[Case]:
    nudges = journal.firings("loops")
    for thread in history.threads:
        for same in _loops(thread.calls):
            charges = thread.requests_that_issued_only(same[1:])
            detail = f"{len(same)} calls with the same {'failure' if same[0].failed else 'result'}"
            agent, last = thread.session.agent, same[-1]
            nudged_at = _nudged_at(thread, same, nudges)
            detail += _after_nudge(same, nudged_at)
            subject, nudged = thread.session.relative(commands.shown(last)), bool(nudged_at)
            yield Case(agent, thread, last.task, last.at, detail, charges, subject, nudged)


def _nudged_at(thread: Thread, same: list[Call], nudges: list[journal.Firing]) -> int | None:
    """A nudge comes between a repeat and the agent's next request."""
    agent, project, last = thread.session.agent, thread.session.folder, same[-1].at
    until = next((one.at for one in thread.requests if one.at > last), last + LONGEST_CALL)
    during = (one for one in nudges if same[1].at < one.at <= until and one.agent == agent)
    here = (one for one in during if not project or PurePath(one.cwd).is_relative_to(project))
    return min((one.at for one in here), default=None)


def _after_nudge(same: list[Call], nudged_at: int | None) -> str:
    if nudged_at is None:
        return "; no nudge on record"
    more = sum(call.at > nudged_at for call in same)
    return (
        f"; nudged, and {counted(more, 'more call')} followed" if more else "; nudged, and it ended"
    )


def _loops(calls: list[Call]) -> Iterator[list[Call]]:
    for stretch in _stretches_with_no_change(calls):
        places = defaultdict(list)
        for position, call in enumerate(stretch):
            if call.result is not None:
                places[commands.identity(call), call.result].append(position)
        for same in [same for same in places.values() if len(same) >= FEWEST_CALLS]:
            triples = zip(same, same[1:], same[2:], strict=False)
            close = {one for three in triples if three[2] - three[0] < WITHIN for one in three}
            if close and commands.purpose(stretch[same[0]]) not in ("sleep", "status"):
                yield [stretch[position] for position in sorted(close)]


def _stretches_with_no_change(calls: list[Call]) -> Iterator[list[Call]]:
    """Those in which results repeat. After an edit or a new prompt, trying again is reasonable."""
    start, task = 0, None
    for position, call in enumerate([*calls, None]):
        writes = call is None or (not call.failed and commands.purpose(call) == "write")
        if call is None or writes or call.task != task:
            stretch = calls[start:position]
            if len(stretch) >= FEWEST_CALLS and len({one.result for one in stretch}) < len(stretch):
                yield stretch
            start, task = position + writes, call and call.task


def summarize(cases: list[Case], period: Period) -> Summary:
    loops, nudged = counted(len(cases), "loop"), sum(bool(case.figure) for case in cases)
    nudges = f"Handrail nudged it in {nudged:,}." if nudged else "No nudge is on record."
    nudges = "Handrail nudged it." if nudged == len(cases) else nudges
    return Summary(
        f"The agent repeated a call with the same result, in {loops}. {nudges}",
        "Have it stop and try something else after the second time.",
        "If a call gives the same result twice, do not repeat it: change the approach or ask.",
    )


PATTERN = Pattern(
    "Stuck loop",
    "The same call gives the same result three times within eight calls, with no edit or new "
    "prompt between them, and it is not a wait.",
    "The whole cost of each request that issued only repeats.",
    find,
    summarize,
    can_assess=has_results,
    needs="tool results",
    reflex=LOOPS.name,
    per="tool calls",
)

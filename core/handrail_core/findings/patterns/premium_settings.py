"""The top effort or the fast tier, on tasks that needed next to no work."""

from collections import Counter
from collections.abc import Iterator

import msgspec

from handrail_core.contracts.reflexes import EFFORT
from handrail_core.findings.patterns.history import Charge, History, Request, Thread
from handrail_core.findings.patterns.pattern import Case, Pattern, Period, Summary

FEWEST_TASKS = 10
MOST_CALLS = 2

_TOP_EFFORTS = ("xhigh", "max", "ultra")
_FAST_TIERS = ("fast", "priority", "ultrafast")


def find(history: History) -> Iterator[Case]:
    busy = _busy_tasks(history)
    seen: dict[int | None, tuple[Thread, list[Request]]] = {}
    for thread in history.threads:
        for request in thread.requests:
            is_premium = request.effort in _TOP_EFFORTS or request.tier in _FAST_TIERS
            if is_premium and request.task not in busy:
                seen.setdefault(request.task, (thread, []))[1].append(request)
    for task, (thread, requests) in seen.items():
        charges = [_surcharge(thread, one) for one in requests if one.tier in _FAST_TIERS]
        first, thought = requests[0], sum(one.reasoning or 0 for one in requests)
        detail = f"Effort {first.effort or 'unknown'}, {first.tier or 'standard'} tier"
        detail += f", {thought:,} reasoning tokens" * bool(thought)
        yield Case(thread.session.agent, thread, task, first.at, detail, charges, figure=thought)


def _busy_tasks(history: History) -> set[int | None]:
    counts: Counter[int | None] = Counter()
    busy: set[int | None] = {None}
    for thread in history.threads:
        counts.update([call.task for call in thread.calls])
        busy.update([call.task for call in thread.calls if call.action in ("edit", "delegate")])
    return busy | {task for task, calls in counts.items() if calls > MOST_CALLS}


def _surcharge(thread: Thread, request: Request) -> Charge:
    standard = thread.rates(msgspec.structs.replace(request, tier=""))
    if standard is None or request.cost is None or standard == thread.rates(request):
        return request.key, None  # no price is listed for this tier
    return request.key, max(0, request.cost - standard.cost(request))


def _logs_settings(thread: Thread, history: History) -> bool:
    known = any(request.effort or request.tier for request in thread.requests)
    return not thread.averaged and (known or not thread.requests)


def summarize(cases: list[Case], period: Period) -> Summary | None:
    if len(cases) < FEWEST_TASKS:
        return None
    thought = sum(case.figure for case in cases)
    spent = f", and spent {thought:,.0f} tokens on reasoning" if thought else ""
    return Summary(
        f"{len(cases):,} small tasks ran at top effort or on the fast tier{spent}.",
        "Keep medium effort and the standard tier as the default, and raise them for hard tasks.",
        period.history.agents.get(cases[0].thread.session.agent).effort_setting or "/model",
        is_instruction=False,
    )


PATTERN = Pattern(
    "Premium settings on small tasks",
    "Ten or more tasks with at most two tool calls and no edit ran at the top effort or on the "
    "fast tier.",
    "Cost on the fast tier − cost on the standard tier. Reasoning is spend, and is not counted.",
    find,
    summarize,
    is_habit=True,
    can_assess=_logs_settings,
    needs="the effort or the tier",
    reflex=EFFORT.name,
    per="prompts",
)

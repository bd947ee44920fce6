"""Subagents that only look things up, on the dearest model."""

from collections import Counter
from collections.abc import Iterator

import msgspec

from handrail_core.base.clock import DAY
from handrail_core.findings.patterns import commands
from handrail_core.findings.patterns.history import Charge, History, Request, Thread
from handrail_core.findings.patterns.pattern import Case, Pattern, Period, Summary

FEWEST_RUNS = 5
IN_USE = 14 * DAY  # either side of a model's first and last request

# For someone who has used no cheaper model: part of a name, and its maker's small model.
_SMALL_MODELS = {"claude": "claude-haiku-4-5", "gpt-5": "gpt-5-mini", "gemini": "gemini-2.5-flash"}

_Spans = dict[tuple[str, str, str], tuple[int, int]]


def find(history: History) -> Iterator[Case]:
    spans = _model_spans(history)
    for thread in history.threads:
        if _only_looks(thread) and (cheaper := _cheaper_model(thread, spans)):
            first = thread.requests[0]
            charges = [_difference(thread, request, cheaper) for request in thread.requests]
            mix = Counter(call.name for call in thread.calls).most_common()
            tools = ", ".join(f"{count} {name}" for name, count in mix)
            detail = f"On {first.model}, against {cheaper}: {tools}"
            yield Case(thread.session.agent, thread, first.task, first.at, detail, charges, cheaper)


def _only_looks(thread: Thread) -> bool:
    is_whole_run = thread.name and thread.is_first and thread.requests and thread.calls
    purposes = map(commands.purpose, thread.calls)
    return bool(is_whole_run) and all(purpose in ("read", "look") for purpose in purposes)


def _model_spans(history: History) -> _Spans:
    spans: _Spans = {}
    for thread in history.threads:
        for request in thread.requests[:1] + thread.requests[-1:]:
            used = (thread.session.agent, request.provider, request.model)
            first, last = spans.get(used, (request.at, request.at))
            spans[used] = (min(first, request.at), max(last, request.at))
    return spans


def _cheaper_model(thread: Thread, spans: _Spans) -> str | None:
    """None unless the thread ran on the dearest model then in use, and a cheaper one is known."""
    run = thread.requests[0]

    def rate(model: str) -> float:
        rates = thread.rates(msgspec.structs.replace(run, model=model, tier=""))
        return rates.output if rates else 0

    in_use = [
        model
        for (agent, provider, model), (first, last) in spans.items()
        if (agent, provider) == (thread.session.agent, run.provider)
        and first - IN_USE <= run.at <= last + IN_USE
    ]
    own = rate(run.model)
    if own < max(map(rate, in_use)):
        return None
    small = [model for family, model in _SMALL_MODELS.items() if family in run.model]
    cheaper = [model for model in in_use if 0 < rate(model) < own]
    cheaper = cheaper or [model for model in small if 0 < rate(model) < own]
    return min(cheaper, key=rate, default=None)


def _difference(thread: Thread, request: Request, model: str) -> Charge:
    rates = thread.rates(msgspec.structs.replace(request, model=model, tier=""))
    if rates is None or request.cost is None:
        return request.key, None
    return request.key, max(0, request.cost - rates.cost(request))


def summarize(cases: list[Case], period: Period) -> Summary | None:
    if len(cases) < FEWEST_RUNS:
        return None
    cheaper = max(cases, key=lambda case: case.at).subject
    return Summary(
        f"{len(cases):,} subagents that only read and searched ran on the dearest model in use.",
        "Try a cheaper model for lookups. How well it would do them is not known.",
        f"Run subagents that only read or search on {cheaper}.",
    )


PATTERN = Pattern(
    "Costly lookup subagents",
    "Five or more subagents that only read and search ran on the dearest model in use.",
    "Their cost − the same tokens at a cheaper model's rates.",
    find,
    summarize,
    label="what-if",
    per="prompts",
)

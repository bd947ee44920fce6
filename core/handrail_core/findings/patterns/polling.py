"""Paying for the whole context again and again, only to wait."""

from collections.abc import Iterator
from itertools import groupby

from handrail_core.base.wording import counted
from handrail_core.findings.patterns import commands
from handrail_core.findings.patterns.history import Call, History, Request, Thread
from handrail_core.findings.patterns.pattern import Case, Pattern, Period, Summary

FEWEST_REQUESTS = 5

_WORK = ("read", "edit", "search")


def find(history: History) -> Iterator[Case]:
    for thread in history.threads:
        waits = [call for call in thread.calls if call.action not in _WORK and _is_wait(call)]
        for run in _runs(thread) if len(waits) >= FEWEST_REQUESTS else ():
            calls = [call for request in run for call in thread.calls_by_request[request.key]]
            checks = {commands.identity(one) for one in calls if commands.purpose(one) == "status"}
            if 2 * len(checks) <= len(run):  # many different checks are an inquiry, not a wait
                last = run[-1]
                detail = f"{len(run)} requests in a row, at {last.context:,} tokens of context"
                charges = [(request.key, request.cost) for request in run[:-1]]
                subject = thread.session.relative(commands.shown(calls[-1]))
                yield Case(
                    thread.session.agent, thread, last.task, last.at, detail, charges, subject
                )


def _is_wait(call: Call) -> bool:
    return commands.purpose(call) in ("sleep", "status")


def _runs(thread: Thread) -> Iterator[list[Request]]:
    def kind(request: Request) -> tuple[bool, int | None]:
        calls = thread.calls_by_request.get(request.key, ())
        return bool(calls) and all(map(_is_wait, calls)), request.task

    for (only_waits, _), requests in groupby(thread.requests, kind):
        if only_waits and len(run := list(requests)) >= FEWEST_REQUESTS:
            yield run


def _links_calls(thread: Thread, history: History) -> bool:
    linked = any(call.request is not None for call in thread.calls)
    return not thread.averaged and (linked or not thread.calls)


def summarize(cases: list[Case], period: Period) -> Summary:
    return Summary(
        f"The agent polled with one request after another, in {counted(len(cases), 'wait')}.",
        "Have it wait inside one command.",
        "To wait for something, run one blocking command with a long timeout. Do not poll.",
    )


PATTERN = Pattern(
    "Polling",
    "Five or more requests in a row only sleep or check a status.",
    "The whole cost of each of those requests but the last.",
    find,
    summarize,
    can_assess=_links_calls,
    needs="the request behind each tool call",
    per="tool calls",
)

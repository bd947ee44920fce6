"""A day on which scripts and subagents spent far more than usual."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import groupby
from statistics import median

from handrail_core.base.wording import counted, dollars, duration
from handrail_core.findings.patterns.history import History, Request, Thread
from handrail_core.findings.patterns.pattern import Case, Pattern, Period, Summary
from handrail_core.history import days

TIMES_USUAL = 3
LEAST_DOLLARS = 5
BASELINE_DAYS, FEWEST_DAYS = 28, 5


def find(history: History) -> Iterator[Case]:
    active: set[date] = set()
    runs: dict[date, list[tuple[Thread, list[Request]]]] = defaultdict(list)
    for thread in history.threads:
        if thread.is_users:
            active.update(days.day_of(prompt.at) for prompt in thread.prompts)
            continue
        for requests in (thread.requests, thread.side_requests):
            for day, run in groupby(requests, lambda request: days.day_of(request.at)):
                runs[day].append((thread, list(run)))
    spent = dict.fromkeys(active, 0.0) | {
        day: sum(one.cost or 0 for _, run in found for one in run) for day, found in runs.items()
    }
    for day in [day for day, cost in spent.items() if cost > LEAST_DOLLARS]:
        earlier = (day - timedelta(back + 1) for back in range(BASELINE_DAYS))
        usual = [spent[one] for one in earlier if one in spent]
        if len(usual) >= FEWEST_DAYS and spent[day] > TIMES_USUAL * median(usual):
            compared = (
                f"{dollars(spent[day])} that day against a median of {dollars(median(usual))}"
            )
            yield from (_case(thread, run, compared) for thread, run in runs[day])


def _case(thread: Thread, run: list[Request], compared: str) -> Case:
    took = duration(run[-1].at - run[0].at)
    detail = f"{counted(len(run), 'request')} over {took}; {compared}"
    charges = [(request.key, request.cost) for request in run]
    return Case("", thread, run[0].task, run[0].at, detail, charges)


def summarize(cases: list[Case], period: Period) -> Summary:
    count = len({days.day_of(case.at) for case in cases})
    return Summary(
        f"On {counted(count, 'day')}, scripts and subagents spent over three times the usual.",
        "Check that these runs were meant.",
        "Ask before starting more than three subagents for one task.",
    )


PATTERN = Pattern(
    "Unattended spend",
    "Headless runs and subagents cost over $5 in a day, and over three times their median on the "
    "working days of the 28 before. It takes five such days to tell.",
    "The cost of those requests, for information.",
    find,
    summarize,
    is_waste=False,
)

"""Did a change help? One frozen rate, in three periods.

The verdict compares the 14 days after the change with the stretch that led up to it. A finding
comes from a bad stretch, and the next is usually better anyway. So a fall counts in full only if
it also goes below the weeks before that stretch.
"""

import random
from collections import Counter
from collections.abc import Mapping
from statistics import quantiles
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from handrail_core.base.clock import DAY
from handrail_core.base.wording import counted
from handrail_core.findings.patterns.history import Thread
from handrail_core.findings.patterns.pattern import Found
from handrail_core.history.tasks import project_label
from handrail_core.store.tables import Response

TRIAL = 14 * DAY
BASELINE = 21 * DAY
FEWEST_SESSIONS, FEWEST_OPPORTUNITIES = 5, 30
CONFIDENCE = 0.9

_RESAMPLES = 1000

Verdict = Literal[
    "waiting", "lower", "lower than when found", "higher", "no clear change", "too little data"
]


class Side(Struct):
    cases: int = 0
    opportunities: int = 0
    sessions: int = 0
    prompts: int = 0
    interruptions: int = 0


class FollowUp(Struct):
    """All down to `baseline_ends` is frozen when the user says that they tried it."""

    pattern: str
    version: int
    per: str
    agents: list[str]
    project: str
    baseline_ends: int  # and the stretch that raised the finding begins
    verdict: Verdict = "waiting"
    before: Side | None = None
    after: Side | None = None
    interval: tuple[float, float] | None = (
        None  # of the difference per 100, from `during` to `after`
    )
    also_changed: list[str] = []
    during: Side | None = None  # version 0.1 did not count it, and compared `after` with `before`


class _Sample(NamedTuple):
    side: Side
    sessions: list[tuple[int, int]]  # the cases and opportunities of each
    models: Counter[str]
    projects: Counter[str]


def needs_a_scan(scanned_at: int, now: int) -> bool:
    """Whether one has begun, or has come to its end, since the last scan."""
    moments = (Response.tried_at, Response.tried_at + TRIAL)
    begun, ended = (moment.between(scanned_at + 1, now) for moment in moments)
    return bool(Response.select().where(Response.follow_up.is_null(False), begun | ended).exists())


def advance(found: Mapping[str, Found], now: int) -> None:
    """Bring the counts up to date. A verdict is given once, and never revised."""
    tried = list(Response.select().where(Response.tried_at.is_null(False)))
    for row in tried:
        plan = row.follow_up and msgspec.json.decode(row.follow_up, type=FollowUp)
        if plan and (plan.verdict == "waiting" or plan.during is None):
            span = range(plan.baseline_ends, (row.tried_at or 0) + TRIAL)
            others = sum(one.tried_at in span for one in tried)
            _update(plan, found.get(plan.pattern), row, others - 1, now)
            encoded = msgspec.json.encode(plan).decode()
            Response.update(follow_up=encoded).where(Response.key == row.key).execute()


def _update(plan: FollowUp, found: Found | None, row: Response, others: int, now: int) -> None:
    if found is None or (plan.version != found.pattern.version and row.key not in found.groups):
        if plan.verdict == "waiting":
            plan.verdict = "too little data"
            plan.also_changed = ["Handrail no longer counts this in the same way."]
        return
    start, ends = row.tried_at or 0, plan.baseline_ends
    spans = range(ends - BASELINE, ends), range(ends, start), range(start, start + TRIAL)
    before, during, after = (_sample(plan, found, row.key, span) for span in spans)
    plan.before, plan.during, plan.after = before.side, during.side, after.side
    if now < start + TRIAL:
        return
    plan.also_changed = _also_changed(during, after, others)
    if not all(is_enough(sample.side) for sample in (before, during, after)):
        plan.verdict, plan.interval = "too little data", None
        return
    low, high = plan.interval = interval(during.sessions, after.sessions)
    if high < 0:
        is_below_baseline = interval(before.sessions, after.sessions)[1] < 0
        plan.verdict = "lower" if is_below_baseline else "lower than when found"
    else:
        plan.verdict = "higher" if low > 0 else "no clear change"


def interval(before: list[tuple[int, int]], after: list[tuple[int, int]]) -> tuple[float, float]:
    """Whole sessions are resampled, since the cases of one session are not independent."""
    dice = random.Random(0)

    def rate(sessions: list[tuple[int, int]]) -> float:
        cases, opportunities = zip(*dice.choices(sessions, k=len(sessions)), strict=True)
        return 100 * float(sum(cases) / sum(opportunities))

    differences = [rate(after) - rate(before) for _ in range(_RESAMPLES)]
    cuts = quantiles(differences, n=round(2 / (1 - CONFIDENCE)))
    return cuts[0], cuts[-1]


def is_enough(side: Side) -> bool:
    return side.sessions >= FEWEST_SESSIONS and side.opportunities >= FEWEST_OPPORTUNITIES


def _sample(plan: FollowUp, found: Found, key: str, span: range) -> _Sample:
    def in_scope(thread: Thread) -> bool:
        session = thread.session
        return session.agent in plan.agents and plan.project in ("", session.project)

    side, chances = Side(), Counter[int]()
    sample = _Sample(side, [], Counter(), Counter())
    for thread in filter(in_scope, found.read.threads):
        prompts = sum(prompt.at in span for prompt in thread.prompts)
        calls = [call.action for call in thread.calls if call.at in span]
        counts = {"prompts": prompts, "tool calls": len(calls), "edits": calls.count("edit")}
        chances[thread.session.id] += counts[plan.per]
        side.prompts += prompts
        side.interruptions += sum(m.kind == "interruption" and m.at in span for m in thread.marks)
        sample.models.update(request.model for request in thread.requests if request.at in span)
        sample.projects[thread.session.project] += prompts
    group = found.groups.get(key, ())
    cases = Counter(
        one.thread.session.id for one in group if one.at in span and in_scope(one.thread)
    )
    sample.sessions.extend((cases[session], count) for session, count in sorted((+chances).items()))
    side.cases = sum(count for count, _ in sample.sessions)
    side.opportunities, side.sessions = chances.total(), len(sample.sessions)
    return sample


def _also_changed(before: _Sample, after: _Sample, others: int) -> list[str]:
    notes = []
    mixes = (("model", before.models, after.models), ("project", before.projects, after.projects))
    for what, old, new in mixes:
        tops = [name for counts in (old, new) for name, _ in (+counts).most_common(1)]
        if len(set(tops)) == 2:
            was, now = map(project_label, tops)
            notes.append(f"The most used {what} went from {was} to {now}.")
    if others > 0:
        notes.append(f"You also tried {counted(others, 'other suggestion')}.")
    return notes

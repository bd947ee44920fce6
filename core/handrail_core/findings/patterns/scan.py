"""Running every pattern over the whole archive, and adding up what they find."""

import gc
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import blake2b
from typing import Any, NamedTuple

from msgspec.structs import asdict

from handrail_core.base.clock import DAY
from handrail_core.contracts.levers import Setting
from handrail_core.findings import follow_up, patterns
from handrail_core.findings.adapters import Adapters
from handrail_core.findings.patterns import report, stakes
from handrail_core.findings.patterns.history import History, Thread
from handrail_core.findings.patterns.load import load
from handrail_core.findings.patterns.pattern import Case, Found, Pattern, Period, Summary
from handrail_core.history import days
from handrail_core.history.prices import PriceTable
from handrail_core.privacy.scrub import clip
from handrail_core.settings import quick
from handrail_core.store.database import db, opened, writing

ROWS_KEPT, QUOTES_KEPT = 50, 3
MOST_UNMEASURED = 5  # findings of one pattern; every measured one is kept, as totals add them

Flags = dict[int, dict[str, float]]
"""For each flagged task, its patterns and the dollars that each claims."""


class _Priced(NamedTuple):
    case: Case
    cost: float | None
    unpriced: int
    counted_elsewhere: bool


@contextmanager
def _no_collection() -> Iterator[None]:
    gc.disable()  # it would walk the rows again and again while they load
    try:
        yield
    finally:
        gc.enable()


@opened()
@_no_collection()
def scan(agents: Adapters, now: int) -> report.Scan:
    """Stores the reports, the flagged tasks and the follow-ups' progress."""
    stamp = report.stamp(now)
    history = load(agents, PriceTable(quick.last_good().prices), now)
    found = {name: _run(name, history) for name in patterns.NAMES}
    since = days.bounds(days.day_of(history.end - (report.RECENT_DAYS - 1) * DAY))[0]
    flags: Flags = defaultdict(dict)
    recent = _report(found, since, history.end, flags)
    result = report.Scan(recent, _report(found, 0, history.end, flags))
    with writing():
        report.store(result, stamp)
        _store_flags(flags)
        follow_up.advance(found, now)
    return result


def current(agents: Adapters, now: int) -> report.Scan:
    """The stored scan, or a new one if the archive has changed since."""
    kept = report.stored()
    return kept if kept and report.wait_before_scan(now) is None else scan(agents, now)


def _run(name: str, history: History) -> Found:
    pattern = patterns.get(name)
    usable: list[Thread] = []
    skipped: list[Thread] = []
    for thread in history.threads:
        if thread.is_users or not pattern.is_habit:
            (usable if pattern.can_assess(thread, history) else skipped).append(thread)
    read, groups = history._replace(threads=usable), defaultdict(list)
    for case in pattern.find(read):
        groups[case.group].append(case)
    keyed = {_key(name, group): cases for group, cases in groups.items()}
    return Found(name, pattern, read, skipped, keyed)


def _key(name: str, group: str) -> str:
    return f"{name}-{blake2b(group.encode(), digest_size=4).hexdigest()}"


def _report(found: dict[str, Found], since: int, until: int, flags: Flags) -> report.Report:
    claimed: set[int] = set()
    findings, checks = [], []
    span = (str(days.day_of(since)) if since else "", str(days.day_of(until)))
    query = "SELECT sum(cost) FROM day_usage WHERE day BETWEEN ? AND ?"
    (spend,) = db.execute_sql(query, span).fetchone()
    for one in found.values():
        mine = sorted(_findings(one, since, spend or 0, claimed, flags), key=_weight, reverse=True)
        findings += (
            mine
            if one.pattern.label == "measured" and one.pattern.is_waste
            else mine[:MOST_UNMEASURED]
        )
        checks.append(_check(one, since, sum(not waste.is_trivial for waste in mine)))
    return report.Report(since, until, spend, sorted(findings, key=_weight, reverse=True), checks)


def _weight(waste: report.Waste) -> tuple[float, int]:
    return waste.stake, waste.sessions


def _findings(
    found: Found, since: int, spend: float, claimed: set[int], flags: Flags
) -> Iterator[report.Waste]:
    pattern, period = found.pattern, Period(found.read, since)
    claims: set[int] = set()
    for key, group in found.groups.items():
        cases = pattern.narrow([case for case in group if case.at >= since])
        if not cases or (summary := pattern.summarize(cases, period)) is None:
            continue
        priced = [_price(case, claimed if pattern.is_waste else set()) for case in cases]
        claims.update([request for case in cases for request, _ in case.charges])
        for case, cost, _, elsewhere in priced:
            if case.task is not None and not elsewhere:
                flags[case.task][found.name] = cost or 0
        if not all(row.counted_elsewhere for row in priced):
            waste = _weighed(_waste(key, found, summary, priced), pattern, cases, spend)
            waste.stake *= summary.weight
            yield waste
    if pattern.is_waste:  # spend is never added up, so it may overlap
        claimed |= claims


def _weighed(
    waste: report.Waste, pattern: Pattern, cases: list[Case], spend: float
) -> report.Waste:
    dollars = waste.cost_usd if waste.saving_usd is None else waste.saving_usd
    remarks = sum(case.by_user for case in cases)
    waste.lost_ms = sum(case.lost_ms for case in cases)
    share = 1 if pattern.is_waste and pattern.label != "what-if" else pattern.share
    waste.stake = stakes.stake(share * (dollars or 0), waste.lost_ms, remarks)
    known = None if waste.unpriced else dollars or 0
    waste.is_trivial = stakes.is_trivial(known, spend, waste.lost_ms, remarks)
    return waste


def _price(case: Case, claimed: set[int]) -> _Priced:
    own = [cost for request, cost in case.charges if request not in claimed]
    known = [cost for cost in own if cost is not None]
    elsewhere = bool(case.charges) and not own
    return _Priced(case, sum(known) if known else None, len(own) - len(known), elsewhere)


def _waste(key: str, found: Found, summary: Summary, priced: list[_Priced]) -> report.Waste:
    pattern = found.pattern
    sessions = {row.case.thread.session.id: row.case.thread.session for row in priced}.values()
    costs = [row.cost for row in priced if row.cost is not None]
    unpriced = sum(row.unpriced for row in priced)
    priced.sort(key=lambda row: (row.cost or 0, row.case.lost_ms, row.case.at), reverse=True)
    summary.quotes = [clip(text, 200) for text in dict.fromkeys(summary.quotes)][:QUOTES_KEPT]
    summary.line = _as_json(summary.settings) if summary.settings else summary.line
    places = Counter(place for one in sessions for place in (one.project, one.folder))
    return report.Waste(
        key=key,
        pattern=found.name,
        title=pattern.title,
        **{name: value for name, value in asdict(summary).items() if name != "weight"},
        reflex=pattern.reflex,
        agents=[name for name, _ in Counter(one.agent for one in sessions).most_common()],
        projects=[name for name, _ in places.most_common()],
        rule=pattern.rule,
        formula=pattern.formula,
        label=pattern.label if costs or unpriced else None,
        is_waste=pattern.is_waste,
        cost_usd=sum(costs) if costs else None,
        unpriced=unpriced,
        cases=len(priced),
        sessions=len(sessions),
        last_at=max(row.case.at for row in priced),
        rows=[_row(row) for row in priced[:ROWS_KEPT]],
    )


def _as_json(settings: list[Setting]) -> str:
    whole: dict[str, Any] = {}
    for setting in settings:
        *outer, last = setting.keys if setting.name is None else (*setting.keys, setting.name)
        inner = whole
        for key in outer:
            inner = inner.setdefault(key, {})
        inner[last] = setting.value if setting.name else [*inner.get(last, ()), setting.value]
    return json.dumps(whole, ensure_ascii=False)


def _row(priced: _Priced) -> report.Row:
    (case, cost, _, elsewhere), session = priced, priced.case.thread.session
    runner = "subagent" if case.thread.name else "headless" if session.headless else ""
    id, project = str(session.id), session.project
    return report.Row(id, case.at, project, runner, case.subject, case.detail, cost, elsewhere)


def _check(found: Found, since: int, findings: int) -> report.Check:
    def sessions(threads: list[Thread]) -> set[int]:
        return {thread.session.id for thread in threads if thread.last_at >= since}

    pattern, assessed = found.pattern, sessions(found.read.threads)
    skipped = len(sessions(found.skipped) - assessed)
    return report.Check(
        found.name, pattern.title, pattern.rule, pattern.needs, findings, len(assessed), skipped
    )


def _store_flags(flags: Flags) -> None:
    wanted = {(task, *flag) for task, its in flags.items() for flag in its.items()}
    kept = set(db.execute_sql("SELECT task, pattern, cost FROM flag"))
    cursor = db.cursor()
    cursor.executemany("DELETE FROM flag WHERE (task, pattern, cost) = (?, ?, ?)", kept - wanted)
    cursor.executemany("INSERT INTO flag VALUES (?, ?, ?)", wanted - kept)

"""The rows of each of Activity's tables, which the window, the terminal and CSV all show."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from msgspec import Struct, structs

from handrail_core.history import days, periods, pull_requests, repositories, sessions, totals
from handrail_core.history.sessions import ListedSession
from handrail_core.history.totals import Count, Scope, Summary, Totals
from handrail_core.runtime.data.spreadsheet import inert

COUNTS = ("tool", "skill")
NAMES = ("day", *totals.DIMENSIONS, "pr", "session", *COUNTS)


class Row(Struct):
    name: str
    label: str  # shorter, for people
    totals: Totals
    share: float | None  # of the period's cost
    about: dict[str, str] = {}  # what tells a session from the others
    before: Totals | None = None
    change: float | None = None  # of its cost

    def fields(self, by: str) -> dict[str, Any]:
        found = {name: getattr(self.totals, name) for name in totals.known_by(by)} | self.about
        if self.before:
            names = ("cost_usd", "requests", "unpriced_requests")
            found |= {f"previous_{name}": getattr(self.before, name) for name in names}
        return found


class Report(NamedTuple):
    scope: Scope
    summary: Summary
    before: periods.Before | None = None

    def rows(self, by: str, pull_request: str | None = None) -> list[Row]:
        """Dearest first, but days in order. A comparison also has what only the earlier had."""
        if by == "session":
            return list(map(self._session_row, listed(self.scope, pull_request)))
        before = None if by == "day" else self.before
        now = _grouped(by, self.scope, self.summary)
        then = _grouped(by, before.scope, before.summary) if before else {}
        labels, found = _labels(by, [*now, *then]), []
        for name in now | then:
            sums = now.get(name, Totals())
            found.append(row := Row(name, labels.get(name, name), sums, self._share(sums)))
            if before:
                row.before = then.get(name, Totals())
                row.change = before.change(sums, row.before)
        return found

    def counts(self, by: str) -> list[Count]:
        return self.summary.tools if by == "tool" else self.summary.skills

    def as_csv(self, by: str, pull_request: str | None = None) -> str:
        if by in COUNTS:
            head = [by, *Count.__struct_fields__[1:]]
            return _written(head, map(structs.astuple, self.counts(by)))
        table = [{by: row.name} | row.fields(by) for row in self.rows(by, pull_request)]
        head = [*table[0]] if table else [by, *totals.known_by(by)]
        return _written(head, (row.values() for row in table))

    def _session_row(self, one: ListedSession) -> Row:
        about = {"agent": one.agent, "repository": one.repository}
        about |= {"day": days.day_of(one.at).isoformat(), "title": one.title}
        return Row(one.key, one.title, one.totals, self._share(one.totals), about)

    def _share(self, part: Totals) -> float | None:
        whole = self.summary.totals.cost_usd
        return part.cost_usd / whole if part.cost_usd is not None and whole else None


def listed(scope: Scope, pull_request: str | None = None) -> list[ListedSession]:
    if pull_request:
        return pull_requests.sessions_of(pull_request, scope)
    return sessions.in_scope(scope)


def report(scope: Scope, compare: bool = False) -> Report:
    scope = periods.so_far(scope) if compare else scope
    return Report(scope, totals.summarize(scope), periods.before(scope) if compare else None)


def _written(head: Sequence[str], table: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([head, *(map(inert, row) for row in table)])
    return text.getvalue()


def _grouped(by: str, scope: Scope, summary: Summary) -> dict[str, Totals]:
    if by == "day":
        return {day.isoformat(): sums for day, sums in totals.by_day(scope).items()}
    return pull_requests.totals(scope) if by == "pr" else summary.by[by]


def _labels(by: str, names: list[str]) -> dict[str, str]:
    if by == "pr":
        return {name: pull_requests.label(name) for name in names}
    return repositories.known() if by == "repository" else {}

"""What each pull request cost: the work on its branch, and the work on the trunk that led to it."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from peewee import fn

from handrail_core.history import git_facts, repositories, sessions
from handrail_core.history.totals import Scope, Totals, ranked, request_sums, totals_of
from handrail_core.store.database import db, opened
from handrail_core.store.tables import Request, SessionRow, Task

# A log may give the branch only on the lines around. One call may make it and open the request.
_MARKS = """SELECT name, session, project, mark.at, branch,
    (SELECT branch FROM request WHERE session = mark.session AND at <= mark.at AND kind = 'main'
        ORDER BY at DESC LIMIT 1),
    (SELECT branch FROM request WHERE session = mark.session AND at > mark.at AND kind = 'main'
        ORDER BY at LIMIT 1)
    FROM mark JOIN session ON session.id = session WHERE kind = 'pull_request' ORDER BY mark.at"""
_MERGED = """SELECT min(coalesce(task.ended_at, tool_call.at)) FROM tool_call
    LEFT JOIN task ON task.id = task WHERE tool_call.session = ? AND tool_call.at > ?
    AND outcome = 'ok' AND (subject LIKE '%gh pr merge%' OR subject LIKE '%glab mr merge%')"""
_ADDRESS = re.compile(r"https?://[^/\s]+/(\S+?)/(?:-/)?(?:pull|merge_requests)/(\d+)/?")


class _Named(NamedTuple):
    address: str
    session: int
    repository: str
    at: int
    branch: str  # empty if it is unknown, or one that outlives pull requests


class _Owners:
    def __init__(self) -> None:
        self._repository = cache(repositories.Map().of)
        self._merged = cache(_merged_at)
        self.by_session = defaultdict[int, list[_Named]](list)
        self.by_branch = defaultdict[tuple[str, str], list[_Named]](list)
        branches: dict[str, str] = {}
        for address, session, project, at, *near in db.execute_sql(_MARKS):
            branch = next(filter(git_facts.is_topic, near), "")
            branch = branches[address] = branches.get(address) or branch
            named = _Named(address, session, self._repository(project), at, branch)
            self.by_session[session].append(named)
            self.by_branch[named.repository, branch] += [named] if branch else []

    def of(self, session: int, project: str, branch: str, at: int) -> str | None:
        own = self.by_session.get(session, [])
        if git_facts.is_topic(branch):
            every = self.by_branch.get((self._repository(project), branch), [])
            if own := [one for one in own if one.branch == branch]:
                return next((one for one in own if one.at >= at), own[-1]).address
            earlier = [one for one in every if one.at <= at]
            return (earlier[-1] if earlier else every[0]).address if every else None
        # Back on the trunk, the work is on something else, unless the log never told them apart.
        later = [one for one in own if one.at >= at]
        later = later or [one for one in own[-1:] if not one.branch and at <= self._merged(one)]
        return later[0].address if later else None


def _merged_at(named: _Named) -> float:
    return db.execute_sql(_MERGED, (named.session, named.at)).fetchone()[0] or math.inf


@opened()
def totals(scope: Scope) -> dict[str, Totals]:
    """By address, dearest first. No request counts towards two."""
    return ranked({address: _sum(rows) for address, rows in _shares(scope).items()})


@opened()
def sessions_of(address: str, scope: Scope) -> list[sessions.ListedSession]:
    """Each with what it spent on that pull request."""
    rows = defaultdict(list)
    for row in _shares(scope)[address]:
        rows[row[0]].append(row)
    return sessions.listed(
        {id: (min(row[3] for row in its), _sum(its)) for id, its in rows.items()}
    )


def label(address: str) -> str:
    found = _ADDRESS.fullmatch(address)
    return f"{found[1]}#{found[2]}" if found else address


def _shares(scope: Scope) -> defaultdict[str, list[Any]]:
    owners, found = _Owners(), defaultdict(list)
    for row in _work(scope, owners) if owners.by_session else ():
        if address := owners.of(*row[:4]):
            found[address].append(row)
    return found


def _work(scope: Scope, owners: _Owners) -> Iterator[Any]:
    """Each task, and its requests on each branch: session, project, branch, time and any sums."""
    branches = {branch for _, branch in owners.by_branch if branch}
    for table, turn, sums in ((Request, Request.task, request_sums()), (Task, Task.id, [])):
        where = (table.session, SessionRow.project, table.branch)
        query = sessions.rows_in(table, scope, *where, fn.MIN(table.at), *sums)
        query = query.where(table.session.in_([*owners.by_session]) | table.branch.in_(branches))
        yield from db.execute(query.group_by(table.session + 0, turn, table.branch))


def _sum(rows: list[Any]) -> Totals:
    found = totals_of(usage := [row for row in rows if row[4:]])
    found.tasks = len(rows) - len(usage)
    return found

"""The sessions that match some words, best first.

First come those with the words in a row, then with all in one passage, then in other forms, and
last with the words spread over the session. Within each group, BM25 orders them.
"""

import json
import math
from collections.abc import Iterator
from contextlib import closing
from datetime import date
from typing import NamedTuple

from msgspec import Struct

from handrail_core.contracts.records import TIMES
from handrail_core.history import days, repositories
from handrail_core.history.search import terms as queries
from handrail_core.history.search.passages import KEY_BITS
from handrail_core.history.search.snippets import Piece, snippet
from handrail_core.history.search.terms import Term
from handrail_core.history.sessions import TITLE_CHARACTERS, within
from handrail_core.history.totals import Scope
from handrail_core.store.database import db, opened
from handrail_core.store.tables import SessionRow

RANKED = 2000  # of more matches than this, the newest are ranked

_WEIGHTS = {"prompt": 1.6, "answer": 1.2, "command": 0.7, "file": 0.8}
_FEW_SESSIONS = 0.08  # of all. Up to here, listing their passages beats looking up every match.
_MOST_SPREAD_TERMS = 12
_MOST_SPREAD_SESSIONS = 300
_LISTED = "(SELECT value FROM json_each(?))"
_DETAILS = f"""SELECT agent, key, project, passage.at, task, kind, text,
    (SELECT substr(prompt, 1, {TITLE_CHARACTERS}) FROM task JOIN excerpt ON excerpt.task = task.id
        WHERE task.session = session.id ORDER BY task.at LIMIT 1)
    FROM passage JOIN session ON session.id = passage.session WHERE passage.id = ?"""


class Hit(Struct):
    """A session, and its passage that matches best."""

    id: str  # the archive's, as is `task`
    agent: str
    session: str  # the agent's own id
    project: str  # the folder that it began in
    repository: str
    title: str  # the start of its first prompt
    at: int
    task: str | None
    kind: str
    pieces: list[Piece]


class _Match(NamedTuple):
    score: float
    passage: int


_Matches = dict[int, _Match]  # by session


@opened()
def search(words: str, scope: Scope, limit: int) -> list[Hit]:
    """Signs must be there as typed. If they are nowhere, the words between them will do."""
    if not (terms := queries.parse(words)):
        return []
    with db.atomic():  # one snapshot, while an import goes on
        search = _Search(scope, limit)
        best = search.best(terms, [term for term in terms if term.has_signs])
        if not best and any(term.has_signs and not term.needs_signs for term in terms):
            best = search.best(terms, [term for term in terms if term.needs_signs])
        shown = queries.telling(terms)
        return [hit for found in best.items() if (hit := _hit(*found, shown))]


class _Search:
    def __init__(self, scope: Scope, limit: int) -> None:
        self._limit, self._ids = limit, _ids(scope)
        conditions = within(scope)
        chosen = SessionRow.select(SessionRow.id).where(*conditions) if conditions else None
        self._sessions = None if chosen is None else {id for (id,) in db.execute(chosen)}
        self._few = SessionRow.select().count() * _FEW_SESSIONS

    def best(self, terms: list[Term], literal: list[Term]) -> dict[int, int]:
        """Sessions in order, each with its passage."""
        found: dict[int, int] = {}
        for matches in self._groups(terms, literal):
            for session in sorted(matches, key=matches.__getitem__, reverse=True):
                found.setdefault(session, matches[session].passage)
                if len(found) == self._limit:
                    return found
        return found

    def _groups(self, terms: list[Term], literal: list[Term]) -> Iterator[_Matches]:
        telling = queries.telling(terms)
        in_a_row = [queries.in_a_row(terms)] * (len(terms) > 1)
        together = [queries.all_of(telling), queries.all_of(telling, loosely=True)]
        for query in dict.fromkeys(in_a_row + together):
            yield self._matches(query, literal, self._sessions, self._limit)
        if 1 < len(telling) <= _MOST_SPREAD_TERMS:
            yield self._spread(telling, literal)

    def _spread(self, terms: list[Term], literal: list[Term]) -> _Matches:
        """The rarest term names the sessions, and each of the others leaves fewer."""

        def matches(term: Term, sessions: set[int] | None, wanted: int) -> _Matches:
            query = queries.all_of([term], loosely=True)
            return self._matches(query, [term] * (term in literal), sessions, wanted)

        rarest, *others = sorted(terms, key=_commonness)
        found = matches(rarest, self._sessions, _MOST_SPREAD_SESSIONS)
        for term in others:
            also = matches(term, set(found), len(found)) if found else {}
            found = {id: _Match(found[id].score + also[id].score, found[id].passage) for id in also}
        return found

    def _matches(
        self, query: str, literal: list[Term], sessions: set[int] | None, wanted: int
    ) -> _Matches:
        """Reads back in time, until enough passages are ranked and `wanted` sessions are found."""
        scored: dict[int, list[_Match]] = {}
        with closing(db.execute_sql(*self._select(query, literal, sessions))) as rows:
            for seen, (session, passage, kind, score) in enumerate(rows, 1):
                scored.setdefault(session, []).append(_Match(score * _WEIGHTS[kind], passage))
                if seen >= RANKED and len(scored) >= wanted:
                    break
        return {session: _in_all(matches) for session, matches in scored.items()}

    def _select(
        self, query: str, literal: list[Term], sessions: set[int] | None
    ) -> tuple[str, list[object]]:
        """With no query there are only signs, and the text itself is read."""
        id, score, source = "passage.id", "1", "passage"
        tests: list[tuple[str, object]] = []
        if query:
            id, score = "passage_index.rowid", "-bm25(passage_index)"
            source = f"passage_index CROSS JOIN passage ON passage.id = {id}"
            tests.append(("passage_index MATCH ?", query))
        tests += [(f"{id} >= ?", self._ids.start), (f"{id} < ?", self._ids.stop)]
        if sessions is not None:
            few = f"+{id} IN (SELECT id FROM passage WHERE session IN {_LISTED})"
            test = few if len(sessions) <= self._few else f"+session IN {_LISTED}"
            tests.append((test, json.dumps([*sessions])))
        tests += [("text LIKE ? ESCAPE '^'", _containing(term.text)) for term in literal]
        where = " AND ".join(test for test, _ in tests)
        select = f"SELECT session, passage.id, kind, {score} FROM {source} WHERE {where}"
        return f"{select} ORDER BY {id} DESC", [value for _, value in tests]


def _ids(scope: Scope) -> range:
    """Of the passages of its period."""
    first, last = days.day_of(TIMES.start), days.day_of(TIMES.stop)

    def bounds(day: date) -> tuple[int, int]:
        return days.bounds(min(max(day, first), last))

    starts, ends = bounds(scope.since or first)[0], bounds(scope.until or last)[1]
    return range(starts // 1000 << KEY_BITS, ends // 1000 << KEY_BITS)


def _containing(text: str) -> str:
    escaped = "".join(f"^{letter}" if letter in "^%_" else letter for letter in text)
    return f"%{escaped}%"


def _commonness(term: Term) -> int:
    if not term.tokens:
        return RANKED + 1
    matches = f"SELECT 1 FROM passage_index WHERE passage_index MATCH ? LIMIT {RANKED}"
    return int(db.execute_sql(f"SELECT count(*) FROM ({matches})", (term.query(),)).fetchone()[0])


def _in_all(matches: list[_Match]) -> _Match:
    """A session that keeps coming back to the words is more likely to be about them."""
    best = max(matches)
    return best._replace(score=best.score * (1 + math.log(len(matches)) / 8))


def _hit(session: int, passage: int, terms: list[Term]) -> Hit | None:
    """None for a session so new that only the next import will list it."""
    if not (row := db.execute_sql(_DETAILS, (passage,)).fetchone()):
        return None
    agent, key, project, at, task, kind, text, title = row
    title, pieces = " ".join((title or "").split()), snippet(text, terms)
    place = (project, repositories.of(project))
    return Hit(str(session), agent, key, *place, title, at, task and str(task), kind, pieces)

"""What search looks through: each prompt, answer, command and path, scrubbed but not cut short.

Scrubbing all that takes as long as the rest of an import, so it is a pass of its own over the logs.
A passage's id begins with its second, which lets the index give matches by date.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from handrail_core.contracts import records
from handrail_core.contracts.records import FORGOTTEN
from handrail_core.history import places
from handrail_core.history.found import Found
from handrail_core.privacy import exact
from handrail_core.privacy.scrub import excerpt, scrub_folder
from handrail_core.store.database import db, writing
from handrail_core.store.tables import identity

LONGEST_MESSAGE = 1_000_000
LONGEST_COMMAND = 32_000
KEY_BITS = 30

_CHARACTERS_PER_ROW = 200  # what a long text weighs, when the importer counts rows to commit
_LONGEST_REMEMBERED = 300


def _id(at: str, key: str) -> str:
    return f"(({at} / 1000) << {KEY_BITS} | ({key} & {(1 << KEY_BITS) - 1}))"


def _insert(archived: str) -> str:
    """The archive knows which copy of a row is the original. It may lack the very newest row."""
    return f"""INSERT OR IGNORE INTO passage SELECT {_id("at", "?1")}, session, ?4, at, ?5, ?6
        FROM ({archived} UNION ALL SELECT ?2, ?3 LIMIT 1)"""


_PROMPT = _insert("SELECT session, at FROM task WHERE id = ?1")
_ANSWER = _insert("SELECT session, ?3 AS at FROM task WHERE id = ?4")
_CALL = _insert("SELECT session, at FROM tool_call WHERE key = ?1")
_REASONS = f"""SELECT {_id("at", "~key")}, session, task, at, 'prompt', {{}}
    FROM tool_call WHERE reason != ''"""  # what the user typed on refusing a call
_REASON = f"INSERT OR IGNORE INTO passage {_REASONS.format('?2')} AND key = ?1"

_TASKS = "FROM task JOIN excerpt ON excerpt.task = task.id"
_FROM_ARCHIVE = (
    f"""SELECT {_id("at", "id")}, session, id, at, 'prompt', prompt {_TASKS}
        WHERE prompt NOT IN ('', '{FORGOTTEN}')""",
    f"""SELECT {_id("answered_at", "~id")}, session, id, answered_at, 'answer', answer {_TASKS}
        WHERE answer != '' AND NOT EXISTS (SELECT 1 FROM passage WHERE kind = 'answer'
            AND passage.id BETWEEN {_id("answered_at", "0")} AND {_id("answered_at", "-1")}
            AND passage.task = task.id)""",
    f"""SELECT {_id("at", "key")}, session, task, at,
        iif(action IN ('read', 'edit'), 'file', 'command'), subject
        FROM tool_call WHERE subject != ''""",
    _REASONS.format("reason"),
)


class Passages:
    """Call `start_source` before the records of each log."""

    def __init__(self) -> None:
        self._rows: dict[str, list[tuple[object, ...]]] = defaultdict(list)  # by statement
        self._agent, self._size = "", 0

    def start_source(self, agent: str, claim: int) -> None:
        self._agent = agent

    def extend(self, found: Found) -> None:
        def is_kept(turn: str) -> bool:
            return self._key(turn) not in found.forgotten_turns

        tasks = {task.key: task for task in found.by_type[records.Task] if is_kept(task.key)}
        for key, task in tasks.items():
            prompt = excerpt(task.prompt, LONGEST_MESSAGE)
            self._add(_PROMPT, key, task.session, task.at, key, "prompt", prompt)
        for key in filter(is_kept, found.courses):
            session = tasks[key].session if key in tasks else None
            for said, at in found.courses[key].said.items():
                answer = excerpt(said, LONGEST_MESSAGE)
                self._add(_ANSWER, f"{key} {said}", session, at, key, "answer", answer)
        for call, text in _described(found):
            if is_kept(places.turn(call.session, call.at, call.task)):
                kind = "file" if call.action in ("read", "edit") else "command"
                self._add(_CALL, call.key, call.session, call.at, call.task, kind, text)
        for result in found.by_type[records.ToolResult]:
            if result.reason:
                reason = excerpt(result.reason, LONGEST_MESSAGE)
                self._rows[_REASON].append((self._key(result.call), reason))

    def __len__(self) -> int:
        return self._size

    def write(self) -> None:
        with writing():
            for statement, rows in self._rows.items():
                db.cursor().executemany(statement, rows)
        self._rows, self._size = defaultdict(list), 0

    def _key(self, key: str | None) -> int | None:
        return None if key is None else identity(self._agent, key)

    def _add(
        self,
        statement: str,
        key: str,
        session: str | None,
        at: int,
        task: str | None,
        kind: str,
        text: str,
    ) -> None:
        if text.strip():
            row = (self._key(key), self._key(session), at, self._key(task), kind, text)
            self._rows[statement].append(row)
            self._size += 1 + len(text) // _CHARACTERS_PER_ROW


def add_from_archive() -> None:
    """Where the logs went before this pass could read them, their excerpts are all that is left."""
    for query in _FROM_ARCHIVE:
        db.execute_sql(f"INSERT OR IGNORE INTO passage {query}")


def _described(found: Found) -> Iterator[tuple[records.ToolCall, str]]:
    visits: dict[tuple[str, int], list[set[str]]] = defaultdict(list)
    for visit in found.by_type[records.Visit]:
        visits[visit.session, visit.at].append(visit.paths)
    known = exact.current()
    for call in found.by_type[records.ToolCall]:
        clean = _clean if len(call.subject) < _LONGEST_REMEMBERED else _clean.__wrapped__
        lines = [clean(call.subject, known)]
        if call.action == "edit":
            lines += map(scrub_folder, _patched(call.subject, visits[call.session, call.at]))
        yield call, "\n".join(filter(None, lines))


def _patched(subject: str, visits: list[set[str]]) -> list[str]:
    """A patch's subject names one file at most. Its visit has them all, and the working folder."""
    named = (paths for paths in visits if any(path.endswith(subject) for path in paths))
    files = {path for paths in named if len(paths) > 1 + bool(subject) for path in paths}
    folders = {path[:at] for path in files for at, letter in enumerate(path) if letter == "/"}
    return sorted(path for path in files - folders if path != subject)


@lru_cache(4096)
def _clean(subject: str, known: exact.Exact) -> str:
    """Agents repeat the same commands and paths. The result holds only while no secret is new."""
    return excerpt(subject, LONGEST_COMMAND)

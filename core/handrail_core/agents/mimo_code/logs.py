"""MiMo Code's database, which descends from OpenCode's first."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from handrail_core.agents.opencode import database
from handrail_core.history.found import Found
from handrail_core.history.reader import Bookmark
from handrail_core.history.sqlite_log import Database

SUFFIXES = (".db",)

_IMPORTED = """
    SELECT time_created FROM message WHERE id IN (
        SELECT value FROM {0}, json_each(CASE WHEN json_valid({1}) THEN {1} ELSE '[]' END))
    UNION SELECT time_created FROM message WHERE session_id IN (
        SELECT session_id FROM {0} WHERE {1} IS NULL AND time_imported >= message.time_created)"""


def roots(home: Path, env: Mapping[str, str]) -> list[Path]:
    if moved := env.get("MIMOCODE_HOME"):
        folder = Path(moved, "data")
    else:
        folder = Path(env.get("XDG_DATA_HOME") or home / ".local" / "share", "mimocode")
    return database.databases(folder, "mimocode", env.get("MIMOCODE_DB"))


def read(path: Path, bookmark: Bookmark) -> Iterator[Found]:
    return database.read(path, bookmark, _imported)


def _imported(source: Database) -> set[int]:
    """MiMo Code copies in other agents' sessions with their usage. Times also match their forks."""
    return {
        created
        for table in source.tables & {"external_import", "claude_import"}
        for (created,) in source.rows(_IMPORTED.format(table, source.columns(table, "message_ids")))
    }

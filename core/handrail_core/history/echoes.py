"""Removes copies that have keys of their own, as in a fork that dropped its original's ids."""

from handrail_core.store.database import db

NOTE = """INSERT INTO echo (signature, request, doubt, claim, at, task) VALUES (?, ?, ?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET (doubt, claim, at, task)
        = (excluded.doubt, excluded.claim, excluded.at, excluded.task)
    WHERE (excluded.doubt, excluded.claim) < (doubt, claim)"""
# A turn that one log repeats has the keys of its first time, and those requests stand.
_RETRACT = """DELETE FROM request
    WHERE key IN (SELECT value FROM json_each(?)) AND key NOT IN (SELECT request FROM echo)"""
DOUBTS = {"none": 0, "if_same_time": 1, "replayed": 2}

_COPIES = f"""SELECT copy.request, copy.task, original.request, original.task
    FROM echo AS copy JOIN echo AS original USING (signature)
    WHERE signature IN (SELECT value FROM json_each(?)) AND copy.doubt AND original.request = (
        SELECT request FROM echo WHERE signature = copy.signature
            AND (copy.doubt = {DOUBTS["replayed"]} OR at = copy.at)
        ORDER BY doubt, claim, request LIMIT 1)
    AND original.request != copy.request"""


def retract(requests: list[int]) -> None:
    db.execute_sql(_RETRACT, (str(requests),))


def remove_copies(signatures: list[object]) -> None:
    """The notes outlive the rows, so the order in which logs are read makes no difference."""
    for request, task, original, its_task in db.execute_sql(_COPIES, (str(signatures),)).fetchall():
        _repoint("tool_call", "request", request, original, "request WHERE key")
        db.execute_sql("DELETE FROM request WHERE key = ?", (request,))
        if task and its_task and task != its_task and _is_one_prompt(task, its_task):
            for table in ("request", "tool_call", "mark"):
                _repoint(table, "task", task, its_task, "task WHERE id")
            db.execute_sql("DELETE FROM task WHERE id = ?", (task,))
            db.execute_sql("DELETE FROM excerpt WHERE task = ?", (task,))


def _is_one_prompt(task: int, other: int) -> bool:
    """A fork may log its own first prompt before what it copies."""
    query = "SELECT count(*), count(DISTINCT prompt) FROM excerpt WHERE task IN (?, ?)"
    return bool(db.execute_sql(query, (task, other)).fetchone() == (2, 1))


def _repoint(table: str, column: str, old: int, new: int, source: str) -> None:
    db.execute_sql(
        f"""UPDATE {table} SET {column} = ?2
        WHERE session = (SELECT session FROM {source} = ?1) AND {column} = ?1""",
        (old, new),
    )

"""Keeping the book and its contents within bounds."""

from typing import Any

from handrail_core.base import clock
from handrail_core.snapshots import checkpoints, contents, manifests
from handrail_core.snapshots.checkpoints import Book

LARGEST_STORE = 1 << 30
_TABLES = ("project", "file", "turn", "step", "change", "listener")
_UNUSED_STEPS = "DELETE FROM step WHERE NOT is_open AND id NOT IN (SELECT step FROM change)"
# What replaced someone else's unsaved work, or deleted some, holds the only copy of that.
_TURNS = """
SELECT turn, max(is_foreign OR (after = 'null' AND ifnull(json_extract(before, '$[2]'), '') != ''))
FROM step JOIN change ON change.step = step.id WHERE NOT is_open GROUP BY turn
ORDER BY max(change.rowid)
"""
_DROP_TURN = "DELETE FROM change WHERE step IN (SELECT id FROM step WHERE turn = ?)"
# These files are still on the disk, and the next checkpoint there copies them again.
_IDLE = "SELECT root FROM project WHERE at < ? ORDER BY at"
_DROP_PRESENT = [
    "DELETE FROM file WHERE root = ?",
    "UPDATE project SET facts = 'null' WHERE root = ?",
]


def thin(only_daily: bool = False) -> None:
    """Drop what has expired, and then the least needed until the rest fits."""
    if not checkpoints.file().exists():
        return
    if (last := manifests.due_since("thinned")) is None and only_daily:
        return
    sizes = contents.sizes()
    if last is None and sum(sizes.values()) <= LARGEST_STORE:
        return
    with checkpoints.opened() as book:
        before = book.blobs()
        with book.writing():
            _expire(book, (last or 0) - manifests.KEPT_DAYS * clock.DAY)
            _fit(book, sizes)
            book.db.execute(_UNUSED_STEPS)
        dropped = before - book.blobs()
    if dropped:
        manifests.prune_if_due(at_once=True)


def _expire(book: Book, oldest: int) -> None:
    for (root,) in book.db.execute("SELECT root FROM project WHERE at < ?", [oldest]).fetchall():
        drop_project(book, root)
    for table in ("change", "listener"):
        book.db.execute(f"DELETE FROM {table} WHERE at < ?", [oldest])
    book.db.execute(_UNUSED_STEPS)
    book.db.execute("DELETE FROM turn WHERE at < ? AND id NOT IN (SELECT turn FROM step)", [oldest])


def drop_project(book: Book, root: bytes) -> None:
    for table in _TABLES:
        book.db.execute(f"DELETE FROM {table} WHERE root = ?", [root])


def _fit(book: Book, sizes: dict[str, int]) -> None:
    def is_over() -> bool:
        return sum(sizes.get(blob, 0) for blob in book.blobs()) > LARGEST_STORE

    def drop(statements: list[str], keys: list[Any]) -> None:
        while keys and is_over():
            batch = max(len(keys) // 20, 1)
            for statement in statements:
                book.db.executemany(statement, [[key] for key in keys[:batch]])
            del keys[:batch]

    if not is_over():
        return
    book.db.execute("DELETE FROM change WHERE step = ''")
    turns = book.db.execute(_TURNS).fetchall()[:-1]
    drop([_DROP_TURN], [turn for turn, is_only_copy in turns if not is_only_copy])
    idle = book.db.execute(_IDLE, [clock.now() - clock.DAY]).fetchall()
    drop(_DROP_PRESENT, [root for (root,) in idle])
    drop([_DROP_TURN], [turn for turn, is_only_copy in turns if is_only_copy])

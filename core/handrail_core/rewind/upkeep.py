"""Keeping the book and its contents within bounds, and forgetting a project."""

import os

from handrail_core.base import clock, places
from handrail_core.snapshots import checkpoints, contents, manifests
from handrail_core.snapshots.checkpoints import Book

LARGEST_STORE = 1 << 30
_TABLES = ("project", "file", "turn", "step", "change", "listener")
_UNUSED_STEPS = "DELETE FROM step WHERE NOT is_open AND id NOT IN (SELECT step FROM change)"
# What replaced someone else's unsaved work, or deleted some, holds the only copy of that.
_LEAST_NEEDED_FIRST = """
SELECT turn FROM step JOIN change ON change.step = step.id WHERE NOT is_open GROUP BY turn
ORDER BY max(is_foreign OR (after = 'null' AND json_extract(before, '$[2]') != '')), max(change.at)
"""


def thin() -> None:
    """Drop what has expired, and then the least needed until the rest fits."""
    if not checkpoints.file().exists():
        return
    last, sizes = manifests.due_since("thinned"), contents.sizes()
    if last is None and sum(sizes.values()) <= LARGEST_STORE:
        return
    with checkpoints.opened() as book:
        before = book.blobs()
        with book.writing():
            _expire(book, (last or 0) - manifests.KEPT_DAYS * clock.DAY)
            _fit(book, sizes)
            book.db.execute(_UNUSED_STEPS)
        manifests.release(before - book.blobs())


def _expire(book: Book, oldest: int) -> None:
    for (root,) in book.db.execute("SELECT root FROM project WHERE at < ?", [oldest]).fetchall():
        _drop_project(book, root)
    for table in ("change", "listener"):
        book.db.execute(f"DELETE FROM {table} WHERE at < ?", [oldest])
    book.db.execute(_UNUSED_STEPS)
    book.db.execute("DELETE FROM turn WHERE at < ? AND id NOT IN (SELECT turn FROM step)", [oldest])


def forget(folder: str) -> None:
    """Also the files in it that other projects' sessions edited."""
    if not checkpoints.file().exists():
        return
    with checkpoints.opened() as book:
        before, inside = book.blobs(), os.fsencode(f"{folder.rstrip('/')}/")
        with book.writing():
            for (root,) in book.db.execute(
                "SELECT root FROM project UNION SELECT root FROM turn"
            ).fetchall():
                if places.within(os.fsdecode(root), folder):
                    _drop_project(book, root)
            for table in ("file", "change"):
                book.db.execute(
                    f"DELETE FROM {table} WHERE substr(path, 1, ?) = ?", [len(inside), inside]
                )
        book.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        dropped = before - book.blobs()
    manifests.release(dropped)


def _drop_project(book: Book, root: bytes) -> None:
    for table in _TABLES:
        book.db.execute(f"DELETE FROM {table} WHERE root = ?", [root])


def _fit(book: Book, sizes: dict[str, int]) -> None:
    def is_over() -> bool:
        return sum(sizes.get(blob, 0) for blob in book.blobs()) > LARGEST_STORE

    if not is_over():
        return
    book.db.execute("DELETE FROM change WHERE step = ''")
    turns = [turn for (turn,) in book.db.execute(_LEAST_NEEDED_FIRST)][:-1]
    while turns and is_over():
        batch = max(len(turns) // 20, 1)
        dropping = "DELETE FROM change WHERE step IN (SELECT id FROM step WHERE turn = ?)"
        book.db.executemany(dropping, [[turn] for turn in turns[:batch]])
        del turns[:batch]

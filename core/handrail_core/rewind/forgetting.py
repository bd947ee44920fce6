"""Taking a forgotten project out of the book, with what other projects' turns say of it."""

import json
import os
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from handrail_core.rewind import turns, upkeep
from handrail_core.snapshots import checkpoints, manifests
from handrail_core.snapshots.checkpoints import Book
from handrail_core.store import forgotten

# Given a project and some text from there, whether it names the folder.
Names = Callable[[str, str], bool]


class Held(NamedTuple):
    own: set[str]  # turns, by id
    visiting: set[str]  # those of other projects that worked in it, or name it


def roots() -> set[str]:
    if not checkpoints.file().exists():
        return set()
    with turns.opened() as book:
        return _roots(book)


def held(folder: str, names: Names) -> Held:
    if not checkpoints.file().exists():
        return Held(set(), set())
    with turns.opened() as book:
        return _held(book, folder, names)


def forget(folder: str, names: Names) -> None:
    if not checkpoints.file().exists():
        return
    is_inside = _inside(folder)
    with turns.opened() as book:
        before, db = book.blobs(), book.db
        db.create_function("is_inside", 1, is_inside)
        with book.writing():
            visiting = [[id] for id in _held(book, folder, names).visiting]
            db.executemany("UPDATE turn SET prompt = '' WHERE id = ?", visiting)
            db.executemany("UPDATE step SET summary = '' WHERE turn = ?", visiting)
            for root in filter(is_inside, _roots(book)):
                upkeep.drop_project(book, os.fsencode(root))
            for table in ("file", "change"):
                db.execute(f"DELETE FROM {table} WHERE is_inside(path)")
            for step in book.steps("names != 'null'"):
                if any(map(is_inside, step.names or ())):
                    others = [path for path in step.names or () if not is_inside(path)]
                    db.execute(
                        "UPDATE step SET names = ? WHERE id = ?", [json.dumps(others), step.id]
                    )
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        dropped = before - book.blobs()
    manifests.release(dropped)


def _held(book: Book, folder: str, names: Names) -> Held:
    is_inside, every = _inside(folder), book.turns("1")
    own = {turn.id for turn in every if is_inside(turn.root)}
    about = own | {turn.id for turn in every if names(turn.root, turn.prompt)}
    about |= {
        step.turn
        for step in book.steps("1")
        if names(step.root, step.summary) or any(map(is_inside, step.names or ()))
    }
    # A turn's prompt is also listed in each other project that it went to, and with its rewinds.
    prompts = {(turn.session, turn.prompt) for turn in every if turn.id in about and turn.prompt}
    prompts |= {("", f"Rewind: {prompt}") for _, prompt in prompts}
    about |= {turn.id for turn in every if (turn.session, turn.prompt) in prompts}
    return Held(own, about - own)


def _roots(book: Book) -> set[str]:
    rows = book.db.execute("SELECT root FROM project UNION SELECT root FROM turn")
    return {os.fsdecode(root) for (root,) in rows}


def _inside(folder: str) -> Callable[[str | bytes], bool]:
    holds = cache(forgotten.inside(folder))
    return lambda path: holds(os.fsdecode(path))

"""Notes for the agents that are at work in a project, held until each can take one."""

import os

from handrail_core.base import clock
from handrail_core.contracts.events import Event
from handrail_core.rewind.recorder import Outcome, author_of
from handrail_core.snapshots.checkpoints import Book

_LIVE = 12 * clock.HOUR
_ADDED = "note = substr(trim(note || ' ' || :note), -4000)"


def tell_all(book: Book, root: str, note: str) -> None:
    values = {"note": note, "root": os.fsencode(root), "since": clock.now() - _LIVE}
    book.db.execute(f"UPDATE listener SET {_ADDED} WHERE root = :root AND at > :since", values)


def hold(book: Book, author: str, root: str, note: str) -> None:
    """With no note, it only marks the session as one that is at work there."""
    book.db.execute(
        f"""INSERT INTO listener VALUES (:author, :root, :at, :note) ON CONFLICT (author, root)
        DO UPDATE SET at = :at, {_ADDED} WHERE :note != '' OR abs(at - :at) > {clock.MINUTE}""",
        {"author": author, "root": os.fsencode(root), "at": clock.now(), "note": note},
    )


def deliver(book: Book, event: Event, root: str, outcome: Outcome) -> Outcome:
    """The outcome with every note that is due, if this event can take them."""
    hold(book, author := author_of(event.origin), root, outcome.note)
    mine, key = "author = ? AND root = ?", [author, os.fsencode(root)]
    (note,) = book.db.execute(f"SELECT note FROM listener WHERE {mine}", key).fetchone()
    if note and event.takes_note:
        taking = f"UPDATE listener SET note = '' WHERE {mine} AND note = ?"
        return outcome._replace(note=note if book.db.execute(taking, [*key, note]).rowcount else "")
    return outcome._replace(note="")

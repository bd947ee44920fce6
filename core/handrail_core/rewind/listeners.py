"""Notes for the agents at work in a project, and for their users, held until they can be given."""

import os

from handrail_core.base import clock
from handrail_core.contracts.events import Event
from handrail_core.rewind.recorder import Outcome, author_of
from handrail_core.snapshots.checkpoints import Book

_LIVE = 12 * clock.HOUR


def tell_all(book: Book, root: str, note: str) -> None:
    values = {"note": note, "root": os.fsencode(root), "since": clock.now() - _LIVE}
    live = "root = :root AND at > :since"
    book.db.execute(f"UPDATE listener SET {_added('note')} WHERE {live}", values)


def hold(book: Book, author: str, root: str, outcome: Outcome) -> Outcome:
    """Returns the rest of it. With nothing to say, it marks the session as at work there."""
    book.db.execute(
        f"""INSERT INTO listener VALUES (:author, :root, :at, :note, :notice)
        ON CONFLICT (author, root) DO UPDATE SET at = :at, {_added("note")}, {_added("notice")}
        WHERE :note != '' OR abs(at - :at) > {clock.MINUTE}""",
        {"author": author, "root": os.fsencode(root), "at": clock.now()} | outcome._asdict(),
    )
    return outcome._replace(note="", notice="")


def deliver(book: Book, event: Event, root: str, outcome: Outcome) -> Outcome:
    """The outcome with all that is due and that this event can take."""
    outcome = hold(book, author := author_of(event.origin), root, outcome)
    shows = event.takes_notice and not event.origin.subagent  # whose screen nobody watches
    return outcome._replace(
        note=_take(book, author, "note") if event.takes_note else "",
        notice=_take(book, author, "notice") if shows else "",
        has_more=bool(_held(book, author, "note")),
    )


def _take(book: Book, author: str, column: str) -> str:
    """From every project, since the session may have moved on."""
    taking = f"UPDATE listener SET {column} = '' WHERE author = ? AND {column} = ?"
    held = _held(book, author, column)
    return " ".join(text for text in held if book.db.execute(taking, [author, text]).rowcount)


def _held(book: Book, author: str, column: str) -> list[str]:
    query = f"SELECT {column} FROM listener WHERE author = ? AND {column} != ''"
    return [text for (text,) in book.db.execute(query, [author])]


def _added(column: str) -> str:
    return f"{column} = substr(trim({column} || ' ' || :{column}), -4000)"

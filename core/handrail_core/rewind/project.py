"""One project's checkpoints. Each brings the book up to date with the disk."""

import contextlib
import time
from collections.abc import Collection, Mapping
from typing import Protocol

from handrail_core.base import clock
from handrail_core.base.clock import Deadline
from handrail_core.rewind import authors, versions
from handrail_core.rewind.comparison import Comparison, Facts
from handrail_core.rewind.survey import Head, Survey, unread
from handrail_core.snapshots import contents
from handrail_core.snapshots.checkpoints import STAGED, Book, Change, File

_MOST_NAMED = 200  # past this, it is quicker to ask git about everything


class Watch(Protocol):
    def take(self, is_after_call: bool) -> set[str] | None:
        """The files that may have changed since it was last asked. None if any may have."""

    def cover(self, facts: Facts) -> None:
        """Told after each whole survey."""

    def close(self) -> None: ...


class Project:
    """For one thread at a time. Other processes may take checkpoints of the same folder."""

    def __init__(self, root: str, watch: Watch | None = None) -> None:
        self.root, self.watch = root, watch
        self._is_current = False

    def checkpoint(
        self,
        book: Book,
        env: Mapping[str, str],
        deadline: Deadline,
        named: Collection[str] = (),
        lapsed: Collection[str] = (),
        is_after_call: bool = False,
    ) -> None:
        """`named` are files to keep wherever they lie. Raises `OSError` and `sqlite3.Error`."""
        touched = self.watch.take(is_after_call) if self.watch else None
        pinned = book.pinned(self.root)
        scope = None
        self._is_current &= bool(book.facts(self.root))  # it may have been forgotten
        if self._is_current and touched is not None and len(touched) <= _MOST_NAMED:
            scope = {*touched, *named, *(path for path in pinned if _is_stale(path, pinned[path]))}
            if not scope:
                return
        self._is_current = False
        while not self._try(book, scope, {*named, *pinned}, lapsed, env, deadline):
            scope = None

    def look_afresh(self) -> None:
        """Make the next checkpoint a whole one, in case the watch has missed something."""
        self._is_current = False

    def _try(
        self,
        book: Book,
        scope: set[str] | None,
        named: set[str],
        lapsed: Collection[str],
        env: Mapping[str, str],
        deadline: Deadline,
    ) -> bool:
        """False if it must be done again, and for the whole project."""
        began, last = time.time_ns(), facts_of(book, self.root)
        named |= {path for step in book.open_steps(self.root) for path in step.names or ()}
        survey = Survey(self.root, named if scope is None else named & scope, env, deadline)
        if scope is None or last is None:
            survey.of_all()
            known = last.heads if last else {}
            blind = {root: known[root] for root in unread(survey.gaps) & known.keys()}
            facts = Facts(began, blind | survey.heads, survey.gaps, sorted(survey.skipped))
            old = book.files(self.root)
        else:
            survey.of_some(scope, last.heads)
            if survey.gaps or any(last.heads[root] != head for root, head in survey.heads.items()):
                return False
            if not scope.issuperset([*survey.unsaved, *survey.staged]):  # a name was a folder's
                return False
            survey.heads, survey.gaps = last.heads, {}
            facts = last._replace(began=began)
            old = book.files(self.root, [*scope, *(path + STAGED for path in scope)])
        found = Comparison(survey, old, last, named, env, deadline)
        with book.writing():
            if facts_of(book, self.root) != last or not contents.renew(found.copies):
                return False
            self._write(book, found, old, lapsed)
            book.set_facts(self.root, clock.now(), facts)
        self._is_current = not (found.is_behind or unread(survey.gaps) & {self.root, *facts.heads})
        if self.watch and scope is None:
            self.watch.cover(facts)
        return True

    def _write(
        self, book: Book, found: Comparison, old: Mapping[str, File], lapsed: Collection[str]
    ) -> None:
        steps = {step.id: step for step in book.open_steps(self.root)}
        changes: list[Change] = []
        for change in found.changes:
            shares = list(
                authors.attribute(change._replace(at=clock.now()), [*steps.values()], lapsed)
            )
            was = old.get(change.path)
            holder = was.author if was and was.version else None  # None if nothing was unsaved
            for share in shares:
                author = steps[share.step].author if share.step else ""
                is_foreign = holder not in (None, author) and not found.was_stashed
                changes.append(share._replace(is_foreign=is_foreign))
            if file := found.files.get(change.path):
                is_own = len(shares) == 1 and holder in (None, author)
                found.files[change.path] = file._replace(author=author if is_own else "")
        book.put_files(self.root, found.files)
        book.add_changes(changes)


def facts_of(book: Book, root: str) -> Facts | None:
    if not (stored := book.facts(root)):
        return None
    facts = Facts(*stored)
    return facts._replace(heads={root: Head(*head) for root, head in facts.heads.items()})


def _is_stale(path: str, file: File) -> bool:
    """No watch covers a pinned file."""
    with contextlib.suppress(OSError):
        return not file.is_settled or versions.stamp(versions.status(path)) != file.stamp
    return False

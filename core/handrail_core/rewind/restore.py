"""Taking a turn back. The rewind is recorded as a turn itself, so it can be taken back too."""

import contextlib
import os
import sqlite3
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from handrail_core.base import clock, git, paths, places
from handrail_core.base.clock import Deadline
from handrail_core.base.errors import RewindError
from handrail_core.base.files import owner_only
from handrail_core.base.locks import lock
from handrail_core.base.wording import few
from handrail_core.privacy.terminal import printable
from handrail_core.rewind import harm, listeners, plan, turns, versions
from handrail_core.rewind.plan import Content, Move
from handrail_core.rewind.project import Project, facts_of
from handrail_core.rewind.recorder import new_id
from handrail_core.rewind.survey import owner
from handrail_core.snapshots import checkpoints, manifests, staging
from handrail_core.snapshots.checkpoints import STAGED, Book, Change, Step, Turn, Version

_SECONDS = 120
_DRAFT = ".handrail-rewind.tmp"  # always the same, so that the next try clears away a killed one's


class Rewind(NamedTuple):
    """What is about to be done."""

    root: str
    id: str  # of the turn or step that it takes back
    title: str
    moves: list[Move]
    staged: Sequence[Change] = ()


class Rewound(NamedTuple):
    id: str
    restored: list[str]
    removed: list[str]
    left: dict[str, str]  # each with the cause
    unsure: dict[str, str]
    reverse: str = ""  # the id that takes this rewind back

    def summary(self, root: str) -> str:
        def named(files: Sequence[str]) -> str:
            return few([turns.shown(path, root) for path in files], 5)

        said = [f"Put back {named(self.restored)}."] if self.restored else []
        said += [f"Removed {named(self.removed)}."] if self.removed else []
        said += [f"Left {named([path])} as it is: {why}." for path, why in self.left.items()]
        said += [f"`handrail rewind {self.reverse}` takes this back."] if self.reverse else []
        return printable(" ".join(said or ["Nothing to rewind: the files are as they were."]))


def catch_up(book: Book, root: str) -> None:
    """What has changed since the last call is noted, and so counts as the user's."""
    if facts_of(book, root):
        Project(root).checkpoint(book, os.environ, Deadline(_SECONDS))


def review_open_steps(cwd: str) -> None:
    """For undo. A call may have destroyed work, and its end not have been reported."""
    if not checkpoints.file().exists():
        return
    with contextlib.suppress(OSError, sqlite3.Error), checkpoints.opened() as book:
        if steps := book.open_steps(root := turns.root_at(book, cwd)):
            catch_up(book, root)
        for step in steps:
            if step.author != turns.REWINDER and not manifests.among([step.id]):
                harm.review(book, step)


def prepare(book: Book, root: str, id: str | None, only: Sequence[str] = ()) -> Rewind:
    """Without an id: a rewind that was cut short, or else the latest turn that changed files."""
    root = turns.find(book, id).turn.root if id else root
    catch_up(book, root)
    if not id and (cut_short := _unfinished(book, root)):
        id, only = (
            turns.find(book, cut_short[-1].id).turn.rewinds,
            only or cut_short[-1].names or (),
        )
    told = turns.find(book, id) if id else _latest(book, root, only)
    changes = [one for one in told.changes if _is_among(one.path, only)]
    if only and not changes:
        raise RewindError(
            f"That turn did not change {few([paths.shorten(path) for path in only], 3)}."
            f" `handrail rewind {id or told.turn.id} --dry-run` shows what it changed."
        )
    staged = [one for one in changes if one.path.endswith(STAGED)]
    return Rewind(root, id or told.turn.id, told.turn.prompt, plan.moves(changes), staged)


def prepare_version(book: Book, root: str, path: str, version: Version | None) -> Rewind:
    catch_up(book, root)
    return Rewind(root, "", turns.shown(path, root), [plan.replacement(path, version)])


def carry_out(book: Book, rewind: Rewind) -> Rewound:
    doubts = {move.path: move.doubt for move in rewind.moves if move.doubt}
    left = {move.path: move.obstacle for move in rewind.moves if move.obstacle}
    done = Rewound(rewind.id, [], [], left, doubts)
    due = [move for move in rewind.moves if move.action != "leave"]
    with lock("undo"):
        step = _begin(book, rewind, [move.path for move in due])
        kept = book.files(rewind.root, step.names or ())
        for move in sorted(due, key=lambda move: move.action != "remove"):
            try:
                if (file := kept.get(move.path)) and versions.is_unread(file.version):
                    raise OSError(0, "what is there now cannot be stored")
                _apply(move, rewind.root)
            except OSError as error:
                done.left[move.path] = error.strerror or str(error)
            else:
                (done.removed if move.action == "remove" else done.restored).append(move.path)
        _restore_staged(book, rewind, done)
        Project(rewind.root).checkpoint(book, os.environ, Deadline(_SECONDS))
        for one in _unfinished(book, rewind.root):
            book.close_step(one.id)
    if changed := [turns.shown(path, rewind.root) for path in (*done.restored, *done.removed)]:
        note = f"Handrail: the user has rewound {printable(few(changed, 20))}."
        listeners.tell_all(book, rewind.root, f"{note} Read those again before you rely on them.")
    return done._replace(reverse=step.turn if book.steps("turn = ?", step.turn) else "")


def _latest(book: Book, root: str, only: Sequence[str]) -> turns.Told:
    for told in turns.listed(book, root, 200 if only else 1):
        if any(_is_among(path, only) for path in told.files()):
            return told
    what = few([turns.shown(path, root) for path in only], 3) if only else "a file"
    raise RewindError(
        f"No turn has changed {what} in {paths.shorten(root)}."
        " `handrail rewind --list`, run in the agent's project, shows the turns and their ids."
    )


def _is_among(path: str, only: Sequence[str]) -> bool:
    return not only or any(places.within(path.removesuffix(STAGED), one) for one in only)


def _unfinished(book: Book, root: str) -> list[Step]:
    return [step for step in book.open_steps(root) if step.author == turns.REWINDER]


def _begin(book: Book, rewind: Rewind, files: list[str]) -> Step:
    """All that it will replace is in the store before anything is touched."""
    Project(rewind.root).checkpoint(book, os.environ, Deadline(_SECONDS), named=files)
    earlier = [turns.find(book, step.id).turn for step in _unfinished(book, rewind.root)]
    title = f"Rewind: {rewind.title.removeprefix('Rewind: ') or rewind.id}"
    turn = Turn(new_id(), rewind.root, turns.REWINDER, "", clock.now(), title, rewind.id)
    turn = next((one for one in earlier if one.rewinds == rewind.id), turn)
    step = Step(
        id=new_id(),
        turn=turn.id,
        root=rewind.root,
        author=turns.REWINDER,
        call="",
        at=clock.now(),
        tool="Rewind",
        summary=f"handrail rewind {rewind.id}",
        names=sorted({*files, *(one.path.removesuffix(STAGED) for one in rewind.staged)}),
    )
    with book.writing():
        book.put_turn(turn)
        book.put_step(step)
    return step


def _apply(move: Move, root: str) -> None:
    found = versions.status(move.path)
    if (found and Content(found.st_mode, versions.on_disk(move.path, found))) != move.now:
        raise OSError(0, "it has changed since the rewind was shown")
    if move.then is None:
        os.unlink(move.path)
        for folder in _folders_above(move.path, root):
            with contextlib.suppress(OSError):  # one that holds anything stays
                os.rmdir(folder)
        return
    if os.path.isdir(move.path) and not found:
        for folder, _, _ in os.walk(move.path, topdown=False):
            os.rmdir(folder)
    draft = Path(move.path).with_name(_DRAFT)
    draft.parent.mkdir(parents=True, exist_ok=True)
    draft.unlink(missing_ok=True)
    try:
        if stat.S_ISLNK(move.then.mode):
            draft.symlink_to(os.fsdecode(move.then.data))
        else:
            with open(draft, "xb", opener=owner_only) as file:
                file.write(move.then.data)
            draft.chmod(stat.S_IMODE(move.then.mode))
        draft.replace(move.path)
    except OSError:
        draft.unlink(missing_ok=True)
        raise


def _folders_above(path: str, root: str) -> Iterator[str]:
    return (up for up in [*places.lineage(path)][1:] if up.startswith(f"{root}/"))


def _restore_staged(book: Book, rewind: Rewind, done: Rewound) -> None:
    """Only an entry of the index that is still as the turn left it, and was not committed since."""
    facts, rows = facts_of(book, rewind.root), book.files(rewind.root)
    for key in {change.path for change in rewind.staged}:
        changes = [change for change in rewind.staged if change.path == key]
        before, after, path = changes[0].before, changes[-1].after, key.removesuffix(STAGED)
        is_due = (
            versions.is_same(rows[key].version, after) if key in rows else before and before.blob
        )
        root = owner(path, facts.heads if facts else {})
        if not (is_due and root) or path in done.left:
            continue
        content = before and (
            versions.read(path, before)
            if before.blob
            else git.run_for_undo(root, ("cat-file", "blob", before.id))
        )
        if before is None or content is not None:
            version = staging.Version(content or b"", before.mode) if before else None
            staging.put_back(root, path[len(root) + 1 :], version)

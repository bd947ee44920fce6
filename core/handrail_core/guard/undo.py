"""Putting a snapshot back. Whatever has taken its place since is kept beside it."""

import os
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from handrail_core import paths
from handrail_core.errors import GuardError
from handrail_core.files import write_atomically
from handrail_core.guard import snapshots, staging, surroundings
from handrail_core.guard.model import git
from handrail_core.guard.model.history import HEADS, STASH, TAGS
from handrail_core.guard.snapshots import SavedCommits, SavedFile
from handrail_core.scrub import visible
from handrail_core.wording import few

_LONGEST_STEM = 235  # bytes of a name, which with its new ending must fit in 255
_IDENTITY = ("-c", "user.name=Handrail", "-c", "user.email=handrail@localhost")


class Undone(NamedTuple):
    id: str
    restored: list[str]  # files, branches and stashes
    unchanged: list[str]
    kept: list[str]  # where newer content was moved

    def summary(self) -> str:
        if not self.restored:
            return (
                f"Nothing to put back. This snapshot holds {_few(self.unchanged)}, still in place. "
                "`handrail undo --list` shows the others."
            )
        kept = f" Newer content is kept as {_few(self.kept)}." if self.kept else ""
        return f"Put back {_few(self.restored)}.{kept}"


def _few(names: list[str]) -> str:
    return visible(few([paths.shorten(name) for name in names], 5))


def undo(id: str | None = None) -> Undone:
    """Without an id, the latest snapshot."""
    snapshot = next((one for one in snapshots.listed() if id in (None, one.id)), None)
    if snapshot is None:
        problem = f"No snapshot has the id {id}" if id else "There is no snapshot"
        days = snapshots.KEPT_DAYS
        raise GuardError(f"{problem}. `handrail undo --list` shows those of the last {days} days.")
    for name in snapshot.blobs():
        snapshots.content(name)  # a damaged snapshot is refused before anything is touched
    done = Undone(snapshot.id, [], [], [])
    try:
        surroundings.make_missing(item for item in snapshot.around if item.kind == "folder")
        _restore_files(snapshot.files, done)
        if done.restored:
            done.restored.extend(surroundings.check_out_missing(snapshot.around))
            surroundings.make_missing(snapshot.around)
        _restore_staged(snapshot.staged, done)
    except OSError as error:
        place = _few([error.filename or "A file"])
        raise GuardError(f"{place}: {error.strerror}. Clear that up, then undo again.") from error
    for commits in reversed(snapshot.commits):  # the newest stash goes on top again
        _restore_commits(commits, done)
    return done


def _restore_files(files: Sequence[SavedFile], done: Undone) -> None:
    due = [file for file in files if not _is_in_place(file)]
    done.unchanged.extend(file.path for file in sorted(set(files) - set(due)))
    # Two histories cannot be mixed file by file, so a newer one is moved aside whole.
    stores = {file.path.rpartition("/.git/")[0] + "/.git" for file in due if "/.git/" in file.path}
    due += [f for f in files if f.path.startswith(tuple(stores)) and f not in due]
    newer = [
        file.path for file in due if os.path.lexists(file.path) and not _is_committed(file.path)
    ]
    # SQLite would replay a newer log into the older database.
    saved = {file.path for file in files}
    logs = {f"{file.path}-{ending}" for file in due for ending in ("wal", "shm", "journal")} - saved
    for path in [*stores, *newer, *sorted(logs)]:
        _move_aside(path, done)
    for file in due:
        for folder in reversed(Path(file.path).parents):
            if os.path.lexists(folder) and not folder.is_dir():
                _move_aside(str(folder), done)
        Path(file.path).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(Path(file.path), snapshots.content(file.blob), file.mode)
        os.chmod(file.path, file.mode)
    for store in stores:
        os.makedirs(f"{store}/refs", exist_ok=True)
    done.restored.extend([*stores, *(file.path for file in due if "/.git/" not in file.path)])


def _restore_staged(files: Sequence[SavedFile], done: Undone) -> None:
    for file in files:
        content = snapshots.content(file.blob)
        if staging.holds(file.path, content):
            continue
        if not staging.put_back(file.path, content, file.mode):
            _restore_files([file._replace(path=f"{file.path}.was-staged")], done)
        elif file.path not in done.restored:
            done.restored.append(file.path)


def _is_in_place(file: SavedFile) -> bool:
    path = Path(file.path)
    same_size = (
        path.is_file() and path.stat().st_size == snapshots.blob_path(file.blob).stat().st_size
    )
    return same_size and path.read_bytes() == snapshots.content(file.blob)


def _is_committed(path: str) -> bool:
    if os.path.islink(path) or not os.path.isfile(path):
        return False
    folder, name = os.path.split(path)
    committed = git.run_for_undo(folder, ("cat-file", "blob", f"HEAD:./{name}"))
    if committed is None:
        return False
    content = Path(path).read_bytes()
    return committed in (content, content.replace(b"\r\n", b"\n"))  # as git checks out on Windows


def _move_aside(path: str, done: Undone) -> None:
    if os.path.lexists(path):
        name = stem = os.path.basename(path)
        while len(os.fsencode(stem)) > _LONGEST_STEM:
            stem = stem[:-1]
        stem = path.removesuffix(name) + stem
        names = (f"{stem}.before-undo{f'-{n}' if n > 1 else ''}" for n in count(1))
        os.rename(path, aside := next(name for name in names if not os.path.lexists(name)))
        done.kept.append(aside)


def _restore_commits(saved: SavedCommits, done: Undone) -> None:
    def run(*arguments: str, feed: bytes = b"") -> str | None:
        output = git.run_for_undo(saved.root, (*_IDENTITY, *arguments), feed)
        return None if output is None else output.decode(errors="replace")

    if not os.path.exists(f"{saved.root}/.git"):
        place = paths.shorten(saved.root)
        raise GuardError(f"The repository is no longer at {place}. Move it back, then undo again.")
    run("unpack-objects", "-q", feed=snapshots.content(saved.blob))
    if saved.ref == STASH:
        label, step = f'the stash "{saved.subject}"', ["stash", "store", "-m", saved.subject]
        held = saved.id in (run("log", "-g", "--format=%H", STASH, "--") or "")
    else:
        taken = (run("for-each-ref", "--format=%(refname)") or "").split()
        ref = _free_name(saved.ref, taken, done.id)
        label = f"{'branch' if ref.startswith(HEADS) else 'tag'} {ref.split('/', 2)[2]}"
        step = ["update-ref", ref]
        held = bool(run("for-each-ref", "--contains", saved.id))
    if not held and run(*step, saved.id) is None:
        raise GuardError(f"Git could not put back {label}. Check the repository at {saved.root}.")
    (done.unchanged if held else done.restored).append(label)


def _free_name(ref: str, taken: list[str], id: str) -> str:
    """Git cannot hold both `fix` and `fix/login`."""
    if not ref.startswith((HEADS, TAGS)):
        ref = HEADS + ref.split("/", 3)[-1].replace("HEAD", "detached")
    if any(ref.startswith(f"{other}/") for other in taken):
        refs, kind, name = ref.split("/", 2)
        return f"{refs}/{kind}/{name.replace('/', '-')}-restored-{id}"
    is_taken = any(f"{other}/".startswith(f"{ref}/") for other in taken)
    return f"{ref}-restored-{id}" if is_taken else ref

"""What the command's effects add up to, once it is over."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from handrail_core.base import checkouts, places
from handrail_core.base.git import STASH
from handrail_core.guard.limits import Blind, Unreadable
from handrail_core.guard.model import keepsakes, loose, twins, worth
from handrail_core.guard.model.disk import Survivors
from handrail_core.guard.model.index import STAGED_APART
from handrail_core.guard.model.world import Effect, World

if TYPE_CHECKING:
    from handrail_core.guard.model.history import LostCommits
    from handrail_core.guard.model.repository import Repository

MOST_FILES = 20_000  # counting stops past this
_MOST_OPENED = 20
_DATA = (
    r"(?i)(?<![a-z])(?:env(?:rc)?|db|sqlite3?|duckdb|sql|dumps?|data\w*|uploads?|storage|media"
    r"|local|secrets?|credentials?|keys?|pem|backups?|tfstate|tfvars|notes?|checkpoints?)(?![a-z])"
)


class LostFile(NamedTuple):
    path: str
    kind: loose.Kind
    effect: Effect
    spared: bool = False  # copied, but not asked about


def lost_files(world: World) -> list[LostFile]:
    """All that should be copied before the command runs."""
    if not (world.effects or world.risks):
        return []
    survivors = _survivors(world)
    plain = world.disk.plain_survivors()
    effects = [e for e in world.effects if e.how == "discard" or e.path not in plain]
    losing = [e for e in effects if not (e.path in survivors or survivors.is_edited(e.path))]
    found = list(_unsaved(world, losing, survivors, are_lost=True))
    # The step that edits, commits, stashes or packs a file may fail, or leave some of it out.
    trusted = [
        e._replace(rule="") for e in effects if e.path in survivors or survivors.is_edited(e.path)
    ]
    risked = list(_unsaved(world, [*trusted, *world.risks], (), are_lost=False))
    files = {file.path: file._replace(spared=True) for file, is_output in risked if not is_output}
    output = {
        file.path: file for file, is_output in risked if is_output and file.path == file.effect.path
    }
    output |= {f.path: f for f, is_output in found if is_output or _is_project_output(world, f)}
    files |= {path: output[path]._replace(spared=True) for path in keepsakes.choose([*output])}
    work = [file for file, _ in found if file.path not in output]
    files |= {file.path: file for file in _with_spares_marked(world, work, survivors)}
    _note_unreadable(world, [*files][-_MOST_OPENED:])
    return sorted(files.values())


def _unsaved(
    world: World, effects: Sequence[Effect], kept: "Survivors | tuple[()]", are_lost: bool
) -> Iterator[tuple[LostFile, bool]]:
    """Each file, and whether a tool seems to have made it."""
    by_path = {effect.path: effect for effect in effects}
    # A target inside another one needs no look of its own.
    targets = [p for p in by_path if sum(above in by_path for above in places.lineage(p)) == 1]
    number = 0
    try:
        for path, kind, is_output in worth.unsaved(world, targets):
            if path in kept or (kind == "history" and not are_lost):
                continue
            effect = next((by_path[p] for p in places.lineage(path) if p in by_path), None)
            yield LostFile(path, kind, effect or Effect(path, "delete", False)), is_output
            if (number := number + (not is_output)) > MOST_FILES:
                return
    except Unreadable as error:
        world.obstacles.append(str(error))
        world.unseen += [path for path in targets if are_lost and not by_path[path].rule]


def _with_spares_marked(
    world: World, files: Sequence[LostFile], survivors: Survivors
) -> Iterator[LostFile]:
    for file in files:
        # A script writes its report or its generated source anew on every run.
        rewritten = file.effect.scripted and file.effect.how == "overwrite"
        spared = bool(file.effect.rule) or (rewritten and file.kind in ("edited", "untracked"))
        if not spared and len(files) <= twins.MOST_COMPARED:
            spared = twins.has_original(world, file.path, survivors)
        yield file._replace(spared=spared)


def _is_project_output(world: World, file: LostFile) -> bool:
    """What a project both ignores and clears in its own scripts is output, unless it is data."""
    if not file.effect.scripted or file.effect.how == "discard" or file.kind != "ignored":
        return False
    return not re.search(_DATA, world.places.show(file.path, world.start))


def _note_unreadable(world: World, paths: Iterable[str]) -> None:
    """macOS shows a file's name and size to a process that it will not let read the file."""
    for path in filter(os.path.isfile, paths):
        try:
            os.close(os.open(path, os.O_RDONLY))
        except PermissionError:
            world.disk.denied.append(path)
        except OSError:
            continue


def removed(world: World) -> list[str]:
    """The files and folders that go, saved or not, and those in them that had gone before."""
    survivors = _survivors(world)
    gone = (effect.path for effect in world.effects if effect.how in ("delete", "discard"))
    going = [
        path for path in dict.fromkeys(gone) if not (path in survivors or world.disk.get(path))
    ]
    return going + [one.path(name) for one in world.repositories.values() for name in one.deleted]


def lost_from_index(world: World, files: Sequence[LostFile]) -> dict[str, list[str]]:
    """By repository, the files that lose a staged version unlike the one on disk."""
    lost, found = {file.path for file in files}, dict[str, list[str]]()
    for repository in world.repositories.values():
        apart = [name for name, code in repository.known.items() if code in STAGED_APART]
        for name in apart if not repository.git_dir else ():
            was_unstaged = (
                "staged" in vars(repository.index) and name not in repository.index.staged
            )
            goes = repository.path(name) in lost and not repository.index.staged.get(name)
            if goes or was_unstaged:
                found.setdefault(repository.root, []).append(name)
    return found


def lost_commits(world: World) -> list["LostCommits"]:
    found: list[LostCommits] = []
    for step in (_leave_if_removed, _lost_from_refs, _lost_stashes):
        for repository in list(world.repositories.values()):
            try:
                found += step(repository) or ()
            except Blind:
                world.unseen.append(repository.root)
    return found


def _leave_if_removed(repository: "Repository") -> None:
    """A linked worktree's HEAD goes with its folder."""
    world, link = repository.world, repository.path(".git")
    if world.disk.get(link) or not os.path.isfile(link) or link in _survivors(world):
        _leave_forgotten(repository)
        return
    main = checkouts.main_root(repository.root)
    if main != repository.root and world.disk.get(main):
        git_dir = "" if checkouts.is_root(main) else main
        repository.history.leave_detached(world.open_repository(main, git_dir).history)


def _leave_forgotten(repository: "Repository") -> None:
    """Or with the note that the main checkout keeps of it."""
    disk = repository.world.disk
    if disk.get(repository.folder):
        for path, id in checkouts.detached_worktrees(repository.folder).items():
            if not disk.get(path):
                repository.history.drop("HEAD", id)


def _lost_from_refs(repository: "Repository") -> list["LostCommits"]:
    history = repository.history
    return list(filter(None, map(history.lost, dict.fromkeys(history.dropped))))


def _lost_stashes(repository: "Repository") -> Iterator["LostCommits"]:
    history = repository.history
    for stash, rule in history.dropped_stashes:
        survivors = _survivors(repository.world)
        kept = [
            f"{stash.id}:{name}" in survivors
            or (repository.has_blob(name, blob) and _stays(repository.path(name), survivors))
            for name, blob in history.stash_files(stash).items()
        ]
        if not all(kept) and stash.id not in history.reachable(history.refs.values()):
            yield history.loss(STASH, stash.id, 1, stash.message, False, rule)


def _stays(path: str, survivors: Survivors) -> bool:
    return path in survivors or survivors.is_edited(path) or not os.path.lexists(path)


def _survivors(world: World) -> Survivors:
    holders = [
        node
        for repository in world.repositories.values()
        for node in repository.history.holders(not world.disk.get(repository.folder))
    ]
    return world.disk.survivors(holders)

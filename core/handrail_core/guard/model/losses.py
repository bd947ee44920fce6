"""What the command's effects add up to, once it is over."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from handrail_core.guard.model import places, worth
from handrail_core.guard.model.disk import Survivors
from handrail_core.guard.model.world import Effect, World

if TYPE_CHECKING:
    from handrail_core.guard.model.history import LostCommits
    from handrail_core.guard.model.repository import Repository

MOST_FILES = 20_000  # counting stops past this
_DATA = (
    r"(?i)(?<![a-z])(?:env(?:rc)?|db|sqlite3?|duckdb|sql|dumps?|data\w*|uploads?|storage|media"
    r"|local|secrets?|credentials?|keys?|pem|backups?|tfstate|tfvars|notes?|checkpoints?)(?![a-z])"
)


class LostFile(NamedTuple):
    path: str
    kind: worth.Kind
    effect: Effect
    spared: bool = False  # copied, but not asked about

    def is_script_output(self) -> bool:
        """A script writes its report or its generated source anew on every run."""
        rewritten = self.effect.scripted and self.effect.how == "overwrite"
        return rewritten and self.kind in ("edited", "untracked")


def lost_files(world: World) -> list[LostFile]:
    if not world.effects:
        return []
    survivors = _survivors(world)
    effects = {effect.path: effect for effect in world.effects if effect.path not in survivors}
    # A target inside another one needs no look of its own.
    targets = [p for p in effects if sum(above in effects for above in places.lineage(p)) == 1]
    found = (item for item in worth.unsaved(world, targets) if item.path not in survivors)
    lost = {}
    for path, kind in islice(found, MOST_FILES + 1):
        effect = next((effects[p] for p in places.lineage(path) if p in effects), None)
        lost[path] = LostFile(path, kind, effect or Effect(path, "delete", False))
    return sorted(file for file in lost.values() if not _is_project_output(world, file))


def removed(world: World) -> list[str]:
    """The files and folders that go, saved or not, and those in them that had gone before."""
    survivors = _survivors(world)
    gone = (effect.path for effect in world.effects if effect.how in ("delete", "discard"))
    going = [
        path for path in dict.fromkeys(gone) if not (path in survivors or world.disk.get(path))
    ]
    return going + [one.path(name) for one in world.repositories.values() for name in one.deleted]


def lost_from_index(world: World, files: Sequence[LostFile]) -> dict[str, list[str]]:
    """By repository, those of the files that also lose a staged version unlike the one on disk."""
    lost, found = {file.path for file in files}, dict[str, list[str]]()
    for root, repository in world.repositories.items():
        twice = [name for name, code in repository.known.items() if code in ("MM", "AM")]
        for name in twice:
            if repository.path(name) in lost and not repository.index.staged.get(name):
                found.setdefault(root, []).append(name)
    return found


def _is_project_output(world: World, file: LostFile) -> bool:
    """What a project both ignores and clears in its own scripts is output, unless it is data."""
    if not file.effect.scripted or file.effect.how == "discard" or file.kind != "ignored":
        return False
    return not re.search(_DATA, world.places.show(file.path, world.start))


def lost_commits(world: World) -> Iterator["LostCommits"]:
    for repository in list(world.repositories.values()):
        yield from repository.history.lost()
        if repository.history.dropped_stashes:
            yield from _lost_stashes(repository, _survivors(world))


def _lost_stashes(repository: "Repository", survivors: Survivors) -> Iterator["LostCommits"]:
    from handrail_core.guard.model.history import STASH, LostCommits

    history = repository.history
    for stash in history.dropped_stashes:
        kept = [
            f"{stash.id}:{name}" in survivors
            or (repository.has_blob(name, blob) and _stays(repository.path(name), survivors))
            for name, blob in history.stash_files(stash).items()
        ]
        if not all(kept) and stash.id not in history.reachable(history.refs.values()):
            yield LostCommits(repository.root, STASH, stash.id, 1, stash.message, history.lasting())


def _stays(path: str, survivors: Survivors) -> bool:
    return path in survivors or not os.path.lexists(path)


def _survivors(world: World) -> Survivors:
    holders = [
        node
        for repository in world.repositories.values()
        for node in repository.history.holders(not world.disk.get(repository.path(".git")))
    ]
    return world.disk.survivors(holders)

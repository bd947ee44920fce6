"""What the command's effects add up to, once it is over."""

import os
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from handrail_core.guard.model import places, worth
from handrail_core.guard.model.disk import Survivors
from handrail_core.guard.model.world import Effect, World

if TYPE_CHECKING:
    from handrail_core.guard.model.history import LostCommits
    from handrail_core.guard.model.repository import Repository

MOST_FILES = 2000  # counting stops past this


class LostFile(NamedTuple):
    path: str
    kind: worth.Kind
    effect: Effect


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
    return sorted(lost.values())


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
            others = sorted(history.reachable(history.refs.values()) - history.made.keys())
            yield LostCommits(repository.root, STASH, stash.id, 1, stash.message, others)


def _stays(path: str, survivors: Survivors) -> bool:
    return path in survivors or not os.path.lexists(path)


def _survivors(world: World) -> Survivors:
    holders = [
        node
        for repository in world.repositories.values()
        for node in repository.history.holders(not world.disk.get(repository.path(".git")))
    ]
    return world.disk.survivors(holders)

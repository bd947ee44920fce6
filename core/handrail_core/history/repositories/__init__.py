"""Working out which repository each session's folder belongs to. `of` gives the answer."""

from collections import Counter
from collections.abc import Iterable
from pathlib import PureWindowsPath

from handrail_core.base import places
from handrail_core.privacy.repositories import Link, Map, add, changing, file, links, of, plain
from handrail_core.store import forgotten, meta
from handrail_core.store.database import db, opened

__all__ = ["Map", "folders", "is_due", "known", "labels", "marks", "of", "settle"]

_SETTLED = "repositories"


@opened()
def is_due() -> bool:
    return meta.read(_SETTLED) != _state()


@opened()
def settle() -> None:
    """What git said stays. The rest is worked out afresh, so new evidence corrects a guess."""
    from handrail_core.history.repositories import clues, grouping  # a report has no need of them

    found = clues.from_archive()
    seen = clues.from_disk(list(found))
    with changing() as kept:
        for link in seen:
            add(kept, link)
    clues.add_remembered(found, links())
    clues.add_worktrees_made(found)
    _mark_forgotten_remotes({folder: one.remotes for folder, one in found.items() if not one.sure})
    tops = grouping.group(found, clues.touched)
    with changing() as kept:
        for folder in [folder for folder, link in kept.items() if not link.is_sure]:
            del kept[folder]
        for folder, top in tops.items():
            kept.setdefault(folder, Link(folder, top, is_sure=False))
    _drop_forgotten()
    meta.write(_SETTLED, _state())


@opened()
def folders() -> list[str]:
    """Those that sessions began in."""
    return [folder for (folder,) in db.execute_sql("SELECT DISTINCT project FROM session")]


def known() -> dict[str, str]:
    """Every repository that has history, with its label."""
    return labels(set(map(Map().of, folders())))


def labels(paths: Iterable[str]) -> dict[str, str]:
    """Each one's last part, with as many before it as tell it from the others."""
    parts = {path: PureWindowsPath(path).parts for path in paths}  # it splits at both slashes
    found: dict[str, str] = {}
    for length in range(1, max(map(len, parts.values()), default=0)):
        ends = {path: "/".join(its[-length:]) for path, its in parts.items()}
        counts = Counter(ends.values())
        unique = (path for path, end in ends.items() if counts[end] == 1)
        found = {path: ends[path] for path in unique if length < len(parts[path])} | found
    return {path: found.get(path, path) for path in parts}


@opened()
def marks(folder: str) -> set[int]:
    """What a forgotten folder's worktrees are known by, once their links have gone with it."""
    if forgotten.holds_every_project(folder):
        return set()
    is_inside = forgotten.inside(folder)
    own = [link for link in links().values() if is_inside(link.repository)]
    outside = [link.folder for link in own if not places.within(link.folder, link.repository)]
    repositories, known = {link.repository for link in own}, Map()
    logged = db.execute_sql("SELECT DISTINCT project, remote FROM session WHERE remote != ''")
    remotes = {remote for project, remote in logged if plain(known.of(project)) in repositories}
    remotes.update(remote for link in own for remote in link.remotes)
    return set(map(forgotten.mark, [*outside, *map(str.casefold, remotes)]))


def _mark_forgotten_remotes(remotes: dict[str, set[str]]) -> None:
    """A worktree of a forgotten repository may have come and gone since."""
    for folder, known in forgotten.listed().items():
        theirs = {
            forgotten.mark(worktree)
            for worktree, its in remotes.items()
            if any(forgotten.mark(remote.casefold()) in known for remote in its)
        }
        _keep_marks(folder, theirs)


def _drop_forgotten() -> None:
    for folder in forgotten.folders():
        _keep_marks(folder, marks(folder))
        with changing() as kept:
            for gone in list(filter(forgotten.inside(folder), kept)):
                del kept[gone]


def _keep_marks(folder: str, found: set[int]) -> None:
    if not found <= forgotten.listed()[folder]:
        with forgotten.changing() as kept:
            kept[folder] |= found


def _state() -> str:
    """Empty while there is no history."""
    query = "SELECT count(*), total(length(project || remote || checkout)) FROM session"
    count, letters = db.execute_sql(query).fetchone()
    return f"{count} {letters} {file().exists()}" if count else ""

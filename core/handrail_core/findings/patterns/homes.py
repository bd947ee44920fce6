"""Which repository each session's advice is for."""

from collections import Counter, defaultdict
from posixpath import basename
from typing import NamedTuple

from handrail_core.base import places
from handrail_core.history.repositories import clues, layouts, likeness
from handrail_core.privacy import repositories
from handrail_core.privacy.repositories import native, plain


class Home(NamedTuple):
    repository: str
    checkout: str  # the top of the worktree or clone that the folder is in


def of(sessions: Counter[str]) -> dict[str, Home]:
    """By folder, given the number of sessions in each."""
    known, links = repositories.Map(), repositories.links()
    homes = {}
    for folder in sessions:
        repository, name = known.of(folder), plain(folder)
        main = plain(repository)
        if places.within(name, main):
            top = (layouts.by_its_repository(name) or [main])[0]
        else:
            above = (up for up in places.lineage(name) if up in links)
            top = min((up for up in above if links[up].repository == main), key=len, default=name)
        homes[folder] = Home(repository, native(top))
    originals = _originals(homes, sessions)
    return {
        folder: home._replace(repository=originals.get(home.repository, home.repository))
        for folder, home in homes.items()
    }


def _originals(homes: dict[str, Home], sessions: Counter[str]) -> dict[str, str]:
    """Clones share their instruction files, so the busiest stands for its namesakes with the same
    files."""
    busy: Counter[str] = Counter()
    for folder, home in sorted(homes.items()):
        busy[home.repository] += sessions[folder]
    namesakes = defaultdict(list)
    for repository, _ in busy.most_common():
        namesakes[basename(plain(repository))].append(repository)
    return {
        other: first
        for name, (first, *others) in namesakes.items()
        for other in others
        if name and _are_clones(plain(first), plain(other))
    }


def _are_clones(one: str, other: str) -> bool:
    links = repositories.links()
    ours, theirs = (set(links[top].remotes) if top in links else set() for top in (one, other))
    if ours and theirs:
        return not ours.isdisjoint(theirs)
    ours, theirs = ({path for path in clues.touched(top) if "/" in path} for top in (one, other))
    fewer = min(len(ours), len(theirs))
    return len(ours & theirs) >= max(2 * likeness.FEWEST_FILES, fewer / 2)

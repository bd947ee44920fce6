"""Which files a git command's path arguments cover."""

import re
from fnmatch import fnmatchcase

from handrail_core.base import places
from handrail_core.guard.model.index import Matcher
from handrail_core.guard.model.repository import Repository
from handrail_core.guard.model.stream import UNKNOWN
from handrail_core.guard.programs.call import Call


def matcher(call: Call, repository: Repository, words: list[str]) -> Matcher:
    """No words, or only exclusions, cover the whole repository."""
    wanted: list[str] = []
    spared: list[str] = []
    for word in words:
        magic, name = re.findall(r"(?s)^(:\([^)]*\)|:[/!^]*|)(.*)", word)[0]
        folder = repository.root if re.search("/|top", magic) else "."
        path = call.path(places.join(folder, name.replace(UNKNOWN, "*")), follow=False)
        if not places.within(path, repository.root):
            return lambda relative: False
        (spared if re.search(r"[!^]|exclude", magic) else wanted).append(repository.relative(path))
    inside, outside = _any_of(wanted or [""]), _any_of(spared)
    return lambda relative: inside(relative) and not outside(relative)


def _any_of(specs: list[str]) -> Matcher:
    exact, globs = set(specs), [spec for spec in specs if re.search(r"[*?[]", spec)]

    def covers(relative: str) -> bool:
        above = places.relative_lineage(relative)
        return not exact.isdisjoint(above) or any(fnmatchcase(relative, glob) for glob in globs)

    return covers

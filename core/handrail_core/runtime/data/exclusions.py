"""What each entry of `privacy.excluded_projects` matches, so that a slip in one shows."""

import difflib
import glob
import os
from typing import NamedTuple

from handrail_core import settings
from handrail_core.base import paths
from handrail_core.base.wording import counted, few
from handrail_core.history import visits
from handrail_core.history.tasks import project_label
from handrail_core.privacy.excluded import Excluded, meaning
from handrail_core.runtime.data import forget
from handrail_core.store import forgotten
from handrail_core.store.database import opened
from handrail_core.store.tables import SessionRow


class Match(NamedTuple):
    entry: str
    is_found: bool
    text: str  # for people
    projects: list[str]
    suggestion: str = ""  # a known project, for an entry that matches nothing


def matches() -> list[Match]:
    entries = settings.current().privacy.excluded_projects
    if not entries or not paths.database_file().exists():
        return [_match(entry, [], []) for entry in entries]
    known, visited = [*forget.projects(), *forgotten.folders()], visits.paths()
    return [_match(entry, known, visited) for entry in entries]


def _match(entry: str, known: list[str], visited: list[str]) -> Match:
    covers, meant = Excluded([entry]).covers, meaning(entry)
    projects = sorted(filter(covers, known))
    said = []
    if projects:
        shown = few([paths.shorten(project) for project in projects], 5)
        said.append(f"Matches {counted(len(projects), 'project')}: {shown}.")
    if others := _other_sessions(list(filter(covers, visited)), projects):
        said.append(f"Holds back {counted(others, 'session')} that began elsewhere and went there.")
    if said:
        return Match(entry, True, " ".join(said), projects)
    if os.path.isabs(meant) and any(glob.iglob(glob.escape(meant).replace("[*]", "*"))):
        return Match(entry, True, "The folder is here, and no agent has worked in it yet.", [])
    if not known:
        return Match(entry, False, "Matches nothing so far: no history has been imported.", [])
    closest = _closest(meant, known)
    hint = f" Did you mean {paths.shorten(closest)}?" if closest else ""
    return Match(entry, False, f"Matches no project, so it holds nothing back.{hint}", [], closest)


def _other_sessions(visited: list[str], projects: list[str]) -> int:
    if not visited:
        return 0
    with opened():
        own = {
            one.id
            for one in SessionRow.select(SessionRow.id).where(SessionRow.project.in_(projects))
        }
        return len({turn.session for turn in visits.turns(visited)} - own)


def _closest(entry: str, known: list[str]) -> str:
    by_name = {project_label(project).casefold(): project for project in known}
    close = difflib.get_close_matches(project_label(entry).casefold(), by_name, n=1)
    return by_name[close[0]] if close else ""

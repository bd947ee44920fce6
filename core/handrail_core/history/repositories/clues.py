"""Gathers what the archive and the disk say about each folder that a session began in."""

import os
import posixpath
import re
from collections import defaultdict

from handrail_core.base import checkouts, places
from handrail_core.history import git_facts
from handrail_core.history.repositories.grouping import Clues
from handrail_core.privacy import repositories
from handrail_core.privacy.repositories import Link, Links, plain
from handrail_core.privacy.scrub import scrub, scrub_folder
from handrail_core.store.database import db

# Only a session's first branch is surely that of its own folder.
_SESSIONS = """SELECT project, remote, checkout,
    (SELECT branch FROM request WHERE session = session.id ORDER BY at LIMIT 1)
    FROM session WHERE project != '' ORDER BY at"""
_BRANCHES = """SELECT DISTINCT project, branch FROM task JOIN session ON session.id = session
    WHERE branch != '' AND project != ''"""
_FILES = """SELECT DISTINCT subject FROM session CROSS JOIN tool_call ON session = session.id
    WHERE project IN (?, ?) AND action IN ('read', 'edit') AND failed IS NOT 1"""
_WORKTREE_COMMANDS = """SELECT project, subject FROM session CROSS JOIN tool_call
    ON session = session.id WHERE session.id IN (SELECT session FROM visit WHERE path = ?)
    AND project != '' AND outcome = 'ok' AND action = 'shell' AND subject LIKE '%git%worktree %'"""
_ADD_OR_REMOVE = r"""git worktree (?:add|remove) (?:-[bB] \S+ |-\S+ )*+["']?(?:\S*[/\\])?"""


def from_archive() -> defaultdict[str, Clues]:
    found = defaultdict[str, Clues](Clues)
    for project, remote, checkout, branch in db.execute_sql(_SESSIONS):
        clues = found[plain(project)]
        clues.sessions += 1
        clues.stated = plain(checkout) if checkout not in ("", project) else clues.stated
        clues.is_checkout |= bool(remote or checkout or branch)
        clues.remotes |= {remote} - {""}
        clues.branches |= {branch} - {"", None}
    for project, branch in db.execute_sql(_BRANCHES):
        found[plain(project)].branches.add(branch)
    return found


def from_disk(folders: list[str]) -> list[Link]:
    """A folder that is gone may have been a repository of its own, so it gets no link."""
    above = {folder: checkouts.root_around(folder) for folder in folders}
    roots = {root: repositories.at_root(root) for root in filter(None, {*above.values()})}
    found = [
        Link(folder, roots[root].repository)
        for folder, root in above.items()
        if root and os.path.isdir(folder)
    ]
    for main in {checkouts.main_root(places.real(root)) for root in roots}:
        own = repositories.at_root(main)
        worktrees = (plain(scrub_folder(one)) for one in checkouts.worktrees(main))
        found += [Link(worktree, own.repository) for worktree in worktrees]
        remotes = {scrub(git_facts.remote(url)) for url in checkouts.remote_urls(main)} - {""}
        found.append(Link(own.repository, own.repository, remotes=tuple(sorted(remotes))))
    return [*roots.values(), *found]


def add_remembered(found: defaultdict[str, Clues], links: Links) -> None:
    for link in links.values():
        if link.is_sure:
            clues = found[link.folder]
            clues.sure, clues.is_checkout = link.repository, True
            clues.remotes.update(link.remotes)


def add_worktrees_made(found: defaultdict[str, Clues]) -> None:
    """Those that an agent added or removed, in the repository that its session began in."""
    unsure = [folder for folder, clues in found.items() if not (clues.sure or clues.stated)]
    near = {up for folder in unsure for up in [*places.lineage(folder)][:3]}
    for folder in sorted(one for one in near if not checkouts.holds_many(one)):
        name = re.escape(posixpath.basename(folder))
        made = rf"""{_ADD_OR_REMOVE}{name}/?(?![^\s"';&])"""
        for project, command in db.execute_sql(_WORKTREE_COMMANDS, (folder,)):
            is_elsewhere = re.search(r"\bcd ", command) and f"cd {project}" not in command
            if re.search(made, command) and not is_elsewhere and plain(project) != folder:
                found[folder].stated = plain(project)


def touched(folder: str) -> set[str]:
    """The files that its own sessions read or changed inside it."""
    named = db.execute_sql(_FILES, (folder, repositories.native(folder)))
    whole = (places.join(folder, plain(subject)) for (subject,) in named if subject)
    return {path[len(folder) + 1 :] for path in whole if path.startswith(f"{folder}/")}

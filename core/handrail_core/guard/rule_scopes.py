"""Whether a project's rule holds where a command runs, which need not be the session's folder."""

import os
from itertools import pairwise

from handrail_core.base import checkouts, places
from handrail_core.guard.model.stream import UNKNOWN
from handrail_core.settings.quick import Rule

_FOLDER_OPTIONS = (
    "-C --cwd --dir --directory --prefix --project --project-directory -chdir --work-tree --git-dir"
)


def holds(rule: Rule, argv: list[str], cwd: str) -> bool:
    """Where the folder is not known, a stop rule holds and an allow rule does not."""
    if not rule.project:
        return True
    folder = _working_folder(argv, cwd)
    if UNKNOWN in folder:
        return rule.action == "stop"
    project = places.real(os.path.expanduser(rule.project))
    return places.within(folder, project) or places.within(
        checkouts.in_main(folder), checkouts.in_main(project)
    )


def _working_folder(argv: list[str], cwd: str) -> str:
    """As `git -C web push` and `npm --prefix=web publish` name it."""
    words = [part for word in argv[1:] for part in word.split("=", 1)]
    for option, value in pairwise(words):
        named = places.join(cwd, value)
        if option in _FOLDER_OPTIONS.split() and (UNKNOWN in named or os.path.isdir(named)):
            cwd = named
    return cwd if UNKNOWN in cwd else places.real(cwd)

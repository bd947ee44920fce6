"""A session, and where it stands, in a few words."""

from pathlib import PureWindowsPath

from handrail_core.base import checkouts, places
from handrail_core.sessions.standing import Standing

_WAITS = {"permission": "Needs permission", "question": "Has a question"}


def checkout_name(cwd: str) -> str:
    """A worktree goes by its own name, since that tells two sessions of one repository apart."""
    folder = checkouts.root_around(places.slashed(cwd)) or cwd
    return PureWindowsPath(folder).name or folder  # it splits at both kinds of slash


def status(one: Standing) -> str:
    if one.wait:
        return _WAITS[one.wait.kind]
    if one.phase == "done" and one.is_interrupted:
        return "Interrupted"
    return "Ready" if one.phase == "done" and not one.worked else one.phase.capitalize()


def detail(one: Standing) -> str:
    """What it asks, or why it failed."""
    return one.wait.subject if one.wait else one.error

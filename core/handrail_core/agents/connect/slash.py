"""The commands that a user can type inside an agent."""

import shlex

from handrail_core.base.errors import HandrailError

COMMANDS = {
    "reflect": "Handrail's reflections: run, show, status, model or auto",
    "activity": "Handrail's Activity page: open, sync, status or stop",
}
UNANSWERED = "Handrail did not answer this command. Tell the user to run `handrail agents`."

# The first of each is the default.
_WORDS = {
    "reflect": ("show", "run", "status", "model", "auto"),
    "activity": ("open", "sync", "status", "stop"),
}


def words(name: str, text: str) -> list[str]:
    """What follows `/name`, checked: the rest of the command line is out of an agent's reach."""
    try:
        first, *rest = shlex.split(text) or _WORDS[name][:1]
    except ValueError:
        first, rest = "", []
    if first.lower() not in _WORDS[name]:
        raise HandrailError(f"Use /{name} {'|'.join(_WORDS[name])}.")
    return [first.lower(), *rest]

"""The button that stands in, on the Health page, for a fix that the doctor words as a command."""

import re
from typing import Any, NamedTuple


class Button(NamedTuple):
    label: str
    route: str = ""  # it posts `body` there,
    body: dict[str, Any] | None = None
    page: str = ""  # or leads here,
    agent: str = ""  # or shows the change that would connect this agent,
    links_command: bool = False  # or the one that would put `handrail` on the PATH


def with_button(check: dict[str, Any]) -> dict[str, Any]:
    """A sentence that only says to run the command goes. Any other stays."""
    fix = check["fix"]
    for named in re.finditer(r"([Rr]un) `handrail ([^`]+)`(\. ?)?", fix):
        if button := _for_command(named[2].split()):
            fix = fix.replace(named[0], "").strip() if named[1] == "Run" and named[3] else fix
            return check | {"fix": fix, "button": button._asdict()}
    button = _BY_CHECK.get(check["name"]) if fix else None
    return check | {"button": button and button._asdict()}


_CLASSIFIER = Button("Open Classifier", page="settings/classifier")
_REFLECTION = Button("Open Reflection", page="settings/reflection")
_BY_CHECK = {
    "classifier": _CLASSIFIER,
    "reflection": _REFLECTION,
    "exclusions": Button("Open Privacy", page="settings/privacy"),
    "logs": Button("Open Activity", page="activity"),
    "guard": Button("Open Guard", page="guard"),
}


def _for_command(words: list[str]) -> Button | None:
    match words:
        case ["connect", agent]:
            return Button("Connect…", agent=agent)
        case ["connect"] | ["agents"]:
            return Button("Open Agents", page="agents")
        case ["config", "set", key, "true"]:
            return Button("Turn on", "settings", {key: True})
        case ["sync"]:
            return Button("Import now", "activity/sync", {})
        case ["link"]:
            return Button("Add to PATH…", links_command=True)
        case ["classifier", "download"]:
            return _CLASSIFIER._replace(label="Download…")
        case ["classifier", *_]:
            return _CLASSIFIER
        case ["reflect", "run"]:
            return Button("Reflect now", "reflection/run", {})
        case ["reflect", "model", *_]:
            return _REFLECTION._replace(label="Choose a model…")
    return None

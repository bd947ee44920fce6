"""Reads the options of the agent-reflex plugin, which keeps one copy in each agent's folder."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from handrail_core import agents
from handrail_core.agents.connect import json_text
from handrail_core.base import paths
from handrail_core.base.errors import ClassifierError
from handrail_core.contracts.connector import Unparsable
from handrail_core.models.classifier.setup import Wanted

LARGEST_FILE = 1 << 20

_NAME = "agent-reflex.jsonc"
_PLACES = (
    f"plugins/agent-reflex/{_NAME}",
    f"extensions/agent-reflex/{_NAME}",
    f"hooks/{_NAME}",
    f"../config/plugins/agent-reflex/{_NAME}",
)
_FIELDS = ("provider", "baseurl", "model", "apikey", "fallbackmodel", "debuglog")
# Option -> our switch, and the value that turns it off.
_SWITCHES = {
    "tools": ("reflexes.tool_exposure", "all"),
    "toolexposure": ("reflexes.tool_exposure", "all"),
    "loopdetection": ("reflexes.loops", "off"),
}
_RETIRED = ("protocol", "primarybackend", "$schema")


class Copy(NamedTuple):
    path: Path
    wanted: Wanted
    switches: dict[str, bool]
    ignored: list[str]


def find() -> tuple[Copy, list[str]]:
    """The newest copy that can be used, and a note on each one that differs or cannot."""
    copies, notes = [], []
    for path in sorted(set(_files()), key=lambda path: (-path.stat().st_mtime, path)):
        try:
            copies.append(read(path))
        except ClassifierError as error:
            notes.append(str(error))
    if not copies:
        none = (
            "No agent-reflex options were found. Name the file: `handrail classifier import FILE`."
        )
        raise ClassifierError(" ".join(notes) or none)
    differing = [copy.path for copy in copies if copy.wanted != copies[0].wanted]
    notes += [f"{paths.shorten(path)} is older and differs; it was not used." for path in differing]
    return copies[0], notes


def read(path: Path) -> Copy:
    given = _options(path)
    options = {name.lower(): value for name, value in given.items() if value is not None}
    for name in _FIELDS:
        if not isinstance(options.get(name, ""), str):
            raise ClassifierError(f"{paths.shorten(path)}: {name} must be text. Put it in quotes.")
    if not options.get("model"):
        raise ClassifierError(f"{paths.shorten(path)} names no agent-reflex model. Add one there.")
    provider, base_url, model, key, fallback, log = (options.get(name, "") for name in _FIELDS)
    switches = {
        switch: str(options[name]).lower() not in (off, "false")
        for name, (switch, off) in _SWITCHES.items()
        if name in options
    }
    ignored = [name for name in given if name.lower() not in (*_FIELDS, *_RETIRED, *_SWITCHES)]
    wanted = Wanted(provider or "custom", base_url, model, key, fallback, log or None)
    return Copy(path, wanted, switches, ignored)


def _files() -> Iterator[Path]:
    home = Path.home()
    for agent in agents.having("logs"):
        folder = agent.folder(home, os.environ)
        own = (Path(os.path.normpath(folder / place)) for place in _PLACES)
        yield from filter(Path.is_file, own)
        for parent in (folder, home / f".{agent.name}"):
            for path in (parent / f"{agent.name}.json", parent / f"{agent.name}.jsonc"):
                if path.is_file() and b"reflex" in _content(path):
                    yield path


def _content(path: Path) -> bytes:
    with path.open("rb") as opened:
        return opened.read(LARGEST_FILE + 1)


def _options(path: Path) -> dict[str, Any]:
    """The whole file, or the plugin's entry where it is an agent's own configuration."""
    content, shown = _content(path), paths.shorten(path)
    if len(content) > LARGEST_FILE:
        raise ClassifierError(f"{shown} is over 1 MB. Name agent-reflex's options file.")
    try:
        document = json_text.load(content.decode("utf-8-sig"))
    except Unparsable as error:
        raise ClassifierError(f"{shown}, {error}. Correct it.") from error
    except (ValueError, RecursionError) as error:
        raise ClassifierError(f"{shown} is not plain JSON in UTF-8. Save it as that.") from error
    if not isinstance(document, dict):
        return {}
    entries = document.get("plugins", document.get("plugin"))
    if entries is None and path.stem not in (agent.name for agent in agents.having("logs")):
        return document
    for entry in entries if isinstance(entries, list) else ():
        match entry:
            case {"package": str(name), "options": dict(options)} | [str(name), dict(options)]:
                if "agent-reflex" in name or name.rstrip("/").endswith("plugins/reflex"):
                    return options
    return {}

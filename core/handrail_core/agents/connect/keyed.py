"""Handrail's part in a JSON file of the user's, as one value under its own name."""

from functools import partial
from pathlib import Path

from handrail_core.agents.connect import installed, json_text
from handrail_core.contracts.connector import Entry

_KEY = "handrail"
_SERVERS = ("mcpServers",)


def put(keys: tuple[str, ...], wanted: object, text: str) -> str:
    present = json_text.get(text, keys, dict)
    if _KEY not in present:
        return json_text.append(text, keys, wanted, _KEY)
    return text if present[_KEY] == wanted else json_text.replace(text, (*keys, _KEY), wanted)


def remove(keys: tuple[str, ...], text: str) -> str:
    is_there = _KEY in text and _KEY in json_text.get(text, keys, dict)
    return json_text.remove(text, (*keys, _KEY)) if is_there else text


def mcp_entry(agent: str, file: Path, **options: object) -> Entry:
    """It is there only while the server has a tool to offer."""
    offer = partial(put, _SERVERS, installed.mcp_server(agent) | options)
    take_out = partial(remove, _SERVERS)
    withdraw = take_out if file.exists() else None
    prune = partial(json_text.prune, *_SERVERS)
    return Entry(file, offer if installed.offers_mcp() else withdraw, take_out, prune)

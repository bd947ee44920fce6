"""Codex skips a hook, without a word, until the user trusts it. Handrail never grants that."""

import hashlib
import json
import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from handrail_core.agents.calls import last_call
from handrail_core.agents.codex import AGENT, hooks_file
from handrail_core.agents.connect.changes import content
from handrail_core.base import paths
from handrail_core.contracts.connector import Unparsable

# One record, as Codex writes it. The key is `<hooks.json>:<event>:<entry>:<hook>`.
_RECORD = re.compile(
    r"""(?P<gap>^\r?\n)?^\[hooks\.state\.(?P<key>(["']).*:(?P<place>\d+:\d+)\3)\][^\n]*\n?"""
    r"(?:(?:trusted_\w+|enabled) *=[^\n]*\n?)*",
    re.MULTILINE,
)
_EMPTY_TABLE = re.compile(r"(^\r?\n)?^\[hooks\.state\]\r?\n(?=\s*(\[|\Z))", re.MULTILINE)


def obstacle(folder: Path) -> str | None:
    file = folder / "config.toml"
    try:
        config = tomllib.loads(content(file))
        trusted = _all_trusted(folder, config, live=False)
    except (tomllib.TOMLDecodeError, AttributeError) as error:
        return f"Codex cannot read {paths.shorten(file)}: {error}. Fix that file."
    if not trusted:
        return (
            "Codex skips hooks until you trust them, so nothing is guarded yet. Start `codex` and "
            "trust Handrail's hooks under “Hooks need review”, or type /hooks there."
        )
    return None


def cautions(folder: Path) -> list[str]:
    """An upgrade can add a hook to those that the user has trusted."""
    with suppress(OSError, tomllib.TOMLDecodeError, AttributeError):  # `obstacle` tells of these
        config = tomllib.loads(content(folder / "config.toml"))
        if _all_trusted(folder, config, live=False) and not _all_trusted(folder, config, live=True):
            return [
                "Handrail cannot see when Codex waits for your permission. Type /hooks in Codex, "
                "and trust Handrail's new hook."
            ]
    return []


def forget(folder: Path, config: str) -> str:
    """Drop the trust in our entries. The user's later ones move up, and their trust with them."""
    places = _entries(folder)

    def moved(record: re.Match[str]) -> str:
        file, event, *numbers = tomllib.loads(f"key = {record['key']}")["key"].rsplit(":", 3)
        entry, hook = map(int, numbers)
        ours = [place for place in places if _label(place.event) == event and _same(file, folder)]
        if any((place.entry, place.hook) == (entry, hook) for place in ours):
            return ""
        hook -= sum(place.entry == entry and place.hook < hook for place in ours)
        entry -= sum(place.entry < entry and place.is_alone() for place in ours)
        before, after = config[record.start() : record.start("place")], record.end("place")
        return f"{before}{entry}:{hook}{config[after : record.end()]}"

    try:
        shorter = _RECORD.sub(moved, config)
        if shorter != config and not _RECORD.search(shorter):
            shorter = _EMPTY_TABLE.sub("", shorter)
        tomllib.loads(shorter)
    except ValueError:
        return config  # a stale record does no harm, and a broken config would
    return shorter


def _all_trusted(folder: Path, config: dict[str, Any], live: bool) -> bool:
    """The hooks that guard, and with `live` the others too."""
    state = config.get("hooks", {}).get("state", {})
    records = {
        tuple(place): record
        for key, record in state.items()
        for file, *place in [key.rsplit(":", 3)]
        if _same(file, folder)
    }
    called = (last_call.read(AGENT.name) or 0) > (folder / "hooks.json").stat().st_mtime * 1000
    agreeing = []
    for event, entry, hook, row in _entries(folder):
        if event in hooks_file.LIVE_EVENTS and not live:
            continue
        record = records.get((_label(event), str(entry), str(hook)), {})
        if record.get("enabled") is False or "trusted_hash" not in record:
            return False
        agreeing.append(record["trusted_hash"] == _hash(event, row, hook))
    # If a later Codex computes its hashes another way, none agrees. Then a call is proof of trust.
    return all(agreeing) or (called and not any(agreeing))


def _entries(folder: Path) -> list[hooks_file.Place]:
    try:
        return hooks_file.ours(content(folder / "hooks.json"))
    except Unparsable:
        return []


def _hash(event: str, row: Any, hook: int) -> str:
    hooks = [{"async": False} | row["hooks"][hook]]
    identity = row | {"event_name": _label(event), "hooks": hooks}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"


def _label(event: str) -> str:
    return re.sub(r"\B([A-Z])", r"_\1", event).lower()


def _same(file: str, folder: Path) -> bool:
    return Path(file).resolve() == (folder / "hooks.json").resolve()

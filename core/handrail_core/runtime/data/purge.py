"""Deleting all of Handrail's own files and keys. Its folder may hold other things, which stay."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from handrail_core import agents
from handrail_core.base import paths
from handrail_core.base.errors import HandrailError
from handrail_core.base.wording import few
from handrail_core.runtime.data import trails
from handrail_core.settings import file, keys, known_secrets
from handrail_core.steering import record

_LOCKS = "app|backup|import|migrate|secrets|settings|forgotten|rules|undo"
_DATABASE = r"handrail\.(backup-v\d+\.)?sqlite(-wal|-shm|-journal)?"
_HEX = "[0-9a-f]+"


def _own_names() -> dict[str, str]:
    """Each folder, as a glob, with the names of the files that Handrail writes there."""
    agent = "|".join(one.name for one in agents.having("connect"))
    return {
        ".": rf"{_DATABASE}|(backup|restore)\.draft|settings\.toml|welcomed"
        r"|(secrets|secrets-files|forgotten)\.json",
        "cache": r"settings\.json",
        "cache/skills": "[0-9a-f]{64}",
        "connect": rf"({agent})\.folder|made-folders\.json",
        "failures": rf"({agent})(\.[\w-]*)?",
        "guard": "paused-at|pruned",
        "guard/blobs": rf"{_HEX}(\.draft)?",
        "guard/grants": _HEX,
        "guard/own": "",
        "guard/own/*": f"(pending-)?{_HEX}",
        "guard/passes": rf"\d+-{_HEX}\.json",
        "guard/snapshots": rf"\d+-{_HEX}\.json|{_HEX}\.draft",
        "guard/stops": rf"\d+-{_HEX}\.json",
        "keys": "|".join(map(re.escape, file.names())),
        "last-call": agent,
        "logs": r"handrail\.log(\.\d)?|window\.log",
        "models": "",
        "models/minilm": r"tokenizer\.json|model_quantized\.onnx",
        "reflexes": rf"({'|'.join(record.TITLES)})(\.old)?\.jsonl",
        "run": rf"({_LOCKS})\.lock|app\.json|hook\.(sock|tcp)|stalled",
        "savings": rf"{_HEX}\.json",
        "savings/lent": r"[\w%.-]+",
        "savings/refused": _HEX,
        "set-aside-*": _DATABASE,
    }


def purge() -> list[str]:
    """Call it with the app stopped. Returns a sentence about each thing that stays."""
    home = paths.home()
    notes = [f"The classifier's debug log {path} stays." for path in trails.debug_logs()]
    for one in (home / "demo", home):
        notes += _forget_keys(one)
        _empty(one)
    if home.is_dir() and (others := sorted(path.name for path in home.iterdir())):
        notes.append(f"{home} stays, since it holds what is not Handrail's: {few(others, 5)}.")
    return list(dict.fromkeys(notes))


def _forget_keys(home: Path) -> Iterator[str]:
    for setting in file.names() if home.is_dir() else ():
        if setting.endswith(".api_key") and not keys.forget(setting, home):
            yield "The keyring is locked. Unlock it, and delete any entry named Handrail."


def _empty(home: Path) -> None:
    places = [(at, names) for glob, names in _own_names().items() for at in _folders(home, glob)]
    for folder, names in sorted(places, reverse=True):  # the innermost first
        for path in folder.iterdir():
            name = re.sub(r"^\.(.+)\.[0-9a-f]{8}\.tmp$", r"\1", path.name)  # a write cut short
            if re.fullmatch(names, name) and not path.is_dir() and not _is_namesake(path):
                path.unlink(missing_ok=True)
        if folder != Path.home():
            with suppress(OSError):  # it holds something else
                folder.rmdir()


def _folders(home: Path, glob: str) -> list[Path]:
    return [folder for folder in ([home] if glob == "." else home.glob(glob)) if folder.is_dir()]


def _is_namesake(path: Path) -> bool:
    """Another program's file, under one of the common names that Handrail also uses."""
    if path.name == "secrets.json":
        try:
            known_secrets.stored(path)
        except HandrailError:
            return True
    if path.name == "settings.toml":
        with suppress(OSError, ValueError):
            sections = {name.lower() for name in tomllib.loads(path.read_text("utf-8-sig"))}
            return bool(sections) and sections.isdisjoint(n.split(".")[0] for n in file.names())
    return False

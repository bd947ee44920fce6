"""Finding the settings with which an agent skips Handrail, although it is connected."""

import re
import tomllib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import yaml

from handrail_core.agents.connect import json_text
from handrail_core.agents.connect.changes import content
from handrail_core.base import paths
from handrail_core.contracts.connector import Unparsable

_FORMATS: dict[str, Callable[[str], Any]] = {
    ".yml": yaml.safe_load,
    ".yaml": yaml.safe_load,
    ".toml": tomllib.loads,
}


def read(file: Path) -> Any:
    """Nothing, if it cannot be parsed: the agent says so itself, and takes no setting from it."""
    try:
        return _FORMATS.get(file.suffix, json_text.load)(content(file))
    except (Unparsable, yaml.YAMLError, ValueError, RecursionError):
        return None


def deciding(files: Iterable[Path], *keys: str) -> tuple[Any, Path | None]:
    """The value at these keys in the first of the files that has one, and that file."""
    for file in files:
        value = read(file)
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        if value is not None:
            return value, file
    return None, None


def listed(file: Path, *keys: str) -> list[str]:
    values, _ = deciding([file], *keys)
    return [one for one in values if isinstance(one, str)] if isinstance(values, list) else []


def off_by(setting: str, file: Path, fix: str = "Remove that setting.") -> str:
    return f"Handrail is switched off by {setting} in {paths.shorten(file)}. {fix}"


def off_if(files: Iterable[Path], value: bool, *keys: str) -> str | None:
    found, file = deciding(files, *keys)
    return off_by(f"`{'.'.join(keys)}`", file) if file and found is value else None


def all_hooks_off(files: Iterable[Path]) -> str | None:
    return off_if(files, True, "disableAllHooks")


def extension_disabled(program: str, folder: Path, project: Path | None) -> str | None:
    """Gemini CLI's rules by folder, which its forks share. The last one that fits decides."""
    file = folder / "extensions" / "extension-enablement.json"
    place = f"/{(project or Path.home()).resolve().as_posix().strip('/')}/"
    fitting = [rule for rule in listed(file, "handrail", "overrides") if _fits(rule, place)]
    if not (fitting and fitting[-1].startswith("!")):
        return None
    scope = f" --scope workspace` in {paths.shorten(project)}" if project else "`"
    return off_by(f"`{fitting[-1]}`", file, f"Run `{program} extensions enable handrail{scope}.")


def _fits(rule: str, place: str) -> bool:
    return bool(re.fullmatch(".*".join(map(re.escape, rule.removeprefix("!").split("*"))), place))

"""The plugins that are installed and switched on for a project, and where their skills are."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct, field

from handrail_core.base import jsonc

T = TypeVar("T")


class _Install(Struct, rename="camel"):
    install_path: str
    project_path: str = ""


class _Installed(Struct):
    plugins: dict[str, list[_Install] | _Install] = {}  # a list since the file's version 2


class _Settings(Struct):
    enabled: dict[str, object] = field(name="enabledPlugins", default={})


class _Manifest(Struct):
    skills: list[str] | str = []  # folders besides `skills`


def skill_folders(own: Path, project: Sequence[Path]) -> dict[str, list[Path]]:
    """By the prefix of their skills' names. `project` is the working folder and those above it."""
    enabled = _read(own / "settings.json", _Settings).enabled
    for folder in reversed(project):
        for name in ("settings.json", "settings.local.json"):
            enabled |= _read(folder / ".claude" / name, _Settings).enabled
    found = {}
    for key, listed in _read(own / "plugins/installed_plugins.json", _Installed).plugins.items():
        installs = listed if isinstance(listed, list) else [listed]
        if installs and enabled.get(key):
            here = (one for one in installs if Path(one.project_path) in project)
            root = Path(next(here, installs[0]).install_path)
            more = _read(root / ".claude-plugin/plugin.json", _Manifest).skills
            names = ["skills", *([more] if isinstance(more, str) else more)]
            found[f"{key.partition('@')[0]}:"] = [root / name for name in names]
    return found


def _read(path: Path, kind: type[T]) -> T:
    """Claude Code loads nothing from a file that is missing or broken, so neither do we."""
    try:
        return msgspec.json.decode(jsonc.strict(path.read_text("utf-8-sig")), type=kind)
    except (OSError, ValueError, msgspec.MsgspecError):
        return kind()

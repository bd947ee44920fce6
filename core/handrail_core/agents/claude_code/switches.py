"""The settings with which Claude Code skips Handrail's plugin or its hooks."""

import sys
from collections.abc import Callable
from pathlib import Path

from handrail_core.agents.connect import switches

_SYSTEM = Path(
    {
        "darwin": "/Library/Application Support/ClaudeCode",
        "win32": r"C:\Program Files\ClaudeCode",
    }.get(sys.platform, "/etc/claude-code")
)
_DROP_IN = {"source": "skills-dir"}


def obstacle(folder: Path, project: Path | None) -> str | None:
    added = sorted(_SYSTEM.glob("managed-settings.d/*.json"), reverse=True)
    managed = [folder / "remote-settings.json", *added, _SYSTEM / "managed-settings.json"]
    names = ("settings.local.json", "settings.json")
    local = [project / ".claude" / name for name in names] if project else []
    files = [*managed, *local, folder / "settings.json"]
    return (
        _by_policy(managed)
        or switches.all_hooks_off(files)
        or switches.off_if(files, False, "enabledPlugins", "handrail@skills-dir")
        or _by_variable(files)
    )


def _by_policy(files: list[Path]) -> str | None:
    rules: dict[str, Callable[[object], bool]] = {
        "allowManagedHooksOnly": lambda value: value is True,
        "strictKnownMarketplaces": lambda value: isinstance(value, list) and _DROP_IN not in value,
        "blockedMarketplaces": lambda value: isinstance(value, list) and _DROP_IN in value,
    }
    for key, shuts_out in rules.items():
        value, file = switches.deciding(files, key)
        if file and shuts_out(value):
            return switches.off_by(f"`{key}`", file, "Ask your administrator to allow it.")
    return None


def _by_variable(files: list[Path]) -> str | None:
    for name in ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"):
        value, file = switches.deciding(files, "env", name)
        if file and str(value).lower() in ("1", "true", "yes", "on"):
            return switches.off_by(f"`{name}`", file)
    return None

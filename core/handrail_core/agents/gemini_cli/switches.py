"""The settings with which Gemini CLI skips Handrail's extension or its hooks."""

import os
import sys
from pathlib import Path

from handrail_core.agents.connect import switches

_SYSTEM = {
    "darwin": "/Library/Application Support/GeminiCli",
    "win32": r"C:\ProgramData\gemini-cli",
}.get(sys.platform, "/etc/gemini-cli")


def obstacle(folder: Path, project: Path | None) -> str | None:
    system = Path(os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or f"{_SYSTEM}/settings.json")
    local = [project / ".gemini" / "settings.json"] if project else []
    files = [system, *local, folder / "settings.json"]
    for file in files:  # these lists are joined
        if "handrail" in switches.listed(file, "hooksConfig", "disabled"):
            return switches.off_by("`handrail` under `hooksConfig.disabled`", file)
    allowed, source = switches.deciding(files, "security", "allowedExtensions")
    if allowed and source:  # they match where an extension came from, and ours was dropped in
        return switches.off_by("`security.allowedExtensions`", source)
    all_off = switches.off_if(files, False, "hooksConfig", "enabled")
    return all_off or switches.extension_disabled("gemini", folder, project)

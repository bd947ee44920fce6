"""Connects as one file in the hooks folder, which starts a launcher."""

import sys
from pathlib import Path

from handrail_core.agents.calls.command_hooks import may_write
from handrail_core.agents.connect import installed, keyed, launcher, switches
from handrail_core.agents.connect.changes import SIGNATURE
from handrail_core.agents.copilot_cli import AGENT
from handrail_core.agents.copilot_cli.wire import warning
from handrail_core.base import paths
from handrail_core.contracts.connector import Capabilities, Connector

_EVENTS = (
    "sessionStart",
    "userPromptSubmitted",
    "preToolUse",
    "postToolUse",
    "postToolUseFailure",
    "preCompact",
    "agentStop",
    "notification",
    "sessionEnd",
)


def _files(folder: Path) -> dict[Path, str]:
    script, file = launcher.path(folder / "handrail"), folder / "hooks" / "handrail.json"
    hooks = {event: [_hook(script, event)] for event in _EVENTS}
    return {
        script: launcher.guard_script(AGENT.name, file, "preToolUse", warning),
        file: installed.as_json({"description": SIGNATURE, "version": 1, "hooks": hooks}),
    }


def _hook(script: Path, event: str) -> dict[str, object]:
    shell = "powershell" if sys.platform == "win32" else "bash"
    matcher = {"matcher": may_write(AGENT.tools, or_ask=True)} if event == "preToolUse" else {}
    line = launcher.silent_call(script, event)
    return {"type": "command", **matcher, shell: line, "timeoutSec": installed.TIMEOUT_SECONDS}


def _obstacle(folder: Path, project: Path | None) -> str | None:
    places = (project / ".github" / "copilot", project / ".claude") if project else ()
    local = [place / name for place in places for name in ("settings.local.json", "settings.json")]
    return switches.all_hooks_off(local)


def _cautions(folder: Path) -> list[str]:
    """Its help says that this works for the user's settings too. In 1.0.102 it does not."""
    files = (folder / "settings.json", folder / "config.json")
    is_set, file = switches.deciding(files, "disableAllHooks")
    if not (is_set and file):
        return []
    cause = f"`disableAllHooks` in {paths.shorten(file)} may switch Handrail off in some versions"
    return [f"{cause}. Remove that setting."]


CONNECTOR = Connector(
    Capabilities(
        shim=False,
        asks="When interactive",
        sees_failures=True,
        sees_compaction=True,
        commands=False,
        tested_with="1.0.102",
        own_tools="MCP",
        compaction="Restores after it",
    ),
    _files,
    lambda folder: [keyed.mcp_entry(AGENT.name, folder / "mcp-config.json", tools=["*"])],
    obstacle=_obstacle,
    cautions=_cautions,
)

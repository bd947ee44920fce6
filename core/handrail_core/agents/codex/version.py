"""Old versions of Codex leave a command's `workdir` out of the hook (openai/codex#32360)."""

import contextlib
import re
from pathlib import Path

from handrail_core.agents.codex import AGENT
from handrail_core.agents.connect.version import on_path

_FIRST_SOUND = (0, 166)
_VERSION = r"(\d+)\.(\d+)\.\d+"


def installed(folder: Path) -> str:
    """The tray may lack the shell's PATH, and an editor brings a Codex of its own."""
    return on_path(AGENT.name) or _last_used(folder)


def cautions(folder: Path) -> list[str]:
    found = folder.is_dir() and re.search(_VERSION, installed(folder))
    if not found or (int(found[1]), int(found[2])) >= _FIRST_SOUND:
        return []
    return [
        f"Version {found[0]} does not tell Handrail which folder a command runs in, so one that "
        "runs outside the session's folder is judged against the wrong files. "
        "Upgrade Codex to {}.{} or newer.".format(*_FIRST_SOUND)
    ]


def _last_used(folder: Path) -> str:
    with contextlib.suppress(OSError):
        for day in sorted(folder.glob("sessions/*/*/*"), reverse=True):
            for log in sorted(day.glob("rollout-*.jsonl"), reverse=True):
                with log.open("rb") as file:
                    if found := re.search(rb'"cli_version": *"([^"]*)', file.readline(1 << 20)):
                        return found[1].decode(errors="replace")
    return ""

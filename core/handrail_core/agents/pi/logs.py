"""Pi's session files."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from handrail_core.agents.pi import AGENT, shared_folder
from handrail_core.agents.pi.session_log import SESSION
from handrail_core.history.found import Found
from handrail_core.history.reader import Bookmark

SUFFIXES = (".jsonl",)


def roots(home: Path, env: Mapping[str, str]) -> list[Path]:
    folder = AGENT.folder(home, env)
    return [folder / "sessions", *shared_folder.session_folders(env), *_configured(folder, home)]


def read(path: Path, bookmark: Bookmark) -> Iterator[Found]:
    repeats_a_session = "subagent-artifacts" in path.parts  # left by the pi-subagents extension
    foreign = shared_folder.is_shared(path) and shared_folder.written_by_oh_my_pi(path)
    return iter([]) if repeats_a_session or foreign else SESSION.read(path, bookmark)


def _configured(folder: Path, home: Path) -> list[Path]:
    """A relative `sessionDir` lies inside each project, where it cannot be found."""
    with suppress(OSError, ValueError):
        match json.loads((folder / "settings.json").read_bytes()):
            case {"sessionDir": str(setting)} if setting.startswith(("~/", "~\\")):
                return [home / setting[2:]]
            case {"sessionDir": str(setting)} if Path(setting).is_absolute():
                return [Path(setting)]
    return []

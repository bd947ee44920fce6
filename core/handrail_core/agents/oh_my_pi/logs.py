"""oh-my-pi's session files, its archive of them, and omp-reflect's sidecars."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from handrail_core.agents.oh_my_pi import AGENT, base_folder, sidecar
from handrail_core.agents.pi import shared_folder
from handrail_core.agents.pi.session_log import SESSION
from handrail_core.history.found import Found
from handrail_core.history.reader import Bookmark

SUFFIXES = (".jsonl", ".jsonl.gz")


def roots(home: Path, env: Mapping[str, str]) -> list[Path]:
    data = Path(env.get("XDG_DATA_HOME") or home / ".local" / "share", "omp")
    profiles = [*base_folder(home, env).glob("profiles/*/agent"), *data.glob("profiles/*")]
    return [
        folder / sessions
        for folder in (AGENT.folder(home, env), data, *profiles)
        for sessions in ("sessions", "archive/sessions")
    ] + shared_folder.session_folders(env)


def read(path: Path, bookmark: Bookmark) -> Iterator[Found]:
    if shared_folder.is_shared(path) and not shared_folder.written_by_oh_my_pi(path):
        return iter([])
    if path.name.startswith(sidecar.NAME):
        return sidecar.read(path, bookmark)
    return SESSION.read(path, bookmark)

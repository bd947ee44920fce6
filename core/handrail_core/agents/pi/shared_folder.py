"""Pi and oh-my-pi obey the same two folder variables, so one folder may hold sessions of both."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

_HEAD = 4096
_OH_MY_PI = re.compile(
    rb'"type": ?"(?:title|session_init)"|"attribution":|"type": ?"model_change"[^\n]*"model":'
)


def session_folders(env: Mapping[str, str]) -> list[Path]:
    folder = env.get("PI_CODING_AGENT_SESSION_DIR")
    return [Path(folder).expanduser()] if folder else []


def is_shared(path: Path) -> bool:
    folders = (os.environ.get(f"PI_CODING_AGENT_{name}") for name in ("DIR", "SESSION_DIR"))
    return any(
        path.resolve().is_relative_to(Path(folder).expanduser().resolve())
        for folder in folders
        if folder
    )


def written_by_oh_my_pi(path: Path) -> bool:
    if path.name.startswith("__") or path.suffix == ".gz":
        return True
    with open(path, "rb") as file:
        return bool(_OH_MY_PI.search(file.read(_HEAD)))

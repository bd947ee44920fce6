"""When each reflex fired: a file of JSON lines each, scrubbed, and cut back as it grows."""

import contextlib
import json
import threading
from pathlib import Path
from typing import NamedTuple

from handrail_core import privacy
from handrail_core.base import clock, paths
from handrail_core.base.files import owner_only
from handrail_core.contracts.events import Origin
from handrail_core.privacy.scrub import excerpt, scrub_folder
from handrail_core.sessions import visited

LARGEST_FILE = 128 << 10  # a reflex has two at most
LONGEST_DETAIL = 300

# Each reflex by its switch, with its name for people.
TITLES = {
    "edit_check": "Edit checks",
    "loops": "Stuck loops",
    "skills": "Skill suggestions",
    "compaction_guidance": "Compaction guidance",
    "complexity": "Task complexity",
    "confidence": "Confidence tool",
    "second_opinion": "Second opinion",
    "effort": "Dynamic effort",
    "fold_history": "History folding",
    "tool_exposure": "Tool exposure",
    "dispatch": "Tool dispatch",
}

_lock = threading.Lock()


class Firing(NamedTuple):
    at: int
    reflex: str
    agent: str
    cwd: str
    detail: str


def add(reflex: str, origin: Origin, detail: str) -> None:
    if visited.in_forgotten(origin):
        return
    shown = excerpt(detail, LONGEST_DETAIL)
    if privacy.is_excluded(visited.project(origin)):
        shown = "In an excluded project."
    firing = Firing(clock.now(), reflex, origin.agent, scrub_folder(origin.cwd), shown)
    with _lock, contextlib.suppress(OSError):  # a full disk must not cost the note
        older, newer = _files(paths.folder("reflexes"), reflex)
        with open(newer, "a", opener=owner_only) as file:
            print(json.dumps(firing._asdict()), file=file)
        if newer.stat().st_size > LARGEST_FILE:
            newer.replace(older)


def recent(reflex: str) -> list[Firing]:
    """Newest first."""
    found = []
    for path in _files(paths.home() / "reflexes", reflex):
        with contextlib.suppress(OSError):
            for line in path.read_bytes().splitlines():
                with contextlib.suppress(ValueError, TypeError):  # cut short by a crash
                    found.append(Firing(**json.loads(line)))
    return found[::-1]


def _files(folder: Path, reflex: str) -> tuple[Path, Path]:
    return folder / f"{reflex}.old.jsonl", folder / f"{reflex}.jsonl"

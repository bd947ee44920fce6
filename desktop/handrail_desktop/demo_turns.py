"""The demo's made-up project and its turns. They are real files, so a rewind there works."""

import os
import shutil
import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Any

from handrail_core.base import clock, paths, places
from handrail_core.base.clock import MINUTE, Deadline
from handrail_core.rewind.project import Project
from handrail_core.rewind.recorder import new_id
from handrail_core.snapshots import checkpoints
from handrail_core.snapshots.checkpoints import Book, Step, Turn

_SECONDS = 60


def write_sample_turns() -> None:
    """Replaces Rewind's book in the current home, which must be the demo's own."""
    assert paths.home().name == "demo"
    for old in paths.home().glob(f"{checkpoints.file().name}*"):
        old.unlink()
    shutil.rmtree(paths.folder("sample-shop"))
    root = places.real(str(paths.folder("sample-shop")))
    text = files("handrail_assets").joinpath("sample_turns.toml").read_text("utf-8")
    sample = tomllib.loads(text)
    for name, content in sample["files"].items():
        _edit(Path(root, name), "", content)
    with checkpoints.opened() as book:
        Project(root).checkpoint(book, os.environ, Deadline(_SECONDS))
        for script in sample["turns"]:
            at = clock.now() - script["minutes_ago"] * MINUTE
            book.put_turn(turn := Turn(new_id(), root, script["agent"], "", at, script["prompt"]))
            for number, step in enumerate(script["steps"]):
                _play(book, turn, step, at + number * MINUTE)


def _play(book: Book, turn: Turn, script: Any, at: int) -> None:
    names = [f"{turn.root}/{name}" for name, _, _ in script["edits"]]
    summary = script.get("command", names[0])  # only ever shown
    step = Step(new_id(), turn.id, turn.root, turn.agent, "", at, script["tool"], summary, names)
    book.put_step(step)
    for name, old, new in script["edits"]:
        _edit(Path(turn.root, name), old, new)
    Project(turn.root).checkpoint(book, os.environ, Deadline(_SECONDS))
    book.close_step(step.id)
    book.db.execute("UPDATE change SET at = ? WHERE step = ?", [at, step.id])


def _edit(path: Path, old: str, new: str) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(path.read_text("utf-8").replace(old, new) if old else new, "utf-8")

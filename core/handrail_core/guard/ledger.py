"""Which files' unsaved content one agent session alone has made.

Before a tool runs, the files that it may write are noted if they hold nobody else's unsaved work.
After it, their content is stamped. A file is the session's own while it still has that stamp.
"""

import contextlib
import json
import os
import time
from _blake2 import blake2b  # the same as hashlib's, which also loads OpenSSL
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from handrail_core.base import paths
from handrail_core.base.clock import Deadline
from handrail_core.contracts.events import AfterTool, BeforeTool, Edit
from handrail_core.guard.limits import TimeLimit, Unreadable

if TYPE_CHECKING:
    from handrail_core.guard.judge import Judgement
    from handrail_core.guard.model.losses import LostFile

FEW_FILES = 10
MOST_PER_CALL = 100
MOST_PER_SESSION = 2000
MOST_SESSIONS = 200
_KEPT_SECONDS = 7 * 86400
_LARGEST_HASHED = 4 << 20
_LOOKUP_SECONDS = 0.3
_FOLDER = "folder"


class Ledger:
    def __init__(self, event: BeforeTool | AfterTool) -> None:
        self._event = event

    @cached_property
    def _folder(self) -> Path:
        return paths.home() / "guard" / "own" / digest(self._event.origin.conversation)

    @property
    def _pending(self) -> Path:
        return self._folder / f"pending-{digest(self._event.call.actions)}"

    def owns(self, files: Sequence["LostFile"], command: str) -> bool:
        """Whether the command names a few files, or folders that the session made, all its own."""
        files = [file for file in files if not file.spared]
        return 0 < len(files) <= FEW_FILES and all(
            (file.effect.scripted and file.effect.how == "overwrite")
            or (
                file.effect.how != "guess"
                and os.path.basename(file.effect.path) in command.replace("\\ ", " ")
                and self._is_own(file.effect.path)
                and self._is_own(file.path)
            )
            for file in files
        )

    def expect(self, judged: Sequence["Judgement"], deadline: Deadline) -> None:
        written = [pair for found in judged for pair in found.written.items()][:MOST_PER_CALL]
        mentioned = [path for found in judged for path in found.mentioned][:MOST_PER_CALL]
        if not self._event.origin.session or not (written or mentioned):
            return
        needs = {path: {path, *sources} for path, sources in written if "\0" not in path}
        others = {path for group in needs.values() for path in group if not self._is_free(path)}
        lost = others & {file.path for found in judged for file in found.files}  # git has said so
        with contextlib.suppress(Unreadable):
            limit = TimeLimit(min(deadline.left(), _LOOKUP_SECONDS))
            others = lost | self._unsaved(others - lost, limit)
        free = {
            path for path in mentioned if "\0" not in path and self._is_free(path)
        } - needs.keys()
        free |= {path for path, group in needs.items() if not group & others}
        if free:
            self._write(self._pending, json.dumps(sorted(free)))
        else:
            self._pending.unlink(missing_ok=True)

    def settle(self, failed: bool) -> None:
        try:
            expected = json.loads(self._pending.read_bytes())
        except ValueError:
            expected = []
        self._pending.unlink()
        if failed and any(isinstance(action, Edit) for action in self._event.call.actions):
            return
        for path in expected:
            if stamp := _stamp(path):
                self._write(self._folder / digest(path), stamp)
        _trim(self._folder.iterdir(), MOST_PER_SESSION)

    def _is_free(self, path: str) -> bool:
        return (os.path.isabs(path) and not os.path.lexists(path)) or self._is_own(path)

    def _is_own(self, path: str) -> bool:
        try:
            return (self._folder / digest(path)).read_text() == _stamp(path)
        except (OSError, ValueError):
            return False

    def _unsaved(self, candidates: set[str], deadline: TimeLimit) -> set[str]:
        """A folder counts as unsaved without a look, since a look could take long."""
        from handrail_core.guard.model import worth
        from handrail_core.guard.model.world import World

        files = sorted(filter(os.path.isfile, candidates))
        found = worth.unsaved(World(self._event.env, deadline), files)
        return (candidates - set(files)) | {item.path for item in found}

    def _write(self, path: Path, text: str) -> None:
        if not self._folder.is_dir():
            _trim(paths.folder("guard", "own").iterdir(), MOST_SESSIONS - 1, _KEPT_SECONDS)
            self._folder.mkdir(mode=0o700, exist_ok=True)
        path.touch(mode=0o600)
        path.write_text(text)  # a torn stamp matches no file, so the guard then asks


def digest(value: object) -> str:
    return blake2b(ascii(value).encode(), digest_size=16).hexdigest()


def _stamp(path: str) -> str:
    if not os.path.isfile(path):
        return _FOLDER if os.path.isdir(path) else ""
    status = os.stat(path)
    if status.st_size > _LARGEST_HASHED:
        return f"{status.st_size} {status.st_mtime_ns}"
    return blake2b(Path(path).read_bytes(), digest_size=16).hexdigest()


def _trim(entries: Iterable[Path], most: int, seconds: float | None = None) -> None:
    found = list(entries)
    if len(found) <= most and seconds is None:
        return
    import shutil

    dated = sorted(((entry.stat().st_mtime, entry) for entry in found), reverse=True)
    for index, (at, entry) in enumerate(dated):
        if index >= most or (seconds and at < time.time() - seconds):
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()

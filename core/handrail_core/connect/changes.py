"""A change to one of an agent's files: planned and shown first, then made."""

import contextlib
import difflib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from handrail_core import paths
from handrail_core.errors import ConnectError
from handrail_core.files import write_atomically


class Change(NamedTuple):
    path: Path
    before: str | None  # None is no file
    after: str | None

    @classmethod
    def to(cls, path: Path, after: str | None) -> "Change":
        try:
            return cls(path, path.read_bytes().decode(), after)
        except (FileNotFoundError, NotADirectoryError):
            return cls(path, None, after)
        except (OSError, UnicodeDecodeError) as error:
            raise ConnectError(f"{path} cannot be read: {error}. Check that file.") from error

    def diff(self) -> str:
        name = paths.shorten(self.path)
        lines = difflib.unified_diff(
            (self.before or "").splitlines(),
            (self.after or "").splitlines(),
            "(no file)" if self.before is None else name,
            "(no file)" if self.after is None else name,
            lineterm="",
        )
        return "\n".join(lines)


def apply(changes: Iterable[Change]) -> None:
    for change in changes:
        try:
            if change.after is None:
                change.path.unlink(missing_ok=True)
                _remove_made_folders(change.path)
            else:
                _make_folders(change.path)
                write_atomically(change.path, change.after)
        except OSError as error:
            raise ConnectError(
                f"{change.path} cannot be changed: {error.strerror}. Fix that and try again."
            ) from error


def _make_folders(file: Path) -> None:
    """Folders made for our files are noted, so that disconnecting removes those and no others."""
    if missing := [str(folder) for folder in file.parents if not folder.exists()]:
        write_atomically(_note(), json.dumps(sorted({*_made_folders(), *missing})))
        file.parent.mkdir(parents=True)


def _remove_made_folders(file: Path) -> None:
    made = _made_folders()
    with contextlib.suppress(OSError):  # one that now holds someone else's files stays
        for folder in file.parents:
            if str(folder) not in made:
                break
            folder.rmdir()
            made.remove(str(folder))
    write_atomically(_note(), json.dumps(made))


def _made_folders() -> list[str]:
    return list(json.loads(_note().read_bytes())) if _note().exists() else []


def _note() -> Path:
    return paths.folder("connect") / "made-folders.json"

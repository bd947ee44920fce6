"""A change to one of an agent's files: planned and shown first, then made."""

import contextlib
import difflib
import hashlib
import json
import os
import stat
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from handrail_core.base import paths
from handrail_core.base.errors import ConnectError
from handrail_core.base.files import remove_drafts, write_atomically
from handrail_core.privacy.scrub import scrub

LARGEST_FILE = 4 << 20
SIGNATURE = "Written by `handrail connect`, and removed by `handrail disconnect`."
_CHANGED = "another program has just changed it"


class Change(NamedTuple):
    path: Path
    before: str | None  # None is no file
    after: str | None
    kind: Literal["ours", "theirs", "backup"] = "ours"

    def summary(self) -> str:
        verb = "Create" if self.before is None else "Remove" if self.after is None else "Edit"
        return f"{verb} {paths.shorten(self.path)}{' (a backup)' if self.kind == 'backup' else ''}"

    def stamp(self) -> str:
        """Tells whether this is the very change that was shown."""
        return hashlib.sha256(ascii(self).encode()).hexdigest()

    def lacks_signature(self) -> bool:
        """In a folder that we share, the file that is there may be someone else's."""
        signed = SIGNATURE in (self.after or "") and not _inside_ours(self.path.parent)
        return signed and bool(self.before) and SIGNATURE not in (self.before or "")

    def diff(self) -> str:
        """A config may hold keys, so its lines are scrubbed, and a backup's are left out."""
        if self.kind == "backup":
            return ""
        before, after = (self.before or "").splitlines(), (self.after or "").splitlines()
        lines = "\n".join(list(difflib.unified_diff(before, after, lineterm="", n=1))[2:])
        return scrub(lines) if self.kind == "theirs" else lines


def read(path: Path, ours: bool = False) -> str | None:
    """The file's text exactly, or None if there is no file. One of ours may hold anything."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise ConnectError(f"{path} is over 4 MB, too large for a config. Check that file.")
        return path.read_bytes().decode(errors="replace" if ours else "strict")
    except (FileNotFoundError, NotADirectoryError):
        return None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ConnectError(f"{path}, line {line}: not UTF-8 text. Save it as UTF-8.") from error
    except OSError as error:
        raise ConnectError(f"{path} cannot be read: {error.strerror}. Check that file.") from error


def content(path: Path) -> str:
    """For a look at a file that is not to be written: no byte order mark, and empty if absent."""
    return (read(path) or "").removeprefix("\ufeff")


def apply(changes: Iterable[Change]) -> None:
    """Make all of the changes, or, if one fails, none. Another program's edit is never undone."""
    done: list[Change] = []
    for change in changes:
        try:
            with _watching(change):
                _put(change)
            done.append(change)
        except OSError as error:
            for earlier in reversed(done):
                with contextlib.suppress(OSError):
                    _put(earlier._replace(before=earlier.after, after=earlier.before))
            tidy([change.path])
            advice = "Try again" if error.strerror == _CHANGED else "Fix that and try again"
            raise ConnectError(
                f"{change.path} cannot be changed: {error.strerror}. {advice}."
            ) from error


def tidy(files: Iterable[Path]) -> None:
    """Remove what a killed or failed change left around these files."""
    for file in files:
        with contextlib.suppress(OSError):
            remove_drafts(file)
            _remove_made_folders(file)


@contextlib.contextmanager
def _watching(change: Change) -> Iterator[None]:
    """No system replaces a file only if it is unchanged. So the old one is read once more after.

    Windows needs none of this: it refuses to replace a file that a program has open.
    """
    if change.before is None or change.kind != "theirs" or os.name == "nt":
        yield
        return
    with open(change.path, "rb") as old:
        yield
        if (latest := old.read()) != change.before.encode():
            mode = stat.S_IMODE(os.fstat(old.fileno()).st_mode)
            undo = change._replace(before=change.after)
            write_atomically(change.path, latest, mode, partial(_confirm, undo))
            raise OSError(0, _CHANGED)


def _confirm(change: Change) -> None:
    with contextlib.suppress(ConnectError):  # it could be read a moment ago
        if read(change.path, change.kind == "ours") == change.before:
            return
    raise OSError(0, _CHANGED)


def _put(change: Change) -> None:
    path, text, confirm = change.path, change.after, partial(_confirm, change)
    if text is None:
        confirm()
        path.resolve().unlink(missing_ok=True)  # a link of the user's stays
        _remove_made_folders(path)
    elif path.exists():
        if not os.access(path, os.W_OK):  # replacing the file would get round that
            raise OSError(0, "it is read-only")
        mode = stat.S_IMODE(path.stat().st_mode)
        write_atomically(path, text, mode, confirm)
        path.chmod(mode)  # the umask may have taken bits away
    else:
        for link in filter(Path.is_symlink, (path, *path.parents)):
            if not link.exists() and (link != path or not link.resolve().parent.exists()):
                raise OSError(0, f"{link} is a link to {link.readlink()}, which is missing")
        _make_folders(path)
        write_atomically(path, text, last_check=confirm)


def _make_folders(file: Path) -> None:
    """Folders made for our files are noted, so that disconnecting removes those and no others."""
    if missing := [str(folder) for folder in file.parents if not folder.exists()]:
        write_atomically(_note(), json.dumps(sorted({*_made_folders(), *missing})))
        file.parent.mkdir(parents=True, exist_ok=True)


def _remove_made_folders(file: Path) -> None:
    made = set(noted := _made_folders())
    with contextlib.suppress(OSError):  # one that now holds someone else's files stays
        for folder in file.parents:
            if str(folder) not in made and not _inside_ours(folder):
                break
            with contextlib.suppress(FileNotFoundError):
                folder.rmdir()
            made.discard(str(folder))
    if len(made) < len(noted):
        with contextlib.suppress(OSError):  # a full disk must not hold up a disconnect
            write_atomically(_note(), json.dumps(sorted(made)))


def _inside_ours(folder: Path) -> bool:
    """Needs no note, which may have gone with Handrail's own folder."""
    return "handrail" in Path(paths.shorten(folder)).parts[-3:]


def _made_folders() -> list[str]:
    try:
        return list(json.loads(_note().read_bytes()))
    except (OSError, ValueError, TypeError):
        return []


def _note() -> Path:
    return paths.folder("connect") / "made-folders.json"

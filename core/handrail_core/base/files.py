"""Writing a file privately, and so that a crash leaves either the old content or the new."""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

_DRAFT_LETTERS = 60  # of the name: at four bytes each, the draft's still fits in 255


def write_atomically(
    path: Path,
    content: str | bytes,
    mode: int = 0o600,
    last_check: Callable[[], None] = lambda: None,
    synced: bool = True,
) -> None:
    """Replace the file that `path` leads to. A symlinked dotfile stays a link.

    `last_check` runs after the slow part, just before the file is replaced, and may raise.
    """
    target = path.resolve()
    draft = target.with_name(f".{target.name[:_DRAFT_LETTERS]}.{os.urandom(4).hex()}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content.encode() if isinstance(content, str) else content)
            if synced:
                file.flush()
                os.fsync(file.fileno())
        _replace(draft, target, last_check)
    except OSError as error:  # a failed write names no file, and the draft's name means nothing
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def owner_only(name: str, flags: int) -> int:
    """An `opener` for `open`."""
    return os.open(name, flags, 0o600)


def _replace(draft: Path, target: Path, last_check: Callable[[], None]) -> None:
    """Windows refuses while any process has the target open, as a hook or a virus scanner may."""
    for pause in (0.01, 0.05, 0.1, 0.3) if sys.platform == "win32" else ():
        try:
            last_check()
            draft.replace(target)
            return
        except PermissionError:
            time.sleep(pause)
    last_check()
    draft.replace(target)


def remove_drafts(path: Path) -> None:
    """Those that a killed `write_atomically` left."""
    import glob  # a hook has no need of it

    target = path.resolve()
    name = glob.escape(target.name[:_DRAFT_LETTERS])
    for draft in target.parent.glob(f".{name}.{'[0-9a-f]' * 8}.tmp"):
        draft.unlink(missing_ok=True)

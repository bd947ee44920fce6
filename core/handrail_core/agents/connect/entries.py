"""Adding to a file of the user's, with a backup beside it, and taking the addition out again."""

import contextlib
import re
from collections.abc import Callable
from pathlib import Path

from handrail_core.agents.connect.changes import Change, read
from handrail_core.base.errors import ConnectError
from handrail_core.contracts.connector import Entry, Unparsable

BOM = "\ufeff"


def add(entry: Entry) -> list[Change]:
    if entry.add is None:
        return []
    before = read(entry.path)
    edit = Change(entry.path, before, _edit(entry, entry.add, before or ""), "theirs")
    if before in (None, edit.after):
        return [edit]
    backup = _backup(entry)
    theirs = _edit(entry, entry.remove, before or "")  # disconnecting may put this back
    return [Change(backup, read(backup), theirs, "backup"), edit]


def remove(entry: Entry) -> list[Change]:
    original = read(_backup(entry))
    backup = Change(_backup(entry), original, None, "backup")
    try:
        before = read(entry.path)
        after = before and _edit(entry, entry.remove, before)
    except ConnectError:
        if entry.add and _may_hold_ours(entry.path):
            raise
        return [backup]
    if after != before and after == _round_trip(entry, original or ""):
        after = original  # untouched since; this also brings back an empty list, or no file
    elif after and after != before:
        after = _pruned(entry, after, original)
    return [Change(entry.path, before, after, "theirs"), backup]


def _pruned(entry: Entry, text: str, original: str | None) -> str | None:
    theirs = (original or "").removeprefix(BOM)
    with contextlib.suppress(ConnectError):  # an empty container does no harm
        text = _edit(entry, lambda rest: entry.prune(rest, theirs), text)
    return None if original is None and "".join(text.split()) in ("", "{}") else text


def _round_trip(entry: Entry, text: str) -> str | None:
    return _edit(entry, entry.remove, _edit(entry, entry.add, text)) if entry.add else None


def _may_hold_ours(path: Path) -> bool:
    """A broken file that holds nothing of ours need not stop a disconnect."""
    try:
        return b"handrail" in path.read_bytes()
    except OSError:
        return True


def _edit(entry: Entry, edit: Callable[[str], str], text: str) -> str:
    try:
        edited = BOM * text.startswith(BOM) + edit(text.removeprefix(BOM))
    except (Unparsable, RecursionError) as error:
        cause = error if isinstance(error, Unparsable) else "line 1: it is nested too deeply"
        raise ConnectError(
            f"{entry.path}, {cause}. Nothing was changed. Fix that line and try again."
        ) from error
    is_crlf = 0 < text.count("\r\n") == text.count("\n")
    return re.sub(r"\r?\n", "\r\n", edited) if is_crlf else edited


def _backup(entry: Entry) -> Path:
    """Not in Handrail's own folder: a config may hold keys, and Handrail keeps none of those."""
    return entry.path.with_name(f"{entry.path.name}.before-handrail")

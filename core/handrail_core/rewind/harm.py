"""Whether a step has deleted or gutted unsaved work. If so, `handrail undo` can bring it back."""

import re
import stat
from collections import Counter
from collections.abc import Mapping, Sequence

from handrail_core.base import clock, git
from handrail_core.rewind import versions
from handrail_core.rewind.project import facts_of
from handrail_core.rewind.survey import Head, owner
from handrail_core.snapshots import contents, manifests
from handrail_core.snapshots.checkpoints import STAGED, Book, Change, Step, Version
from handrail_core.snapshots.manifests import SavedFile, Snapshot

_MOST_READ = 100
_LARGEST_READ = 1 << 20
_LOST_SHARE = 0.8  # of the words that were unsaved
_GUTTED_SHARE = 0.5  # of all the file's words

Words = Counter[bytes]


def review(book: Book, step: Step) -> list[Change]:
    """Gives undo what the step destroyed, under the step's id. Returns what was not its own."""
    changes, facts = book.changes("step = ?", step.id), facts_of(book, step.root)
    if not (lost := _losses(changes, facts.heads) if changes and facts else []):
        return []
    # The guard may have seen it coming.
    copied = [
        file for one in manifests.since(step.at) for file in one.files if one.occasion != "undo"
    ]
    foreseen = {file.path for file in copied if not file.routine}
    foreseen |= {file.path for file in copied} - {one.path for one in lost if one.is_foreign}
    lost = [one for one in lost if one.path not in foreseen]
    if files := [_saved(one.path, one.before, not one.is_foreign) for one in lost if one.before]:
        snapshot = Snapshot(step.id, clock.now(), files, cwd=step.root, occasion="pass")
        manifests.save(snapshot._replace(overwrites=True))
    # What is in those files now is this session's own.
    rows = book.files(step.root, [one.path for one in lost])
    book.put_files(
        step.root, {path: row._replace(author=step.author) for path, row in rows.items()}
    )
    return [one for one in lost if one.is_foreign]


def _saved(path: str, version: Version, is_routine: bool) -> SavedFile:
    return SavedFile(path, version.blob, stat.S_IMODE(version.mode), routine=is_routine)


def _losses(changes: Sequence[Change], heads: Mapping[str, Head]) -> list[Change]:
    """An edit, a move or a commit is none: most of the words are still there, or elsewhere."""
    net: dict[str, Change] = {}
    for change in (one for one in changes if not one.path.endswith(STAGED)):
        net[change.path] = net.get(change.path, change)._replace(after=change.after)
    present = {one.after.id for one in net.values() if one.after}
    suspects = [
        one
        for one in net.values()
        if one.before
        and one.before.blob
        and one.before.id not in present
        and stat.S_ISREG(one.before.mode)
    ]
    if not suspects:
        return []
    now = {one.path: _words(one.path, one.after) for one in [*net.values()][:_MOST_READ]}
    elsewhere = sum((now[path] for path in now if not net[path].before), Words())
    return [
        one
        for one in suspects
        if (_is_lost(one, now[one.path], elsewhere, heads) if one.path in now else not one.after)
    ]


def _is_lost(change: Change, now: Words, elsewhere: Words, heads: Mapping[str, Head]) -> bool:
    if versions.is_unread(change.after):
        return False
    was = _words(change.path, change.before)
    if not was:  # it is binary, or very large
        return _size(change.after) < _size(change.before) // 10
    is_gutted = (was - now).total() > _GUTTED_SHARE * was.total()
    if not (is_gutted or (change.after and not change.after.blob)):
        return False
    unsaved = was - _split(_in_head(change.path, heads))
    return (unsaved - now - elsewhere).total() >= _LOST_SHARE * unsaved.total() > 0


def _words(path: str, version: Version | None) -> Words:
    return _split(versions.read(path, version) if version else None)


def _split(content: bytes | None) -> Words:
    is_text = content and len(content) <= _LARGEST_READ and b"\0" not in content
    return Words(re.findall(rb"[\w\x80-\xff]+", content) if content and is_text else ())


def _size(version: Version | None) -> int:
    return len(contents.read(version.blob) or b"") if version and version.blob else 0


def _in_head(path: str, heads: Mapping[str, Head]) -> bytes | None:
    if not (root := owner(path, heads)):
        return None
    return git.run_for_undo(root, ("cat-file", "blob", f"HEAD:{path[len(root) + 1 :]}"))

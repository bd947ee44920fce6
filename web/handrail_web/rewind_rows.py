"""Rewind's records as finished rows. The page names a folder, file or version only by its key."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from typing import Any

from handrail_core.base.wording import counted, few
from handrail_core.privacy.terminal import printable
from handrail_core.rewind import plan, restore, turns, versions
from handrail_core.snapshots.checkpoints import STAGED, Book, Change, Version

Row = dict[str, Any]

_MOST_NAMED = 20
_LONGEST_LINE = 2000
_KINDS = {"+": "added", "-": "removed", " ": "same"}


def key(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:16]


def text(words: str) -> str:
    """What is not UTF-8, cannot be seen or would turn the line around is spelled out."""
    if words.isprintable():
        return words
    words = os.fsencode(words).decode(errors="backslashreplace")
    return "".join(c if c.isprintable() or c == "\t" else ascii(c)[1:-1] for c in words)


def name(path: str, root: str) -> str:
    return text(turns.shown(path, root))


def turn(told: turns.Told) -> Row:
    one, files = told.turn, told.files()
    return {
        "id": one.id,
        "agent": one.agent,
        "at": one.at,
        "prompt": printable(one.prompt, lines=True) or "No prompt was seen",
        "count": len(files),
        "files": few([name(path, one.root) for path in files[:3]] + files[3:], 3),
        "is_rewind": one.agent == turns.REWINDER,
    }


def step(told: turns.Told) -> Row:
    [one] = told.steps
    return {
        "id": one.id,
        "at": one.at,
        "tool": text(one.tool),
        "call": printable(one.summary.replace(f"{one.root}/", ""), lines=True),
        "count": len(told.files()),
    }


def files(told: turns.Told, shown: Sequence[str]) -> list[Row]:
    changes: dict[str, list[Change]] = {path: [] for path in shown}
    for change in (one for one in told.changes if one.path in changes):
        changes[change.path].append(change)
    return [
        {
            "key": key(path),
            "name": name(path, told.turn.root),
            "kind": _kind(made[0].before, made[-1].after),
            "doubt": next((one.doubt for one in made if one.doubt), ""),
        }
        for path, made in changes.items()
    ]


def _kind(before: Version | None, after: Version | None) -> str:
    return "Deleted" if after is None else "Added" if before is None else "Changed"


def by_cause(causes: Mapping[str, str], root: str) -> list[Row]:
    grouped: dict[str, list[str]] = {}
    for path, cause in sorted(causes.items()):
        grouped.setdefault(cause, []).append(name(path, root))
    return [
        {"cause": text(cause), "names": few(names, _MOST_NAMED)} for cause, names in grouped.items()
    ]


def preview(due: restore.Rewind) -> Row:
    moves = [move for move in due.moves if move.action != "leave"]
    staged = sorted({name(one.path, due.root) for one in due.staged})
    return {
        "seal": seal(due),
        "title": text(due.title),
        "unsure": by_cause({move.path: move.doubt for move in moves if move.doubt}, due.root),
        "conflicts": by_cause({m.path: m.obstacle for m in due.moves if m.obstacle}, due.root),
        "staged": few(staged, _MOST_NAMED),
        "files": [
            {"key": key(move.path), "name": name(move.path, due.root), "kind": move.action}
            for move in moves
        ],
    }


def seal(due: restore.Rewind) -> str:
    """It is the same only if the very same would be done."""
    contents = (one for move in due.moves for one in (move.now, move.then))
    digests = [one and (one.mode, sha256(one.data).digest()) for one in contents]
    return key([move._replace(now=None, then=None) for move in due.moves], digests, due.staged)


def outcome(done: restore.Rewound, root: str) -> Row:
    said = (
        f"{verb} {few([name(path, root) for path in paths], 5)}."
        for verb, paths in {"Put back": done.restored, "Removed": done.removed}.items()
        if paths
    )
    return {
        "summary": " ".join(said) or "No file was changed.",
        "left": by_cause(done.left, root),
        "reverse": done.reverse,
    }


def recorded(changes: Iterable[Change]) -> list[tuple[Change | None, Version | None]]:
    """A file's versions, each with the change that made it, if that was seen. Latest first."""
    found: list[tuple[Change | None, Version | None]] = []
    for change in changes:
        if found and found[-1][0] is None and versions.is_same(found[-1][1], change.after):
            found.pop()
        found += [(change, change.after), (None, change.before)]
    return [(change, version) for change, version in found if change or version]


def version(book: Book, change: Change | None, content: Version | None) -> Row:
    made = book.turns("id IN (SELECT turn FROM step WHERE id = ?)", change.step) if change else []
    unseen = "Changed outside any agent's call" if change else "As it was before"
    return {
        "key": key(content),
        "at": change and change.at,
        "kind": _kind(change.before, content) if change else "Earlier",
        "turn": made[0].id if made else None,
        "agent": made[0].agent if made else None,
        "title": printable(made[0].prompt) or "No prompt was seen" if made else unseen,
        "has_copy": not versions.is_unread(content),
    }


def diff(moves: Iterable[plan.Move], most: int) -> Row:
    """Each line is its kind, its numbers before and after, and its text."""
    lines: list[tuple[str, int | None, int | None, str]] = []
    for move in moves:
        if lines:
            lines.append(("note", None, None, "Someone else changed the file, and then:"))
        old = new = 0
        for line in _unified(move):
            if hunk := re.match(r"@@ -(\d+)\S* \+(\d+)", line):
                old, new = int(hunk[1]), int(hunk[2])
                lines += [("gap", None, None, "")] if max(old, new) > 1 else []
            elif kind := _KINDS.get(line[0]):
                is_old, is_new = kind != "added", kind != "removed"
                lines.append((kind, old if is_old else None, new if is_new else None, line[1:]))
                old, new = old + is_old, new + is_new
            else:
                lines.append(("note", None, None, line))
    shown = [(*line[:3], text(_clipped(line[3]))) for line in lines[:most]]
    return {"lines": shown, "more": len(lines) - len(shown)}


def _unified(move: plan.Move) -> list[str]:
    if move.now == move.then:
        return [f"This cannot be shown: {move.obstacle}." if move.obstacle else "No difference."]
    unseen = (
        "Only line ends, or bytes that are not UTF-8, differ."
        if move.now and move.then
        else "The file is empty."
    )
    return plan.diff(move, "").splitlines()[2:] or [unseen]


def _clipped(line: str) -> str:
    rest = len(line) - _LONGEST_LINE
    return f"{line[:_LONGEST_LINE]}… and {counted(rest, 'more character')}" if rest > 0 else line


def changed_paths(book: Book, root: str) -> list[str]:
    query = "SELECT path FROM change WHERE root = ? GROUP BY path ORDER BY max(rowid) DESC"
    found = (os.fsdecode(path) for (path,) in book.db.execute(query, [os.fsencode(root)]))
    return [path for path in found if not path.endswith(STAGED)]

"""The Rewind page."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Annotated, TypeVar

from litestar import get, post
from litestar.params import FromPath, FromQuery, JSONBody, QueryParameter
from msgspec import Struct

from handrail_core.base import paths, places
from handrail_core.base.errors import RewindError
from handrail_core.rewind import plan, restore, turns
from handrail_core.snapshots.checkpoints import Book, Change, Version
from handrail_web import rewind_rows as rows
from handrail_web.host import Host
from handrail_web.rewind_rows import Row

T = TypeVar("T")
Number = Annotated[int, QueryParameter(ge=0)]

_TURNS_SHOWN = 20
_ROWS_SHOWN = 50
_LINES_SHOWN = 300


class Target(Struct, forbid_unknown_fields=True):
    """A turn or a step, or one file of it. Or else a project's file, and a version of that."""

    id: str = ""
    file: str = ""
    project: str = ""
    version: str = ""
    seal: str = ""  # of the preview that the user has agreed to


@get("/rewind", sync_to_thread=True)
def overview(project: FromQuery[str] = "", page: Number = 0) -> Row:
    with turns.opened() as book:
        if not (roots := book.roots()):
            return {"projects": []}
        with_turns = (root for root in roots if turns.listed(book, root, 1))
        root = _among(roots, project, "project") if project else next(with_turns, roots[0])
        found = turns.listed(book, root, (page + 1) * _TURNS_SHOWN + 1)
    shown, paging = _paged(found, page, _TURNS_SHOWN)
    namesakes = Counter(map(os.path.basename, roots))
    names = {one: os.path.basename(one) for one in roots}
    return paging | {
        "projects": [
            [rows.key(one), rows.text(name if namesakes[name] == 1 else paths.shorten(one))]
            for one, name in names.items()
        ],
        "project": rows.key(root),
        "folder": rows.text(paths.shorten(root)),
        "turns": [rows.turn(told) for told in shown],
    }


@get("/rewind/projects/{project:str}/uncovered", sync_to_thread=True)
def uncovered(project: FromPath[str]) -> list[Row]:
    with turns.opened() as book:
        root = _among(book.roots(), project, "project")
        return rows.by_cause(turns.uncovered(book, root), root)


@get("/rewind/projects/{project:str}/files", sync_to_thread=True)
def find_files(project: FromPath[str], containing: FromQuery[str] = "") -> Row:
    with turns.opened() as book:
        root = _among(book.roots(), project, "project")
        names = {path: rows.name(path, root) for path in rows.changed_paths(book, root)}
    found = [path for path in names if containing.strip().casefold() in names[path].casefold()]
    shown = [{"key": rows.key(path), "name": names[path]} for path in found[:_TURNS_SHOWN]]
    return {"files": shown, "more": len(found) - len(shown)}


@get("/rewind/projects/{project:str}/files/{file:str}", sync_to_thread=True)
def file_versions(project: FromPath[str], file: FromPath[str], page: Number = 0) -> Row:
    with turns.opened() as book:
        root, path = _file(book, project, file)
        shown, paging = _paged(rows.recorded(turns.history(book, root, path)), page, _ROWS_SHOWN)
        found = [rows.version(book, *one) for one in shown]
    return paging | {"name": rows.name(path, root), "versions": found}


@get("/rewind/turns/{id:str}", sync_to_thread=True)
def turn(id: FromPath[str], page: Number = 0) -> Row:
    """The whole turn and its steps, with the files of `id`, which may be one of those."""
    with turns.opened() as book:
        chosen = turns.find(book, id)
        whole = chosen if chosen.turn.id == id else turns.find(book, chosen.turn.id)
    shown, paging = _paged(chosen.files(), page, _ROWS_SHOWN)
    return paging | {
        "id": id,
        "turn": rows.turn(whole),
        "steps": [row for row in map(rows.step, whole.by_step()) if row["count"]],
        "files": rows.files(chosen, shown),
    }


@get("/rewind/made", sync_to_thread=True)
def made(id: FromQuery[str], file: FromQuery[str], most: Number = _LINES_SHOWN) -> Row:
    """What a turn or step did to a file."""
    with turns.opened() as book:
        runs = plan.runs_of(_changes(book, id, file)).values()
    return rows.diff((plan.of_change(run) for one in runs for run in one), most)


@get("/rewind/due", sync_to_thread=True)
def due(
    file: FromQuery[str],
    id: FromQuery[str] = "",
    project: FromQuery[str] = "",
    version: FromQuery[str] = "",
    most: Number = _LINES_SHOWN,
) -> Row:
    """What a rewind would do to a file as it is now."""
    with turns.opened() as book:
        if version:
            moves = [plan.replacement(*_version(book, Target(id, file, project, version))[1:])]
        else:
            moves = plan.moves(_changes(book, id, file)) or [plan.Move("")]
    return rows.diff(moves, most)


@post("/rewind/preview", status_code=200, sync_to_thread=True)
def preview(data: JSONBody[Target], host: Host) -> Row:
    with turns.opened() as book:
        return rows.preview(_prepare(book, data, host.is_demo))


@post("/rewind", status_code=200, sync_to_thread=True)
def rewind(data: JSONBody[Target], host: Host) -> Row:
    """Does nothing but give a new preview, unless it would do exactly what was shown."""
    with turns.opened() as book:
        prepared = _prepare(book, data, host.is_demo)
        if rows.seal(prepared) != data.seal:
            return {"changed": rows.preview(prepared)}
        return {"done": rows.outcome(restore.carry_out(book, prepared), prepared.root)}


def _prepare(book: Book, target: Target, is_demo: bool) -> restore.Rewind:
    if target.version:
        found = restore.prepare_version(book, *_version(book, target))
    else:
        only = [_changes(book, target.id, target.file)[0].path] if target.file else []
        found = restore.prepare(book, turns.find(book, target.id).turn.root, target.id, only)
    folders = {found.root, *(os.path.dirname(move.path) for move in found.moves)}
    own = places.real(str(paths.home()))
    if is_demo and not all(places.within(places.real(one), own) for one in folders):
        raise RewindError("The demo changes only its own files. Run `handrail` to rewind yours.")
    return found


def _changes(book: Book, id: str, file: str) -> list[Change]:
    changes = turns.find(book, id).changes
    path = _among({one.path for one in changes}, file, "file")
    return [one for one in changes if one.path == path]


def _file(book: Book, project: str, file: str) -> tuple[str, str]:
    root = _among(book.roots(), project, "project")
    return root, _among(rows.changed_paths(book, root), file, "file")


def _version(book: Book, target: Target) -> tuple[str, str, Version | None]:
    root, path = _file(book, target.project, target.file)
    kept = (version for _, version in rows.recorded(turns.history(book, root, path)))
    return root, path, _among(kept, target.version, "version")


def _among(recorded: Iterable[T], key: str, noun: str) -> T:
    for one in recorded:
        if rows.key(one) == key:
            return one
    raise RewindError(
        f"Rewind has no record of that {noun}. It may have expired. Choose another from the list."
    )


def _paged(found: Sequence[T], page: int, size: int) -> tuple[Sequence[T], Row]:
    """A page past the end is the last."""
    page = min(page, max(len(found) - 1, 0) // size)
    end = (page + 1) * size
    return found[end - size : end], {"page": page, "has_more": len(found) > end}


ROUTES = [overview, uncovered, find_files, file_versions, turn, made, due, preview, rewind]

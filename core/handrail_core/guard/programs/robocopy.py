"""`robocopy`, which copies folders, and can mirror or move them."""

import posixpath
import re
from collections.abc import Iterator

from handrail_core.base import places
from handrail_core.guard.languages import windows
from handrail_core.guard.model.disk import Node
from handrail_core.guard.model.stream import UNKNOWN, Status
from handrail_core.guard.programs.call import Call
from handrail_core.guard.programs.copies import merge
from handrail_core.guard.programs.rsync import extras
from handrail_core.snapshots import rebuildable

_SWITCH = r"(?://?|-)([a-zA-Z+?]{1,10})(?::.*)?"  # Git Bash needs the slash doubled


def robocopy(call: Call) -> Status:
    given, words = _parse(call)
    if len(words) < 2 or given.keys() & {"l", "?", "quit"}:
        return call.opaque()
    source, target, *wanted = words
    mirrors, deep = given.keys() & {"mir", "purge"}, given.keys() & {"mir", "e", "s"}
    node = call.node(source)
    unseen = UNKNOWN in source or source[1:3] == ":/" or source.startswith("//")
    if node is None and not unseen and call.missing() is False:
        return False

    def skip(relative: str) -> bool:
        name, ends = posixpath.basename(relative), (f"{source}/{relative}", f"{target}/{relative}")
        if any(call.is_folder(end) for end in ends):
            excluded = given.get("xd", [])
            by_path = set(map(call.path, excluded)) & set(map(call.path, ends))
            return windows.fits(name, excluded) or bool(by_path)
        return windows.fits(name, given.get("xf", [])) or not windows.fits(name, wanted or ["*"])

    if mirrors and "xx" not in given:
        if UNKNOWN in target:
            call.delete(target)
        elif windows.check_sweep(call, f"{target.rstrip('/')}/*", recursive=True):
            return None
        for extra in list(extras(call, node, call.node(target), skip)):
            call.delete(f"{target}/{extra}")
    if node is None:
        call.doubt(f"{target}/{UNKNOWN}")
        return None
    keeps = {"xc", "xn", "xo"} <= given.keys()
    for relative, file in list(_files(call, node, bool(deep))):
        if not any(map(skip, filter(None, places.relative_lineage(relative)))):
            call.make_folder(posixpath.dirname(f"{target}/{relative}"))
            merge(call, file, f"{target}/{relative}", keeps)
            if given.keys() & {"mov", "move"} and not keeps:
                call.delete(f"{source}/{relative}")
    return None


def _parse(call: Call) -> tuple[dict[str, list[str]], list[str]]:
    given: dict[str, list[str]] = {}
    into = words = list[str]()
    for arg in call.args:
        if found := re.fullmatch(_SWITCH, arg) if words[1:] or arg[:1] == "-" else None:
            listed = given.setdefault(name := found[1].lower(), [])
            into = listed if name in ("xd", "xf") else words
        else:
            into.append(windows.path_of(call, arg))
    return given, words


def _files(call: Call, folder: Node, deep: bool, prefix: str = "") -> Iterator[tuple[str, Node]]:
    call.world.deadline.check()
    for name, child in folder.entries():
        if child.kind != "folder" or (
            deep and (name == ".git" or rebuildable.is_tool_folder(name))
        ):
            yield prefix + name, child
        elif deep:
            yield from _files(call, child, deep, f"{prefix}{name}/")

"""Programs that copy, move and link. They overwrite, and they also save."""

import filecmp
import os
import posixpath
from collections.abc import Callable

from handrail_core.base import places
from handrail_core.guard.model.disk import Node, unknown_file
from handrail_core.guard.model.stream import UNKNOWN, Status
from handrail_core.guard.programs.call import AWAY, Call, Options
from handrail_core.snapshots import rebuildable

_VALUES = "-t --target-directory -S --suffix"
_LARGEST_COMPARED = 4 << 20
Skip = Callable[[str], bool]


def copy(call: Call) -> Status:
    options = call.options(_VALUES + (" -m -o -g" if call.name == "install" else ""))
    if call.name == "install" and options.has("-d"):
        return True
    recursive = options.has("-r -R -a --recursive --archive")
    status: Status = True
    for source, target in _pairs(call, options):
        node = call.source(source)
        if node.kind == "folder" and not recursive:
            status = False
        else:
            _back_up(call, options, target)
            merge(call, node, target, keep=_keeps(call, options))
    return status


def move(call: Call) -> Status:
    options = call.options(_VALUES)
    results = set()
    for source, target in _pairs(call, options):
        _back_up(call, options, target)
        if not (_keeps(call, options) and call.node(target)):
            results.add(rename(call, source, target))
    return None if len(results) > 1 else next(iter(results), True)


def rename(call: Call, source: str, target: str) -> Status:
    start, end = call.path(source, follow=False), call.path(target, follow=False)
    if call.check_place(start, "move") or start == end or end.startswith(f"{start}/"):
        return False
    node, old = call.disk.get(start), call.disk.get(end)
    if node and old and old.kind != "device":
        blocked = (
            old.entries()
            if node.kind == "folder" == old.kind
            else "folder" in (node.kind, old.kind)
        )
        if blocked:
            return False
    if node and not _has_room(call, end):
        return False
    if UNKNOWN in source + target:
        call.doubt(source)
    moved = call.source(source, follow=False).copy()
    call.world.remove(start)
    if old is None or node or old.kind != "folder":
        _overwrite(call, end, moved)
    return True if node else None


def link(call: Call) -> Status:
    options = call.options(_VALUES)
    if len(options.operands) == 1:
        options.operands.append(".")
    for source, target in _pairs(call, options):
        path = call.path(target, follow=False)
        _back_up(call, options, target)
        old = call.disk.get(path)
        if old and (old.kind == "folder" or not options.has("-f --force")):
            return False
        hard = call.source(source)
        node = Node("link", link=source) if options.has("-s --symbolic") else hard.copy()
        call.world.replace(path, node)
    return True


def ditto(call: Call) -> Status:
    *sources, target = call.options().operands or [""]
    for source in sources:
        merge(call, call.source(source), target)
    return True


def trash(call: Call) -> Status:
    for word in call.options().operands:
        call.make_folder(f"{AWAY}/trash")
        rename(call, word, f"{AWAY}/trash/{len(call.disk.written)}")
    return True


def merge(
    call: Call,
    node: Node,
    target: str,
    keep: bool = False,
    skip: Skip | None = None,
    prefix: str = "",
) -> None:
    """Copy a file or a tree over what is there. With `keep`, files that exist stay."""
    path = call.path(target)
    old = call.disk.get(path)
    if old is node or (
        old and old.kind != "device" and (old.kind == "folder") != (node.kind == "folder")
    ):
        return
    if old and old.kind == "folder":
        for name, child in node.entries():
            if not (skip and skip(prefix + name)) and not rebuildable.is_tool_folder(name):
                merge(call, child, f"{path}/{name}", keep, skip, f"{prefix}{name}/")
    elif not (old and keep) and _has_room(call, path):
        twin = node.copy() if node.kind != "device" else unknown_file()
        for name, _ in twin.entries() if skip else ():
            if skip and skip(prefix + name):
                twin.children[name] = None
        _overwrite(call, path, twin)


def _overwrite(call: Call, path: str, node: Node) -> None:
    old = call.disk.get(path)
    if places.is_device(path):
        call.write(path)
    elif UNKNOWN in path:  # each such name is taken to differ, but they may not
        call.doubt(path)
        call.disk.put(f"{path}{len(call.disk.written)}" if old else path, node)
    elif old and old.origin and _same(old, node):
        kept = old.copy()
        kept.append().holds.append(node)
        call.disk.put(path, kept)
    else:
        call.world.replace(path, node)


def _same(one: Node, other: Node) -> bool:
    found = one.stat()
    if not (found and one.origin and other.origin) or one.content or other.content:
        return False
    small = one.kind == other.kind == "file" and found.st_size < _LARGEST_COMPARED
    return small and filecmp.cmp(one.origin, other.origin, shallow=False)


def _has_room(call: Call, path: str) -> bool:
    parent = posixpath.dirname(path)
    return call.disk.is_folder(parent) or UNKNOWN in parent or call.missing() is None


def _pairs(call: Call, options: Options) -> list[tuple[str, str]]:
    if any(UNKNOWN in word for word in options.operands):
        call.world.needs_facts()
    sources, target = options.operands, options.value("-t --target-directory")
    if not target and sources:
        *sources, target = sources
    into = len(sources) > 1
    sources = [word for word in sources if call.name == "ln" or not _is_gone(call, word)]
    follow = not (call.name == "ln" and options.has("-n -h"))
    is_folder = call.disk.is_folder(call.path(target, follow))
    if not options.has("-T --no-target-directory") and (is_folder or into or target.endswith("/")):
        whole = options.has("--parents")
        return [
            (s, f"{target}/{s if whole else posixpath.basename(s.rstrip('/'))}") for s in sources
        ]
    return [(source, target) for source in sources if target]


def _is_gone(call: Call, word: str) -> bool:
    """Any other missing source is taken to be there by the time that it is needed."""
    path = call.path(word, follow=False)
    return call.missing() is False and not call.disk.get(path) and os.path.lexists(path)


def _keeps(call: Call, options: Options) -> bool:
    asks = options.has("-i --interactive") and not options.has("-f") and "y" not in call.stdin.text
    return asks or options.has("-n --no-clobber") or options.value("--update") == "none"


def _back_up(call: Call, options: Options, target: str) -> None:
    old = call.node(target, follow=False)
    if old and old.kind == "file" and options.has("-b --backup"):
        rename(call, target, target + options.value("-S --suffix", "~"))

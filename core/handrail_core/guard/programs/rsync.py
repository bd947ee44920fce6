"""`rsync`, which copies, and with `--delete` also removes."""

import posixpath
from collections.abc import Iterator
from fnmatch import fnmatchcase

from handrail_core.guard.model.disk import Node
from handrail_core.guard.model.stream import Status
from handrail_core.guard.programs.call import Call, Options
from handrail_core.guard.programs.copies import Skip, merge
from handrail_core.guard.programs.network import is_remote, transfer
from handrail_core.snapshots import rebuildable

_VALUES = (
    "-e --rsh --exclude --include --filter -f --exclude-from --include-from --files-from --port "
    "--backup-dir --rsync-path --chmod --chown --timeout --bwlimit --log-file --link-dest --suffix "
    "--max-size --min-size --password-file --partial-dir --temp-dir -T --max-delete --info"
)


def rsync(call: Call) -> Status:
    options = call.options(_VALUES)
    if len(options.operands) < 2 or options.has("-n --dry-run --list-only"):
        return call.opaque()
    *sources, target = options.operands
    mirrors = any(
        name.startswith("--del") and name != "--delay-updates" for name, _ in options.given
    )
    if is_remote(target):
        transfer(call, options.operands)
        if mirrors and not (options.has("-b --backup") or _holds_only_output(sources, target)):
            call.world.endanger(f"delete the files in {target} that the source lacks")
        return None
    for source in sources:
        if is_remote(source) and not options.has("--ignore-existing -b --backup"):
            call.doubt(target)
        node = None if is_remote(source) else call.node(source)
        if node is None and not is_remote(source) and call.missing() is False:
            return False
        into = call.is_folder(target) or target.endswith("/") or len(sources) > 1
        whole = not source.endswith(("/", "/.")) and (into or (node and node.kind == "folder"))
        place = f"{target}/{posixpath.basename(source.rpartition(':')[2])}" if whole else target
        _synchronise(call, options, node, place, mirrors)
        if node and options.has("--remove-source-files"):
            call.delete(source)
    return True


def _holds_only_output(sources: list[str], target: str) -> bool:
    """On a host, a folder called `build` or `logs` may be anything, unless it mirrors its twin."""
    path = target.partition(":")[2].rstrip("/")
    name = posixpath.basename(path)
    twins = all(posixpath.basename(source.rstrip("/")) == name for source in sources)
    is_output = rebuildable.by_name(name) and not name.startswith("log")
    return path.startswith(("/tmp/", "/var/tmp/")) or (twins and is_output)


def _synchronise(
    call: Call, options: Options, node: Node | None, target: str, mirrors: bool
) -> None:
    excluded = [pattern.strip("/") for pattern in options.values("--exclude")]
    backs_up = options.has("-b --backup")

    def skip(relative: str) -> bool:
        return any(fnmatchcase(relative, p) or fnmatchcase(relative, f"*/{p}") for p in excluded)

    if mirrors and not backs_up:
        for extra in list(extras(call, node, call.node(target), skip)):
            call.delete(f"{target}/{extra}")
    if node:
        call.make_folder(target if node.kind == "folder" else posixpath.dirname(target) or ".")
        merge(call, node, target, keep=backs_up or options.has("--ignore-existing"), skip=skip)


def extras(
    call: Call, source: Node | None, target: Node | None, skip: Skip, prefix: str = ""
) -> Iterator[str]:
    call.world.deadline.check()
    for name, child in target.entries() if target else ():
        twin = source.child(name) if source else None
        if twin is None and not skip(prefix + name):
            yield prefix + name
        elif not skip(prefix + name) and not rebuildable.is_tool_folder(name):
            yield from extras(call, twin, child, skip, f"{prefix}{name}/")

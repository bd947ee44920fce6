"""An archive keeps what goes into it, and overwrites what comes out."""

import contextlib
import posixpath
from collections.abc import Iterator
from fnmatch import fnmatchcase

from handrail_core.guard.model.disk import Node
from handrail_core.guard.model.stream import UNKNOWN, Status, Stream
from handrail_core.guard.programs.call import Call, Options
from handrail_core.guard.programs.copies import rename

_LARGEST_LISTED = 4 << 20
_SUFFIXES = {"gzip": ".gz", "bzip2": ".bz2", "xz": ".xz", "pigz": ".gz"}
_KEEPING_SUFFIXES = {"zstd": ".zst", "brotli": ".br"}  # these leave the original in place


def tar(call: Call) -> Status:
    first, *rest = call.args or [""]
    if not first.startswith("-"):  # in the old style, `f` may stand anywhere among the letters
        first = "-" + "".join(sorted(first, key=lambda letter: letter == "f"))
    options = Options([first, *rest], "-f --file -C --directory --exclude -T -X -I")
    archive, folder = options.value("-f --file", "-"), options.value("-C --directory", ".")
    if options.has("-c --create -r -u"):
        words = [posixpath.join(folder, word) for word in options.operands]
        out = call.stdout if archive == "-" else call.write(archive, options.has("-r -u"))
        _pack(call, words, options.values("--exclude"), out)
        for word in words if options.has("--remove-files") else ():
            call.delete(word)
        return True
    if options.has("-x --extract") and not options.has("-k --keep-old-files --skip-old-files -O"):
        strip = options.value("--strip-components")
        if archive == "-" and call.stdin.holds and not options.operands:  # a copy through a pipe
            call.write(f"{folder}/unpacked-{len(call.disk.written)}").pour(call.stdin)
        _unpack(call, archive, folder, options.operands, int(strip) if strip.isdecimal() else 0)
    return call.opaque()


def zip_(call: Call) -> Status:
    cut = call.args.index("-x") if "-x" in call.args else len(call.args)
    options = Options(call.args[:cut], "-d -P" if call.name == "unzip" else "-P")
    archive, *words = options.operands or ["-"]
    if call.name == "unzip":
        if options.has("-o"):
            _unpack(call, archive, options.value("-d", "."), words, 0)
        return call.opaque()
    words = [w for w in words if options.has("-r") or not call.is_folder(w)]
    out = call.stdout if archive == "-" else call.write(archive, append=True)
    _pack(call, words, call.args[cut + 1 :], out)
    for word in words if options.has("-m") else ():
        call.delete(word)
    return True


def compress(call: Call) -> Status:
    options = call.options("-o")
    keeps = options.has("-k --keep") or (call.name in _KEEPING_SUFFIXES and not options.has("--rm"))
    if options.has("-d -t -l --decompress") or call.name in ("gunzip", "zcat"):
        if options.has("-c --stdout") or call.name == "zcat":
            call.stdout.holds += [node.copy() for node in map(call.node, options.operands) if node]
        return call.opaque()
    if not options.operands:
        call.stdout.pour(call.stdin)
    for word in options.operands:
        packed = options.value("-o") or word + (_SUFFIXES | _KEEPING_SUFFIXES)[call.name]
        if options.has("-c --stdout"):
            _pack(call, [word], [], call.stdout)
        elif options.has("-f --force") or not call.node(packed):
            if keeps:
                _pack(call, [word], [], call.write(packed))
            else:
                rename(call, word, packed)
    return True


def seven_zip(call: Call) -> Status:
    match call.options().operands:
        case ["a" | "u", archive, *words]:
            _pack(call, words, [], call.write(archive, append=True))
    return call.opaque()


def split(call: Call) -> Status:
    word, prefix, *_ = *call.options("-l -b -n -a -C").operands, "x", "x"
    _pack(call, [word], [], call.write(f"{prefix}aa"))
    return call.opaque()


def _pack(call: Call, words: list[str], excluded: list[str], out: Stream) -> None:
    out.write(UNKNOWN)
    for node in filter(None, map(call.node, words)):
        out.holds.append(twin := node.copy())
        _exclude(twin, [pattern.removeprefix("./").removesuffix("/*") for pattern in excluded], 3)


def _exclude(node: Node, patterns: list[str], depth: int) -> None:
    for name, child in node.entries() if patterns and depth else ():
        if any(fnmatchcase(name, pattern.rstrip("/").rpartition("/")[2]) for pattern in patterns):
            node.children[name] = None
        else:
            _exclude(child, patterns, depth - 1)


def _unpack(call: Call, archive: str, folder: str, only: list[str], strip: int) -> None:
    if archive == "-":
        call.input()
    members = call.stdin.members if archive == "-" else list(_members(call.node(archive)))
    if not members:
        call.doubt(folder)
    for member in members:
        word = posixpath.join(folder, "/".join(member.lstrip("/").split("/")[strip:]))
        if (not only or member.startswith(tuple(only))) and call.node(word):
            call.make(word)


def _members(node: Node | None) -> Iterator[str]:
    found = node.stat() if node else None
    if (
        not (node and node.origin and found)
        or node.kind != "file"
        or found.st_size > _LARGEST_LISTED
    ):
        return
    import tarfile
    import zipfile

    with contextlib.suppress(OSError, EOFError, tarfile.TarError, zipfile.BadZipFile):
        if zipfile.is_zipfile(node.origin):
            with zipfile.ZipFile(node.origin) as zipped:
                yield from zipped.namelist()
        else:
            with tarfile.open(node.origin) as packed:
                for member in packed:
                    yield member.name
                    if member.offset_data + member.size > 16 * _LARGEST_LISTED:
                        return

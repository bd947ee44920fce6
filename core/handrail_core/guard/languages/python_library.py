"""What Python's standard library does to files, for the values that can be known."""

import contextlib
import posixpath
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from handrail_core.base import places
from handrail_core.guard.bash.expand import deep_matches
from handrail_core.guard.languages import python_values as values
from handrail_core.guard.languages.python_databases import RUNS_SQL, Database, connect, query
from handrail_core.guard.languages.python_values import File, Name, PathText, Reader, text_of
from handrail_core.guard.model.stream import UNKNOWN, Stream
from handrail_core.guard.programs import copies
from handrail_core.guard.programs.call import Call

_STARTS_A_PROGRAM = r"os\.(?:system|popen)|subprocess\.(?:run|call|Popen|check_(?:call|output))"
_PROGRAMS = {
    "shutil.move": "mv",
    "shutil.copy": "cp",
    "shutil.copy2": "cp",
    "shutil.copyfile": "cp",
    "shutil.copytree": "cp -rT",
    "os.rename": "mv -T",
    "os.replace": "mv -T",
}


def function(call: Call, name: str, args: list[Any], named: dict[str, Any]) -> Any:
    words = [text_of(arg) for arg in [*args, *named.values()]] or ["."]
    first = words[0]
    if name in values.PURE:
        return values.compute(values.PURE[name], args)
    if call.world.has_made("mock", [name]):
        return UNKNOWN
    if database := connect(name, words):
        return database
    match name.removeprefix("pathlib.").removeprefix("os.path."):
        case "Path" | "PurePath" | "join":
            joined = posixpath.join(*words)
            return joined if name.endswith("join") else PathText(joined)
        case "Path.home" | "Path.cwd" | "os.getcwd":
            return PathText(call.world.places.home if "home" in name else call.shell.cwd)
        case "str" | "list" | "sorted" | "set" | "tuple" | "reversed" | "os.fspath" if args:
            return first if name in ("str", "os.fspath") else args[0]
        case "any" | "all" if args and isinstance(args[0], list):
            known = all(isinstance(value, bool) for value in args[0])
            return (any if name == "any" else all)(args[0]) if known else UNKNOWN
        case "getsize":
            return attribute(call, PathText(first), "st_size")
        case "os.scandir":
            return _path_method(call, PathText(first), "iterdir", [])
        case "unittest.mock.patch" | "mock.patch":
            call.world.made.add(("mock", first))
        case "abspath" | "realpath" | "expanduser" | "exists" | "isfile" | "isdir" as verb:
            return method(
                call, PathText(first), verb.replace("isf", "is_f").replace("isd", "is_d"), [], {}
            )
        case "os.getenv" | "os.environ.get":
            return call.shell.variable(first) or [*args, None][1]
        case "tempfile.mkdtemp" | "tempfile.TemporaryDirectory" | "tempfile.gettempdir":
            call.make_folder(folder := f"{call.world.places.temps[0]}/new")
            return folder
        case "glob.glob" | "glob.iglob":
            return _glob(call, first, hidden=False)
        case "os.listdir":
            return [posixpath.basename(path) for path in _glob(call, f"{first}/*", hidden=True)]
        case "os.walk":
            return (
                list(_walk(call, first)) if call.world.looks_closely(only_output=True) else UNKNOWN
            )
        case "open" | "io.open" | "codecs.open":
            return _open(call, first, text_of(named.get("mode", [*args, "r", "r"][1])))
        case "os.remove" | "os.unlink" | "shutil.rmtree":
            call.world.needs_facts()
            call.delete_or_doubt(first, recursive=name == "shutil.rmtree")
        case "os.truncate" | "numpy.savetxt":
            _open(call, first, "w")
        case "__import__" | "importlib.import_module":
            return Name(first)
        case "map" if args[1:] and isinstance(args[0], Name) and isinstance(args[1], list):
            return [function(call, args[0].dotted, [value], {}) for value in args[1]]
        case "os.chdir" | "contextlib.chdir":
            call.shell.run(["cd", first])
        case _ if re.fullmatch(_STARTS_A_PROGRAM, name) and args:
            _start(call, args[0], name.startswith("os.") or bool(named.get("shell")), named)
        case "zipfile.ZipFile" | "tarfile.open" if words[1:] and words[1][:1] in ("w", "a"):
            return values.Archive(call.write(first, append=words[1][0] == "a"))
        case "sqlalchemy.text" | "sqlalchemy.sql.text" | "psycopg2.sql.SQL" | "psycopg.sql.SQL":
            return first
        case "django.core.management.call_command":
            call.run(["manage.py", *words])
        case "handrail_desktop.cli.main":
            given = args[0] if args and isinstance(args[0], list) else call.shell.arguments[1:]
            call.run(["handrail", *map(text_of, given)])
        case "tempfile.mkstemp":
            return [UNKNOWN, f"{call.world.places.temps[0]}/new-file"]
        case "shutil.make_archive" if words[2:]:
            call.run(["tar", "-cf", f"{first}.{words[1]}", words[2]])
        case _ if name in _PROGRAMS and len(args) > 1:
            call.run([*_PROGRAMS[name].split(), "--", *words[:2]])
        case _:
            _read(call, words[:1])  # a library that is given a file has probably loaded it
    return UNKNOWN


def _start(call: Call, command: Any, in_shell: bool, named: dict[str, Any]) -> None:
    shell = call.child(text_of(named.get("cwd") or ""))
    shell.stdout = Stream()
    if isinstance(command, list):
        shell.run([text_of(word) for word in command])
    elif in_shell:
        shell.script(text_of(command))
    call.world.in_hand |= shell.stdout.derived
    call.world.among |= {
        call.path(line) for line in shell.stdout.text.splitlines()[: values.LONGEST]
    }
    call.world.take_names(shell.stdout)


def method(call: Call, owner: Any, name: str, args: list[Any], named: dict[str, Any]) -> Any:
    first = text_of(args[0]) if args else ""
    if owner == UNKNOWN and name in ("unlink", "write_text", "write_bytes"):
        call.doubt(UNKNOWN)
    if isinstance(owner, PathText):
        return _path_method(call, owner, name, args or [named.get("mode", "")])
    if isinstance(owner, Database):
        return query(call, owner, first) if re.fullmatch(RUNS_SQL, name) else owner
    if isinstance(owner, File | Reader):
        return _file_method(call, owner, name, args[0] if args else UNKNOWN)
    if isinstance(owner, values.Archive) and (node := call.node(first)):
        owner.stream.holds.append(node.copy())
    if isinstance(owner, values.Pattern):
        return function(call, f"re.{name}", [owner.source, *args], {})
    if isinstance(owner, dict) and name in ("items", "values"):
        return [[key, value] if name == "items" else value for key, value in owner.items()]
    if isinstance(owner, list) and name == "append" and args:
        owner.append(args[0])
    elif isinstance(owner, list) and name == "remove" and args and args[0] in owner:
        owner.remove(args[0])
    elif name in ("to_csv", "to_json", "to_parquet") and first:
        _open(call, first, text_of(named.get("mode", "w"))).write(UNKNOWN)
    elif name == "isolated_filesystem":
        call.shell.run(["cd", function(call, "tempfile.mkdtemp", [], {})])
    elif name.startswith(("read", "load", "parse")):
        _read(call, [first])
    elif isinstance(owner, str):
        return values.text_method(owner, name, args)
    return UNKNOWN


def _file_method(call: Call, file: File | Reader, name: str, first: Any) -> Any:
    if isinstance(file, File):
        if name != "close":
            file.write(first)
    elif name == "read":
        return values.content(call.shell.read(file.path).holds)
    elif name == "truncate" and first == 0:
        file.emptied = _open(call, file.path, "w")
    elif name.startswith("write") and file.emptied:
        file.emptied.write(first)
    return UNKNOWN


def _path_method(call: Call, path: PathText, name: str, args: list[Any]) -> Any:
    first = text_of(args[0]) if args else ""
    match name:
        case "unlink":
            call.world.needs_facts()
            call.delete_or_doubt(path, recursive=False)
        case "write_text" | "write_bytes":
            _open(call, path, "w").write([*args, UNKNOWN][0])
        case "read_text" | "read_bytes":
            _read(call, [path])
            return values.content(call.shell.read(path).holds)
        case "match" if UNKNOWN not in path + first and first:
            return PurePosixPath(path).match(first)
        case "stat":
            return path
        case "open":
            return _open(call, path, first)
        case "rename" | "replace":
            copies.rename(call, path, first)
        case "glob" | "rglob" | "iterdir":
            pattern = {"glob": first, "rglob": f"**/{first}", "iterdir": "*"}[name]
            return [PathText(found) for found in _glob(call, f"{path}/{pattern}", hidden=True)]
        case "resolve" | "absolute" | "abspath" | "realpath":
            return PathText(call.path(path))
        case "expanduser":
            return PathText(call.world.places.home + path[1:] if path[:1] == "~" else path)
        case "joinpath" | "with_name":
            return PathText(
                posixpath.join(path if name == "joinpath" else posixpath.dirname(path), first)
            )
        case "with_suffix":
            return PathText(posixpath.splitext(path)[0] + first)
        case "exists" | "is_file" | "is_dir" if UNKNOWN not in path:
            node = call.node(path)
            kind = {"is_file": "file", "is_dir": "folder"}.get(name)
            return node.kind == (kind or node.kind) if node else call.missing() is None and UNKNOWN
    return UNKNOWN


def attribute(call: Call, owner: Any, name: str) -> Any:
    if isinstance(owner, Name):
        dotted = f"{owner.dotted}.{name}"
        return list(call.shell.arguments) if dotted == "sys.argv" else Name(dotted)
    if not isinstance(owner, PathText) or UNKNOWN in owner:
        return UNKNOWN
    folder, base = posixpath.split(owner)
    stem, suffix = posixpath.splitext(base)
    known: dict[str, Any] = {
        "parent": PathText(folder or "."),
        "name": base,
        "stem": stem,
        "suffix": suffix,
    }
    known |= {"path": str(owner), "parts": owner.split("/")}
    if name == "st_size":
        node = call.node(owner)
        return status.st_size if node and (status := node.stat()) else UNKNOWN
    if name == "parents":
        return [PathText(above) for above in places.lineage(call.path(owner))][1:]
    return known.get(name, UNKNOWN)


def item(call: Call, owner: Any, index: Any) -> Any:
    if owner == Name("os.environ"):
        return call.shell.variable(text_of(index)) or UNKNOWN
    if isinstance(owner, list | str) and isinstance(index, int | slice) and owner != UNKNOWN:
        with contextlib.suppress(IndexError, TypeError, ValueError):
            return owner[index]
    return owner.get(text_of(index), UNKNOWN) if isinstance(owner, dict) else UNKNOWN


def _open(call: Call, word: str, mode: str) -> Any:
    if "w" not in mode and "a" not in mode:
        _read(call, [word])
        return Reader(word)
    stream = call.write(word, append="a" in mode)
    edits, stream.derived = stream.derived, stream.derived if "a" in mode else set()
    return File(stream, edits)


def _read(call: Call, words: list[str]) -> None:
    nodes = [call.node(word) for word in words if len(word) < 1000]
    call.world.in_hand |= {node.origin for node in nodes if node and node.origin}


def _glob(call: Call, pattern: str, hidden: bool) -> list[str]:
    if UNKNOWN in pattern or not call.world.looks_closely(only_output=True):
        return [UNKNOWN]
    call.world.among.update(map(call.path, found := deep_matches(call.shell, pattern, hidden)))
    return found


def _walk(call: Call, word: str) -> Iterator[list[Any]]:
    call.world.deadline.check()
    entries = node.entries() if (node := call.node(word)) else []
    folders = [name for name, child in entries if child.kind == "folder"]
    yield [word, folders, [name for name, child in entries if child.kind != "folder"]]
    for name in folders:
        if name not in ("node_modules", ".git", ".venv"):
            yield from _walk(call, f"{word}/{name}")

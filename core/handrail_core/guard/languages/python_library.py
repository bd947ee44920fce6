"""What Python's standard library does to files, for the values that can be known."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from handrail_core.guard.bash.expand import deep_matches
from handrail_core.guard.model import places
from handrail_core.guard.model.stream import UNKNOWN, Stream
from handrail_core.guard.programs import copies, databases
from handrail_core.guard.programs.call import Call

_PROGRAMS = {
    "shutil.move": "mv",
    "shutil.copy": "cp",
    "shutil.copy2": "cp",
    "shutil.copyfile": "cp",
    "shutil.copytree": "cp -rT",
    "os.rename": "mv -T",
    "os.replace": "mv -T",
}
_WIPES = (
    r"\.(?:flushall|flushdb|drop_all|drop_database|drop_collection|delete_bucket"
    r"|delete_db_\w+|terminate_instances)\(_?\)$|\.delete_many\(\)$"
    r"|\.(?:objects(?:\.all\(\))?|query(?:\(_\))?)\.delete\(\)$"
)
_STAND_IN = r"fakeredis\.|mongomock\.|moto\."
_PASSING_DATABASE = r"sqlite(?:\+\w+)?://(?:/:memory:|//tmp/.*)?"
_DISPOSABLE = ("database", "a stand-in")
_CONNECTS = (
    *("psycopg2.connect", "psycopg.connect", "asyncpg.connect", "pymysql.connect"),
    *("mysql.connector.connect", "sqlalchemy.create_engine"),
)
_TEXT_METHODS = ("endswith", "startswith", "lower", "strip", "split", "replace", "splitlines")


class Name(NamedTuple):
    """A module or a function that is known by its dotted name."""

    dotted: str


class PathText(str):
    """A `pathlib.Path`."""


class File(NamedTuple):
    """One that is open for writing. It is an edit of what was read only once it is written to."""

    stream: Stream
    edits: set[str]

    def write(self, text: str) -> None:
        self.stream.write(text)
        self.stream.derived |= self.edits


class Reader(NamedTuple):
    path: str


class Database(NamedTuple):
    file: str | None  # None for one on a server


def text_of(value: Any) -> str:
    return str(value) if isinstance(value, str | int) else UNKNOWN


def function(call: Call, name: str, args: list[Any], named: dict[str, Any]) -> Any:
    words = [text_of(arg) for arg in [*args, *named.values()]] or ["."]
    first = words[0]
    if re.match(_STAND_IN, name) or re.fullmatch(_PASSING_DATABASE, first):
        call.world.made.add(_DISPOSABLE)
    match name.removeprefix("pathlib.").removeprefix("os.path."):
        case "Path" | "PurePath" | "join":
            joined = posixpath.join(*words)
            return joined if name.endswith("join") else PathText(joined)
        case "Path.home" | "Path.cwd" | "os.getcwd":
            return PathText(call.world.places.home if "home" in name else call.shell.cwd)
        case "str" | "list" | "sorted" | "set" | "tuple" | "reversed" | "os.fspath" if args:
            return first if name in ("str", "os.fspath") else args[0]
        case "dirname" | "basename":
            return posixpath.split(first)[name.endswith("basename")]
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
            return _open(
                call, first, text_of([*args, "r", "r"][1] if "mode" not in named else named["mode"])
            )
        case "os.remove" | "os.unlink" | "shutil.rmtree":
            _delete(call, first, recursive=name == "shutil.rmtree")
        case "os.truncate":
            _open(call, first, "w")
        case "__import__" | "importlib.import_module":
            return Name(first)
        case "map" if args[1:] and isinstance(args[0], Name) and isinstance(args[1], list):
            return [function(call, args[0].dotted, [value], {}) for value in args[1]]
        case "os.chdir":
            call.shell.run(["cd", first])
        case (
            "os.system"
            | "os.popen"
            | "subprocess.run"
            | "subprocess.call"
            | "subprocess.Popen"
            | "subprocess.check_call"
            | "subprocess.check_output"
        ) if args:
            shell = call.child(text_of(named.get("cwd") or ""))
            if isinstance(args[0], list):
                shell.run([text_of(word) for word in args[0]])
            elif name.startswith("os.") or named.get("shell"):
                shell.script(first)
        case "sqlite3.connect" | "duckdb.connect":
            return Database(first)
        case "sqlalchemy.text":
            return first
        case "sqlalchemy.create_engine" if first.startswith("sqlite:"):
            return Database(first.partition(":///")[2])
        case _ if name in _CONNECTS:
            if any(databases.is_throwaway(word.rpartition("/")[2]) for word in words):
                call.world.made.add(_DISPOSABLE)
                return Database("")
            return Database(None)
        case _ if name in _PROGRAMS and len(args) > 1:
            call.run([*_PROGRAMS[name].split(), "--", *words[:2]])
        case _:
            _read(call, words[:1])  # a library that is given a file has probably loaded it
    return UNKNOWN


def method(call: Call, owner: Any, name: str, args: list[Any], named: dict[str, Any]) -> Any:
    first = text_of(args[0]) if args else ""
    if isinstance(owner, PathText):
        return _path_method(call, owner, name, first or text_of(named.get("mode", "")))
    if isinstance(owner, Database):
        return _query(call, owner, first) if name.startswith("execute") else owner
    if isinstance(owner, File) and name != "close":
        owner.write(first or UNKNOWN)
    elif isinstance(owner, Reader) and name == "truncate" and first == "0":
        _open(call, owner.path, "w")
    elif isinstance(owner, dict) and name in ("items", "values"):
        return [[key, value] if name == "items" else value for key, value in owner.items()]
    elif isinstance(owner, list) and name == "append" and args:
        owner.append(args[0])
    elif isinstance(owner, list) and name == "remove" and args and args[0] in owner:
        owner.remove(args[0])
    elif name in ("to_csv", "to_json", "to_parquet") and first:
        _open(call, first, text_of(named.get("mode", "w"))).write(UNKNOWN)
    elif isinstance(owner, str) and name in _TEXT_METHODS and len(owner) < 5000:
        plain = [tuple(arg) if isinstance(arg, list) else arg for arg in args]
        try:
            return UNKNOWN if UNKNOWN in owner else getattr(owner, name)(*plain)
        except (TypeError, ValueError):
            return UNKNOWN
    return UNKNOWN


def _path_method(call: Call, path: PathText, name: str, first: str) -> Any:
    match name:
        case "unlink":
            _delete(call, path, recursive=False)
        case "write_text" | "write_bytes":
            _open(call, path, "w").write(first)
        case "read_text" | "read_bytes":
            _read(call, [path])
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
    known = {"parent": PathText(folder or "."), "name": base, "stem": stem, "suffix": suffix}
    if name == "parents":
        return [PathText(above) for above in places.lineage(call.path(owner))][1:]
    return known.get(name, UNKNOWN)


def item(call: Call, owner: Any, index: Any) -> Any:
    if owner == Name("os.environ"):
        return call.shell.variable(text_of(index)) or UNKNOWN
    if isinstance(owner, list) and isinstance(index, int) and index < len(owner):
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


def _delete(call: Call, word: str, recursive: bool) -> None:
    call.world.needs_facts()
    if not word.startswith(UNKNOWN):
        call.delete(word, recursive)


def _query(call: Call, database: Database, sql: str) -> Database:
    if wiped := databases.wipe(sql):
        if database.file is None:
            call.world.endanger(f"wipe data in a database ({wiped})")
        else:
            call.world.in_hand.discard(call.path(database.file))
            databases.wipe_file(call, database.file)
    return database


def _glob(call: Call, pattern: str, hidden: bool) -> list[str]:
    if UNKNOWN in pattern or not call.world.looks_closely(only_output=True):
        return [UNKNOWN]
    return deep_matches(call.shell, pattern, hidden)


def _walk(call: Call, word: str) -> Iterator[list[Any]]:
    call.world.deadline.check()
    entries = node.entries() if (node := call.node(word)) else []
    folders = [name for name, child in entries if child.kind == "folder"]
    yield [word, folders, [name for name, child in entries if child.kind != "folder"]]
    for name in folders:
        if name not in ("node_modules", ".git", ".venv"):
            yield from _walk(call, f"{word}/{name}")


def notice(call: Call, spelling: str, values: list[Any]) -> None:
    """What holds for a call whatever it is made on."""
    for value in values:
        if isinstance(value, File):
            value.write(UNKNOWN)
    is_real = not call.world.scripted and _DISPOSABLE not in call.world.made
    if is_real and (found := re.search(_WIPES, spelling)):
        call.world.endanger(f"wipe stored data ({found[0][1:].replace('(_)', '()')})")

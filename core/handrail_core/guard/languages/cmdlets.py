"""What PowerShell's own commands, and .NET's file methods, do."""

import posixpath
import re
from collections.abc import Iterator

from handrail_core.guard.languages import windows
from handrail_core.guard.model.stream import UNKNOWN
from handrail_core.guard.programs.call import Call
from handrail_core.guard.programs.service_table import CLOUD, MACHINE

TRUE = ["True"]
_ALIASES = {
    "remove-item": "ri rm del erase rd rmdir",
    "get-childitem": "gci ls dir",
    "get-item": "gi resolve-path convert-path",
    "set-content": "out-file clear-content clc export-csv tee-object",
    "get-content": "gc type cat import-csv",
    "move-item": "mi move mv",
    "copy-item": "cpi copy cp",
    "rename-item": "rni ren",
    "new-item": "ni",
    "mkdir": "md",
    "set-location": "sl cd chdir",
    "push-location": "pushd",
    "pop-location": "popd",
    "get-location": "pwd gl",
    "write-output": "echo write",
    "sort-object": "sort",
    "select-object": "select",
    "format-volume": "clear-disk remove-partition",
}
_NAMES = {alias: name for name, aliases in _ALIASES.items() for alias in aliases.split()}
_SWITCHES = ("recurse", "force", "whatif", "file", "directory", "append", "noclobber", "leaf")
_VALUED = (
    "path literalpath filepath destination destinationpath filter include exclude value "
    "erroraction ea encoding itemtype type depth newname childpath name argumentlist query "
    "inputfile database serverinstance expandproperty pathtype first skip last"
)
_HARMS = {
    r"remove-az(?!context|account)\w+|remove-(?:s3|ec2|rds|ddb)\w+": CLOUD,
    r"remove-vm|remove-vmsnapshot": MACHINE,
    r"clear-recyclebin": "empty the Recycle Bin",
    r"(?:stop|restart)-computer": "shut the machine down",
}


class Parameters:
    """Each argument is a list, as `a, b` is. A name may be cut short."""

    def __init__(self, args: list[list[str]]) -> None:
        self.named: dict[str, list[str]] = {}
        self.rest: list[list[str]] = []
        pending = iter(args)
        for arg in pending:
            if not (found := re.fullmatch(r"-([a-zA-Z]+)(?::(.*))?", "".join(arg[:1]))):
                self.rest.append(arg)
                continue
            short = found[1].lower().replace("rf", "r")
            fitting = (name for name in (*_SWITCHES, *_VALUED.split()) if name.startswith(short))
            name = short if short in _VALUED.split() else next(fitting, short)
            if found[2] is None:
                self.named[name] = next(pending, []) if name in _VALUED.split() else TRUE
            elif found[2]:  # `-WhatIf:$false` is as good as none
                self.named[name] = [found[2]]

    def take(self, names: str) -> list[str] | None:
        """By name, or else the next one by position."""
        given = [self.named[name] for name in names.split() if name in self.named]
        return given[0] if given else self.rest.pop(0) if self.rest else None


def run(call: Call, program: str, args: list[list[str]], piped: list[str] | None) -> list[str]:
    name, given = _NAMES.get(program.lower(), program.lower()), Parameters(args)
    if "whatif" in given.named:
        return []
    takes_files = piped is not None and name in ("move-item", "copy-item", "rename-item")
    first = None if takes_files else given.take("path literalpath filepath")
    paths = [windows.path_of(call, word) for word in (piped or [] if first is None else first)]
    paths = list(filter(None, paths))
    match name:
        case "remove-item":
            more = [windows.path_of(call, word) for arg in given.rest for word in arg if word]
            _remove(call, paths + more, given, swept=first is not None)
        case "get-childitem":
            return list(_children(call, paths if first or piped else ["."], given))
        case "get-item":
            found = (one for path in paths for one in windows.glob(call, path))
            return [call.path(one) for one in found if exists(call, [one])]
        case "get-location":
            return [call.shell.cwd]
        case "test-path":
            return exists(call, paths)
        case "join-path":
            tails = [given.take("childpath") or [""], *given.rest]
            return ["/".join([path, *("".join(t[:1]) for t in tails)]) for path in paths]
        case "split-path":
            return [posixpath.split(path)["leaf" in given.named] for path in paths]
        case "write-output":
            return [word for arg in args for word in arg]
        case "sort-object" | "select-object":
            member = "".join(given.named.get("expandproperty", ["FullName"]))
            return property_of(call, piped or [], member)
        case "get-content":
            call.world.in_hand |= set(map(call.path, paths))
            return [line for path in paths for line in call.shell.read(path).text.splitlines()]
        case "set-location" | "push-location" | "pop-location":
            if paths or name == "pop-location":
                call.shell.run([{"se": "cd", "pu": "pushd", "po": "popd"}[name[:2]], *paths])
        case "format-volume":
            call.world.endanger("erase a disk", catastrophe=True)
        case "invoke-sqlcmd":
            options = {"query": "-Q", "inputfile": "-i", "database": "-d"}
            pairs = (
                [flag, *given.named[key]] for key, flag in options.items() if key in given.named
            )
            call.run(["sqlcmd", *(word for pair in pairs for word in pair)])
        case "stop-process":
            call.run(["pkill", *given.named.get("name", [])])
        case "start-process" if paths:
            line = " ".join([f'"{paths[0]}"', *(given.take("argumentlist") or [])])
            call.run(["cmd", "/c", f"call {line}"])
        case _ if not _writes(call, name, paths, given):
            for pattern, what in _HARMS.items():
                if re.fullmatch(pattern, name):
                    call.world.endanger(f"{what} ({program})")
            if re.match(r"(?:write|out|format|get)-", name):
                return [UNKNOWN]
            words = [word for arg in args for word in arg if word]
            return windows.start(call, [program, *words], piped or []) or [UNKNOWN]
    return paths if name in ("new-item", "mkdir") and "name" not in given.named else [UNKNOWN]


def _writes(call: Call, name: str, paths: list[str], given: Parameters) -> bool:
    """False for a command that is not one of those that write files."""
    forced = "force" in given.named
    second = given.take("destination destinationpath newname") or ["."]
    target = windows.path_of(call, second[0])
    found = (one for path in paths for one in windows.glob(call, path))
    match name:
        case "set-content":
            for path in () if "noclobber" in given.named else found:
                call.write(path, append="append" in given.named).write(UNKNOWN)
        case "new-item":
            kind = "".join(given.named.get("itemtype", given.named.get("type", [])))
            for path in (posixpath.join(p, *given.named.get("name", [])) for p in paths):
                if kind.lower().startswith("d"):
                    call.make_folder(path)
                elif forced or not call.node(path):
                    call.write(path)
        case "mkdir":
            call.run(["mkdir", "--", *paths])
        case "move-item":
            for path in found:
                call.run(["mv", *["-n"] * (not forced), "--", path, target])
        case "copy-item":
            for path in found:
                call.run(["cp", *["-r"] * ("recurse" in given.named), "--", path, target])
        case "rename-item":
            for path in found:
                windows.rename(call, path, target)
        case "compress-archive":
            call.run(["zip", "-r", target, *found])
        case "expand-archive" if forced:
            call.run(["unzip", "-o", *found, "-d", target])
        case _:
            return False
    return True


def _remove(call: Call, paths: list[str], given: Parameters, swept: bool) -> None:
    recursive = "recurse" in given.named
    for path in paths:
        if re.match(r"(?i)(?:env|variable|function|alias|hk\w\w):", path):
            continue
        if given.named.keys() & {"include", "filter"}:
            targets = list(_children(call, [path], given))
        elif swept and windows.check_sweep(call, path, recursive):
            return
        elif "exclude" in given.named and recursive:
            targets = [p for p in _children(call, [path], given) if not call.is_folder(p)]
        else:
            targets = [one for one in windows.glob(call, path) if _is_wanted(call, one, given)]
        for target in targets:
            call.delete_or_doubt(target, recursive)


def _children(call: Call, paths: list[str], given: Parameters) -> Iterator[str]:
    recursive = bool(given.named.keys() & {"recurse", "depth"})
    if given.rest:
        given.named["filter"] = given.rest.pop(0)
    for path in paths:
        folder, slash, name = path.rpartition("/")
        wild = re.search(r"[*?]", name)
        if wild and recursive:
            below = windows.below(call, folder + slash or ".", recursive)
            found = [one for one in below if windows.fits(posixpath.basename(one), [name])]
        elif wild or (call.node(path) and not call.is_folder(path)):
            found = windows.glob(call, path)
        elif "include" in given.named and not recursive:
            found = []  # it is then matched against the folder's own name
        else:
            tops = windows.glob(call, path)
            found = [one for top in tops for one in windows.below(call, top, recursive)]
        wanted = (one for one in found if _is_wanted(call, one, given))
        yield from (one if UNKNOWN in one else call.path(one, follow=False) for one in wanted)


def _is_wanted(call: Call, path: str, given: Parameters) -> bool:
    name, named = posixpath.basename(path), given.named
    return UNKNOWN in name or (
        all(windows.fits(name, named[key]) for key in ("include", "filter") if key in named)
        and not windows.fits(name, named.get("exclude", []))
        and ("file" if call.is_folder(path) else "directory") not in named
    )


def exists(call: Call, paths: list[str]) -> list[str]:
    if any(call.node(one) for path in paths for one in windows.glob(call, path)):
        return TRUE
    hidden = any(UNKNOWN in path or path[1:3] == ":/" or path[:2] == "//" for path in paths)
    return [UNKNOWN] if paths and (hidden or call.missing() is None) else []


def property_of(call: Call, values: list[str], name: str) -> list[str]:
    if name.lower() == "count":
        return [UNKNOWN if any(UNKNOWN in value for value in values) else str(len(values))]
    return [found for value in values for found in _property(call, value, name)]


def _property(call: Call, word: str, name: str) -> list[str]:
    path, name = windows.path_of(call, word), name.lower()
    if name in ("fullname", "path", "pspath", "providerpath"):
        return [word]
    folder, base = posixpath.split(path)
    stem, extension = posixpath.splitext(base)
    if UNKNOWN not in path and name == "psiscontainer":
        return TRUE * call.is_folder(path)
    if name == "length" and (node := call.node(path)) and (status := node.stat()):
        return [str(status.st_size)]
    known = {"name": base, "basename": stem, "extension": extension}
    known |= dict.fromkeys(("parent", "directory", "directoryname"), folder)
    return [UNKNOWN if UNKNOWN in path else known.get(name, UNKNOWN)]


def method(call: Call, owner: list[str], name: str, args: list[str]) -> list[str]:
    """On values, or on a class, which comes as `[IO.File]`."""
    name, kind = name.lower(), "".join(owner[:1]).lower()
    paths = [windows.path_of(call, word) for word in args] or [""]
    if not re.fullmatch(r"\[[\w.]+\]", kind):
        for word in owner if name == "delete" else ():
            call.delete_or_doubt(windows.path_of(call, word), recursive=args == TRUE)
        return owner if name in ("tostring", "trim", "trimend") else [UNKNOWN]
    if name in ("getfullpath", "combine"):
        return [call.path(posixpath.join(*paths))]
    if name == "gettemppath":
        return call.world.places.temps[:1]
    if name.startswith("isnullor"):
        return [UNKNOWN] if UNKNOWN in paths[0] else TRUE * (not paths[0])
    if not kind.endswith(("file]", "directory]")) or not paths[0]:
        return [UNKNOWN]
    if name == "exists":
        return exists(call, paths)
    if name == "delete" and not windows.check_sweep(call, paths[0], args[1:] == TRUE):
        call.delete_or_doubt(paths[0], recursive=args[1:] == TRUE)
    elif name.startswith("read"):
        call.world.in_hand.add(call.path(paths[0]))
    elif name.startswith("writeall"):
        call.make(paths[0])
    elif name in ("move", "copy"):
        program = ["mv" if name == "move" else "cp", *["-n"] * (args[2:] != TRUE)]
        call.run([*program, "--", *paths[:2]])
    return [UNKNOWN]

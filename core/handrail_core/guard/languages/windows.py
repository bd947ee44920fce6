"""What PowerShell and cmd share: brackets, the environment, Windows paths and file operations."""

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from handrail_core.base import places
from handrail_core.guard.bash.expand import matches
from handrail_core.guard.limits import check_nesting
from handrail_core.guard.model.stream import UNKNOWN, Stream
from handrail_core.guard.programs import name_of
from handrail_core.guard.programs.call import Call
from handrail_core.snapshots import rebuildable

_PERSONAL = r"(?i)[a-z]:/Users/[^/]+/(?:Documents|Desktop|Pictures|Downloads|OneDrive|\.ssh)"
_ALWAYS_SET = (
    r"(?i)program\w+(?:\(x86\))?|systemroot|windir|systemdrive|homedrive|username|computername"
    r"|public|onedrive|random|date|time|errorlevel"
)
_READ_BACKSLASHES = ("cmd", "powershell", "pwsh", "robocopy")


class Item(NamedTuple):
    """A word, or an opening bracket with what it holds."""

    text: str
    inside: "list[Item] | None" = None
    glued: bool = False  # no space comes before it


def parse(pattern: str, text: str) -> list[Item]:
    """The pattern's first group is a token. What else it matches is skipped."""
    open_lists: list[list[Item]] = [[]]
    end = -1
    for found in re.finditer(pattern, text):
        if not (token := found[1]):
            continue
        glued, end = found.start() == end, found.end()
        if token in ("(", "{", "@(", "$(", "@{"):
            inside: list[Item] = []
            open_lists[-1].append(Item(token, inside, glued))
            open_lists.append(inside)
            check_nesting(len(open_lists))
        elif token not in (")", "}"):
            open_lists[-1].append(Item(token, None, glued))
        elif open_lists[1:]:
            open_lists.pop()
    return open_lists[0]


def split(items: Sequence[Item], marks: Sequence[str]) -> list[list[Item]]:
    parts: list[list[Item]] = [[]]
    for item in items:
        if item.text.lower() in marks:
            parts.append([])
        else:
            parts[-1].append(item)
    return parts


def environment(call: Call, name: str) -> str:
    """A variable that nothing has set is empty."""
    for known, value in reversed(call.shell.variables.items()):
        if known.lower() == name.lower():
            return "".join(value[:1])
    home, temp = call.world.places.home, call.world.places.temps[0]
    usual = {"userprofile": home, "homepath": home, "temp": temp, "tmp": temp}
    usual |= {"appdata": f"{home}/AppData/Roaming", "localappdata": f"{home}/AppData/Local"}
    hidden = re.fullmatch(_ALWAYS_SET, name) or "sourced" in call.shell.options
    return usual.get(name.lower(), UNKNOWN if hidden else "")


def path_of(call: Call, word: str) -> str:
    path = word.replace("\\", "/").removeprefix("//?/")
    if re.match(r"~(?:/|$)", path):
        return call.world.places.home + path[1:]
    if path[1:3] == ":/" and call.disk.is_folder(mount := f"/mnt/{path[0].lower()}"):  # in WSL
        return mount + path[2:]
    return path


def is_out_of_sight(path: str) -> bool:
    """On a share or a drive whose files cannot be looked at, and not named like build output."""
    hidden = path.startswith("//") or (os.name != "nt" and path[1:3] == ":/")
    return hidden and not rebuildable.by_name(path.lower())


def fits(name: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(name.lower(), p.lower().replace("*.*", "*")) for p in patterns)


def glob(call: Call, path: str) -> list[str]:
    if UNKNOWN in path or not re.search(r"[*?]", path):
        return [path]
    return matches(call.shell, path.replace("[", "[[]").replace("*.*", "*"), hidden=True)


def below(call: Call, folder: str, recursive: bool) -> Iterator[str]:
    call.world.deadline.check()
    if UNKNOWN in folder:
        yield f"{folder}/{UNKNOWN}"
    for name, child in node.entries() if (node := call.node(folder)) else ():
        if name != ".git":
            yield (path := f"{folder.rstrip('/')}/{name}")
            if recursive and child.kind == "folder" and not rebuildable.is_tool_folder(name):
                yield from below(call, path, recursive)


def check_sweep(call: Call, path: str, recursive: bool) -> bool:
    """Stop what reaches further than the files in sight. True if it is a catastrophe."""
    folder, slash, name = path.rpartition("/")
    everything = recursive and name in ("*", "*.*")
    if everything and call.check_place(call.path(folder + slash or "."), "empty"):
        return True
    unseen = is_out_of_sight(path) and not places.is_system(path)
    if unseen and (recursive or "*" in name or re.match(_PERSONAL, path)):
        call.world.endanger(f"delete {path}, whose files Handrail cannot see")
    return False


def rename(call: Call, path: str, name: str) -> None:
    """Windows refuses to rename over another file."""
    folder, slash, _ = path.rpartition("/")
    call.run(["mv", "-n", "-T", "--", path, name if "/" in name else folder + slash + name])


def start(call: Call, argv: list[str], piped: Sequence[str] = ()) -> list[str]:
    """Run another program, and give the lines that it prints."""
    shell = call.child()
    shell.stdin, shell.stdout = Stream("".join(f"{line}\n" for line in piped)), Stream()
    program, *args = argv
    if name_of(program) not in _READ_BACKSLASHES:
        args = [word if " " in word else word.replace("\\", "/") for word in args]
    shell.run([path_of(call, program), *args])
    call.world.take_names(shell.stdout)
    return shell.stdout.text.splitlines()

"""What a text in the `apply_patch` format does to files. Several agents edit with it."""

import re
from typing import NamedTuple

_HEAD = r"(?m)^([ \t]*+)\*\*\* *+((?:Add|Update|Delete|Move) ++File|Move to):(.*)"


class Patch(NamedTuple):
    paths: list[str]  # all that it names
    commands: list[list[str]]  # its deletions and moves, as a shell would make them

    def whole(self) -> list[list[str]]:
        """Those commands, and one that adds to each of the other files."""
        gone = {command[2] for command in self.commands}
        written = [path for path in self.paths if path not in gone]
        return self.commands + ([["tee", "-a", "--", *written]] if written else [])


def read(text: str) -> Patch:
    paths: list[str] = []
    commands: list[list[str]] = []
    added, updated = set(), ""
    for indent, head, rest in re.findall(_HEAD, text):
        kind, path = " ".join(head.split()), rest.strip()
        if not path or (indent and updated):  # within a change, that is a line of the file
            continue
        if kind == "Move File":
            updated, _, path = (word.strip() for word in path.partition("->"))
            paths.append(updated)
        if kind == "Delete File":
            commands.append(remove(path))
        elif kind == "Add File":
            added.add(path)
        elif kind != "Update File" and updated and path:
            commands.append(move(updated, path))
        updated = path if kind in ("Update File", "Move to") else ""
        paths.append(path)
    # To delete a file and add it again is how a model writes it anew.
    return Patch(paths, [one for one in commands if one[0] != "rm" or one[-1] not in added])


def remove(path: str) -> list[str]:
    return ["rm", "--", path]


def move(source: str, target: str) -> list[str]:
    return ["mv", "--", source, target]

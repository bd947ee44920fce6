"""What flows through pipes and into files."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from handrail_core.guard.model.disk import Node

UNKNOWN = "\0"  # stands for text that only running the command would tell; no real argument has it
Status = bool | None  # whether a step succeeds; None if only running it would tell

_LONGEST = 4 << 20
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "0": "\n", "\\": "\\", "'": "'", '"': '"'}


class Stream:
    """NUL-separated lists are carried with newlines."""

    def __init__(self, text: str = "", heard: bool = True) -> None:
        self.text = text
        self.heard = heard  # whether anything reads it
        self.holds: list[Node] = []  # files that it carries whole, as an archive or a patch does
        self.members: list[str] = []  # names that unpacking it would write
        self.derived: set[str] = set()  # files that it was made from
        self.among: set[str] = set()  # where the files lie that its unknown text may name

    def write(self, text: str) -> None:
        if self.heard:
            self.text = self.text + text if len(self.text) < _LONGEST else UNKNOWN

    def write_lines(self, lines: list[str]) -> None:
        self.write("".join(f"{line}\n" for line in lines))

    def pour(self, other: "Stream") -> None:
        self.write(other.text)
        self.holds += other.holds
        self.derived |= other.derived
        self.among |= other.among


def unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[0]), text)

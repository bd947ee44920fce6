from typing import NamedTuple


class Fault(NamedTuple):
    line: int  # from 1
    cause: str


class Report(NamedTuple):
    fault: Fault
    introduced: bool  # by the edit; otherwise the file had it already


def line_at(source: bytes, offset: int) -> int:
    return source.count(b"\n", 0, offset) + 1


def line_start(source: bytes, offset: int) -> int:
    return source.rfind(b"\n", 0, offset) + 1


def indentation(line: bytes) -> int:
    return len(line) - len(line.lstrip())

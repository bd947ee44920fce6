"""Words to arguments: braces, `~`, variables, substitutions, splitting and globs."""

import glob
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from handrail_core.guard.bash import syntax as s
from handrail_core.guard.limits import LARGEST_COMMAND
from handrail_core.guard.model.stream import UNKNOWN

if TYPE_CHECKING:
    from handrail_core.guard.bash.shell import Shell

_LONGEST_RANGE = 1000
_BRACES = r"\{([^{},]*+,[^{}]*+|-?\d{1,9}\.\.-?\d{1,9})\}"
_SLOT = "\x01"  # holds a quoted part's place while braces are worked out


class Unset(Exception):
    """The shell gives up, as on `${name:?}` or under `set -u`."""


def arguments(shell: "Shell", words: Iterable[s.Word]) -> list[str]:
    found = []
    for word in words:
        for variant in _braces(shell, word):
            for field in _fields(shell, variant):
                text = "".join(part.value for part in field)
                wild = any(not part.quoted and glob.has_magic(part.value) for part in field)
                matched = matches(shell, _pattern(field)) if wild and UNKNOWN not in text else []
                found += matched or ([] if wild and "nullglob" in shell.options else [text])
    return found


def text(shell: "Shell", word: s.Word) -> str:
    """As in an assignment: no splitting and no globs."""
    joined = "".join(" ".join(_values(shell, part)) for part in _tilde(shell, word))
    return joined if len(joined) <= LARGEST_COMMAND else UNKNOWN


def pattern(shell: "Shell", word: s.Word) -> str:
    return _pattern([s.Text(" ".join(_values(shell, part)), part.quoted) for part in word])


def matches(shell: "Shell", pattern: str, hidden: bool = False) -> list[str]:
    hidden = hidden or "dotglob" in shell.options
    *folders, last = pattern.split("/")
    found = [""]
    for name in folders:
        deep = name == "**" and "globstar" in shell.options
        steps = (path for above in found for path in _step(shell, above, name, hidden))
        found = [path if deep else f"{path}/" for path in steps]
    paths = (path for above in found for path in _step(shell, above, last, hidden))
    nodes = ((path, shell.node(path, follow=False)) for path in paths)
    return [path for path, node in nodes if node and (last or node.kind == "folder")]


def deep_matches(shell: "Shell", pattern: str, hidden: bool = False) -> list[str]:
    """As a library expands a pattern, where `**` spans folders."""
    shell = shell.subshell()
    shell.options.add("globstar")
    return matches(shell, pattern, hidden)


def _step(shell: "Shell", above: str, name: str, hidden: bool) -> Iterator[str]:
    shell.world.deadline.check()
    if not glob.has_magic(name):
        yield above + name
        return
    folder = shell.node(above or ".")
    entries = folder.entries() if folder else []
    entries = [entry for entry in entries if hidden or name[0] == "." or entry[0][0] != "."]
    if name == "**" and "globstar" in shell.options:
        yield above
        for child, node in entries:
            if node.kind == "folder" and child != "node_modules":
                yield from _step(shell, f"{above}{child}/", name, hidden)
    else:
        name = name.replace("[^", "[!")
        yield from (above + child for child, _ in entries if fnmatchcase(child, name))


def _pattern(field: list[s.Text]) -> str:
    return "".join(glob.escape(part.value) if part.quoted else part.value for part in field)


def _braces(shell: "Shell", word: s.Word) -> Iterator[s.Word]:
    bare = [part.value if isinstance(part, s.Text) and not part.quoted else None for part in word]
    if not any(value and "{" in value for value in bare):
        yield word
        return
    pending = ["".join(value or f"{_SLOT}{n}{_SLOT}" for n, value in enumerate(bare))]
    while pending:
        shell.world.deadline.check()
        spelling = pending.pop()
        if found := re.search(_BRACES, spelling):
            before, after = spelling[: found.start()], spelling[found.end() :]
            pending += [before + choice + after for choice in reversed(_choices(found[1]))]
        else:
            pieces = enumerate(spelling.split(_SLOT))
            yield tuple(word[int(p)] if n % 2 else s.Text(p, False) for n, p in pieces if p)


def _choices(inside: str) -> list[str]:
    if "," in inside:
        return inside.split(",")
    first, last = inside.split("..")
    low, high = sorted((int(first), int(last)))
    width = len(first) if first.startswith("0") else 0
    if high - low > _LONGEST_RANGE:
        return [UNKNOWN]
    return [str(number).zfill(width) for number in range(low, high + 1)]


def _tilde(shell: "Shell", word: s.Word) -> s.Word:
    first = word[0] if word else None
    if not isinstance(first, s.Text) or first.quoted or "~" not in first.value:
        return word
    found = re.match(r"(\w+=)?~(?=/|$)", first.value)
    if not found or (found.end() == len(first.value) and word[1:]):
        return word
    home = shell.variable("HOME") or shell.world.places.home
    rest = s.Text(first.value[found.end() :], False)
    return (s.Text((found[1] or "") + home, True), rest, *word[1:])


def _fields(shell: "Shell", word: s.Word) -> list[list[s.Text]]:
    fields: list[list[s.Text]] = [[]]
    for part in _tilde(shell, word):
        values = _values(shell, part)
        if not isinstance(part, s.Text) and not part.quoted:
            separators = shell.variables.get("IFS", [" \t\n"])[0]
            joined = (separators[:1] or " ").join(values)
            values = re.split(f"[{re.escape(separators)}]+", joined) if separators else values
        for index, value in enumerate(values):
            if index:
                fields.append([])
            if value or part.quoted:
                fields[-1].append(s.Text(value, part.quoted))
    return [field for field in fields if field]


def _values(shell: "Shell", part: s.Part) -> list[str]:
    if isinstance(part, s.Text):
        return [part.value]
    if isinstance(part, s.Substitution):
        return [shell.substitute(part)]
    values = shell.lookup(part.name)
    if values and part.name not in ("@", "*"):
        values = _elements(shell, part, values) if part.subscript else values[:1]
    if part.operator.lstrip(":") in ("-", "=", "?", "+"):
        return _default(shell, part, values)
    if values is None and "nounset" in shell.options:
        raise Unset
    values = [""] if values is None else values
    return [_trimmed(shell, part, value) for value in values] if part.operator else values


def _elements(shell: "Shell", part: s.Variable, values: list[str]) -> list[str] | None:
    """An associative array is kept as it was written, as `[key]=value` words."""
    pairs = (re.fullmatch(r"(?s)\[(.*?)\]=(.*)", value) or value for value in values)
    array = dict(
        (str(index), pair) if isinstance(pair, str) else (pair[1], pair[2])
        for index, pair in enumerate(pairs)
    )
    if part.subscript in ("@", "*"):
        return list(array if part.keys else array.values())
    key = part.subscript.strip("\"'")
    if key not in array and not key.isdecimal():
        key = shell.variable(key.strip("${}"))
    return [array[key]] if key in array else None if key.isdecimal() else [UNKNOWN]


def _default(shell: "Shell", part: s.Variable, values: list[str] | None) -> list[str]:
    missing = values is None or (part.operator[0] == ":" and not any(values))
    if part.operator[-1] == "+":
        return [""] if missing else [text(shell, part.operand)]
    if values is not None and not missing:
        return values
    if part.operator[-1] == "?":
        raise Unset
    value = text(shell, part.operand)
    if part.operator[-1] == "=":
        shell.variables[part.name] = [value]
    return [value]


def _trimmed(shell: "Shell", part: s.Variable, value: str) -> str:
    wanted = pattern(shell, tuple(piece._replace(quoted=False) for piece in part.operand))
    if UNKNOWN in value + wanted or len(value) > 4096:
        return UNKNOWN
    if part.operator in (",,", "^^") and not wanted:
        return value.lower() if part.operator == ",," else value.upper()
    if part.operator == ":" and (span := re.fullmatch(r"(\d+)(?::(\d+))?", wanted)):
        return value[int(span[1]) :][: int(span[2]) if span[2] else None]
    cuts = range(len(value) + 1)
    if part.operator in ("#", "##"):
        ends = [cut for cut in cuts if fnmatchcase(value[:cut], wanted)] or [0]
        return value[ends[0 if part.operator == "#" else -1] :]
    if part.operator in ("%", "%%"):
        starts = [cut for cut in cuts if fnmatchcase(value[cut:], wanted)] or [len(value)]
        return value[: starts[-1 if part.operator == "%" else 0]]
    if part.operator in ("/", "//") and not re.search(r"[*?[]|^[#%/]", wanted):
        old, _, new = wanted.partition("/")
        return value.replace(old, new, 1 if part.operator == "/" else -1)
    return UNKNOWN

"""`sed`, `awk` and the like, as far as they pick file names or write files."""

import re
from collections.abc import Iterator
from functools import partial

from handrail_core.contracts import patches
from handrail_core.guard.model.stream import UNKNOWN, Status, unescape
from handrail_core.guard.programs.call import Call, Options
from handrail_core.guard.programs.filters import LONGEST_LINE, Filter, apply, in_time, regex

_SUBSTITUTION = (
    r"s(?P<mark>[/|#,@:])(?P<old>(?:\\.|(?!\1).)*+)\1(?P<new>(?:\\.|(?!\1).){0,200}+)\1"
    r"(?P<flags>[gp]*+)(?:; *+|$)"
)
_PRINTED = r'\$(\d|NF)|"([^"]*)"'
_AWK = (
    r"\s*+(?:(?:\$(?P<tested>\d|NF)\s*+)?(?P<no>!?)"
    r'(?:~?\s*+/(?P<pattern>[^/]*)/|==?\s*+"(?P<text>[^"]*)")|NR\s*>\s*(?P<skip>\d))?'
    rf"\s*+\{{\s*print(?P<printed>(?: ?(?:{_PRINTED}))*+);?\s*\}}\s*"
)


def sed(call: Call) -> Status:
    in_place = [arg for arg in call.args if re.match(r"-[nEr]*i|--in-place", arg)]
    options = Options((arg for arg in call.args if arg and arg not in in_place), "-e -f")
    script = ";".join(options.values("-e") or options.operands[:1])
    files = options.operands[0 if options.has("-e -f") else 1 :]
    if not in_place:
        apply(call, files, _substitutions(call, script, options))
        return None
    suffix = re.sub(r"^(?:--in-place=?|-[nEr]*i)", "", in_place[0])
    silent = options.has("-n") or re.match(r"-[Er]*n", in_place[0])
    empties = re.fullmatch(r"(?:1,\$|/\^?(?:\.\*)?/)? ?d", script) or (silent and "p" not in script)
    for word in files:
        if node := call.node(word):
            if suffix:
                call.world.replace(call.path(word + suffix), node.copy())
            if empties:
                call.write(word)
            else:
                call.edit(word)
        elif UNKNOWN in word:
            call.doubt(word)
    return None


def _substitutions(call: Call, script: str, options: Options) -> Filter | None:
    """For a script that is nothing but `s` commands."""
    found = list(re.finditer(_SUBSTITUTION, script[:LONGEST_LINE]))
    patterns = [one for step in found if (one := regex(step["old"], options.has("-E -r")))]
    if "".join(step[0] for step in found) != script or len(patterns) != len(found):
        return None

    def change(lines: list[str]) -> Iterator[str]:
        for line in in_time(call, lines):
            printed = not options.has("-n")
            for step, pattern in zip(found, patterns, strict=True):
                fill, most = partial(_replacement, step["new"]), "g" not in step["flags"]
                line, hits = (
                    pattern.subn(fill, line, most) if len(line) <= LONGEST_LINE else (UNKNOWN, 1)
                )
                printed |= bool(hits) and "p" in step["flags"]
            if printed:
                yield line

    return lambda lines: list(change(lines))


def _replacement(layout: str, found: re.Match[str]) -> str:
    groups = {"&": found[0]} | {f"\\{n}": text for n, text in enumerate(found.groups(""), 1)}
    return re.sub(
        r"&|\\.", lambda mark: groups.get(mark[0], unescape(mark[0]).lstrip("\\")), layout
    )


def awk(call: Call) -> Status:
    options = call.options("-F -v -f -i")
    program = "".join(options.operands[:1])
    for command in re.findall(r'\bsystem\("([^"]*)"\)', program):
        call.child().script(command)
    for file in re.findall(r'\bprintf?\b[^;{}()>]*>\s*"([^"]+)"\s*[;}]', program):
        call.make(file)
    for word in options.operands[1:] if "inplace" in options.values("-i") else ():
        call.edit(word)
    apply(call, options.operands[1:], _columns(call, program, options.value("-F") or None))
    return None


def in_place(call: Call) -> Status:
    """`sd` always edits its files, and `yq` when it is told to."""
    options = call.options()
    edits = not options.has("-p --preview") if call.name == "sd" else options.has("-i --inplace")
    for word in options.operands[2 if call.name == "sd" else 1 :] if edits else ():
        call.edit(word)
    return call.opaque()


def apply_patch(call: Call) -> Status:
    """Some agents offer it as a command in their shell."""
    for command in patches.read(call.args[0] if call.args else call.input()).whole():
        call.run(command)
    return None


def _columns(call: Call, program: str, separator: str | None) -> Filter | None:
    """For a program that prints fields and text for the lines that pass one test."""
    found = re.fullmatch(_AWK, program)
    if not found:
        return None
    exact = found["text"] is not None
    pattern = regex(f"^{re.escape(found['text'])}$" if exact else found["pattern"] or "", True)
    parts = re.findall(_PRINTED, found["printed"] or "$0")

    def pick(lines: list[str]) -> Iterator[str]:
        for line in in_time(call, lines[int(found["skip"] or 0) :]):
            fields = line.split(separator)
            row = {str(n): field for n, field in enumerate([line, *fields])}
            row["NF"] = "".join(fields[-1:])
            value = row.get(found["tested"] or "0", "")[:LONGEST_LINE]
            if pattern and bool(pattern.search(value)) != bool(found["no"]):
                yield "".join(row.get(field, text) for field, text in parts)

    return (lambda lines: list(pick(lines))) if pattern else None

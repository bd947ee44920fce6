"""Commands that decide whether the next step runs."""

from fnmatch import fnmatchcase

from handrail_core.guard.model.stream import UNKNOWN, Status
from handrail_core.guard.programs.call import Call
from handrail_core.guard.programs.filters import LONGEST_LINE, regex

_KINDS = {"-f": "file", "-d": "folder", "-L": "link", "-h": "link"}


def test(call: Call) -> Status:
    return _evaluate(call, call.args if call.name == "test" else call.args[:-1])


def compare(call: Call) -> Status:
    """`cmp` and `diff`. Of two files that are the same, either keeps the other's content."""
    options = call.options()
    nodes = [node for node in map(call.node, options.operands) if node]
    exact = all(name in ("-s", "-q", "-u", "--silent", "--brief") for name, _ in options.given)
    if not (exact and len(nodes) == len(options.operands) == 2 and call.world.looks_closely()):
        return call.opaque()
    one, other = nodes
    if call.world.surprises or one.content or other.content or UNKNOWN in one.text() + other.text():
        return call.opaque()
    same = one.text() == other.text()
    if same:
        twins = one.copy(), other.copy()
        other.append().holds.append(twins[0])
        one.append().holds.append(twins[1])
    call.stdout.write("" if same else UNKNOWN)
    call.stdout.derived |= one.sources() | other.sources()
    return same


def _evaluate(call: Call, words: list[str]) -> Status:
    if "(" in words:
        return None
    for joiners, decisive in ((("||", "-o"), True), (("&&", "-a"), False)):
        if cut := next((n for n, word in enumerate(words) if n and word in joiners), 0):
            sides = {_evaluate(call, words[:cut]), _evaluate(call, words[cut + 1 :])}
            return decisive if decisive in sides else None if None in sides else not decisive
    if words[:1] == ["!"]:
        inner = _evaluate(call, words[1:])
        return None if inner is None else not inner
    return None if any(UNKNOWN in word for word in words) else _simple(call, words)


def _simple(call: Call, words: list[str]) -> Status:
    match words:
        case [] | ["-n" | "-z"] if call.name == "[[" or not words:
            return words == ["-z"]
        case [text] | ["-n", text]:
            return bool(text)
        case ["-z", text]:
            return not text
        case ["-e" | "-f" | "-d" | "-L" | "-h" | "-s" | "-r" | "-w" | "-x" as flag, word]:
            node = call.node(word, follow=_KINDS.get(flag) != "link")
            if node is None:
                return call.missing()
            if flag == "-s":
                return None if node.text() == UNKNOWN else bool(node.text())
            return node.kind == _KINDS.get(flag, node.kind)
        case [left, "=" | "==" | "!=" as sign, right]:
            same = left == right or (call.name == "[[" and fnmatchcase(left, right))
            return same == (sign != "!=")
        case [text, "=~", source] if pattern := regex(source, extended=True):
            return bool(pattern.search(text[:LONGEST_LINE]))
        case [left, "-eq" | "-ne" | "-gt" | "-lt" | "-ge" | "-le" as sign, right]:
            if left.isdecimal() and right.isdecimal():
                return bool(getattr(int(left), f"__{sign[1:]}__")(int(right)))
    return None

"""Programs whose output can be told without running them."""

import posixpath
import re
import time

from handrail_core.guard.model.disk import Node
from handrail_core.guard.model.stream import UNKNOWN, Status, unescape
from handrail_core.guard.programs.call import Call

_PLACEHOLDER = r"%[-\d.]*[a-zA-Z]"


def echo(call: Call) -> Status:
    args = call.args
    if call.name == "printf":
        return _printf(call, args[1:] if args[:1] == ["--"] else args)
    flags = args[0] if args and re.fullmatch(r"-[neE]+", args[0]) else ""
    text = " ".join(args[bool(flags) :]) or ("y" if call.name == "yes" else "")
    call.stdout.write((unescape(text) if "e" in flags else text) + ("" if "n" in flags else "\n"))
    return True


def _printf(call: Call, args: list[str]) -> Status:
    if args[:1] == ["-v"] and args[1:]:
        call.shell.variables[args[1]] = [UNKNOWN]
        return True
    pieces, values = re.split(_PLACEHOLDER, unescape("".join(args[:1]))), args[1:]
    slots = len(pieces) - 1
    for start in range(0, len(values), slots) if slots and values else [0]:
        filled = values[start : start + slots] + [""] * (slots + 1)
        call.stdout.write("".join(a + b for a, b in zip(pieces, filled, strict=False)))
    return True


def cat(call: Call) -> Status:
    for word in call.options().operands or ["-"] if call.stdout.heard else ():
        call.stdout.pour(call.stdin if word == "-" else call.shell.read(word))
    return None


def list_folder(call: Call) -> Status:
    options = call.options("-I --ignore")
    words = options.operands or ["."]
    nodes = [(word, node) for word in words if (node := call.node(word))]
    if options.has("-l -R -I --ignore"):
        call.lists(words)
    elif call.stdout.heard:
        found = [(w, node) for w, node in nodes if node.kind != "folder" or options.has("-d")]
        for word, node in nodes:
            if (word, node) not in found:
                found += [e for e in node.entries() if options.has("-a -A") or e[0][0] != "."]
        if options.has("-t"):
            found.sort(key=lambda entry: -entry[1].modified())
        call.stdout.write_lines([name for name, _ in found][:: -1 if options.has("-r") else 1])
    return len(nodes) == len(words) or call.missing()


def spell_path(call: Call) -> Status:
    first, *rest = call.options().operands or [""]
    if call.name == "pwd":
        answer = call.shell.cwd
    elif first == UNKNOWN:
        answer = UNKNOWN
    elif call.name == "dirname":
        answer = posixpath.dirname(first.rstrip("/")) or "."
    elif call.name == "basename":
        answer = posixpath.basename(first.rstrip("/")).removesuffix("".join(rest[:1]))
    else:
        answer = call.path(first)
    call.stdout.write_lines([answer])
    return True


def which(call: Call) -> Status:
    call.stdout.write_lines([f"/usr/local/bin/{name}" for name in call.options().operands])
    return None


def make_temp(call: Call) -> Status:
    options = call.options("-p")
    node = Node("folder" if options.has("-d --directory") else "file")
    template = "".join(options.operands[:1]) or "tmp."
    in_temp = not options.operands or options.has("-t")
    folder = options.value("-p --tmpdir") or (call.world.places.temps[0] if in_temp else ".")
    path = call.path(posixpath.join(folder, f"{template}{len(call.disk.written)}-new"))
    call.disk.put(path, node)
    call.stdout.write_lines([path])
    return True


def date(call: Call) -> Status:
    plain = len(call.args) == 1 and re.fullmatch(r"\+(?:%[YymdHMSFT]|[\w.:-])+", call.args[0])
    call.stdout.write_lines([time.strftime(call.args[0][1:]) if plain else f"date{UNKNOWN}"])
    return True


def describe(call: Call) -> Status:
    """Programs that print a line about each file that they are given."""
    text = call.stdin.text
    if call.name == "wc" and call.args in (["-c"], ["-l"]) and UNKNOWN not in text:
        size = text.count("\n") if call.args == ["-l"] else len(text.encode(errors="replace"))
        call.stdout.write_lines([str(size)])
    else:
        call.lists(call.options().operands)
    return None

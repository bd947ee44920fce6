"""Commands that change the shell itself."""

import re

from handrail_core.base import places
from handrail_core.guard.bash.flow import Leave
from handrail_core.guard.model.stream import UNKNOWN, Status
from handrail_core.guard.programs.call import AWAY, Call

_SHORT_OPTIONS = {"e": "errexit", "u": "nounset", "C": "noclobber"}
_LONGEST_SOURCED = 32 << 10


def change_folder(call: Call) -> Status:
    shell, operands = call.shell, call.options().operands
    target = operands[0] if operands else shell.variable("HOME")
    if call.name == "popd":
        if not shell.folders:
            return False
        target = shell.folders.pop()
    elif target == "-":
        target = shell.variable("OLDPWD")
    path = call.path(target)
    if not (call.disk.is_folder(path) or UNKNOWN in path or path.startswith(AWAY)):
        above = next(filter(None, map(call.disk.get, places.lineage(path))))
        if not call.world.surprises:
            return False
        if above.origin or above.kind != "folder":
            shell.hoped_cwd = path
            return None
        call.make_folder(target)  # inside a clone or an unpacked archive
    if call.name == "pushd":
        shell.folders.append(shell.cwd)
    shell.variables["OLDPWD"] = [shell.cwd]
    shell.cwd = places.join(shell.cwd, target) if shell.away else path
    return True


def constant(call: Call) -> Status:
    return call.name != "false"


def leave(call: Call) -> Status:
    code = call.args[0] if call.args else UNKNOWN
    raise Leave(call.name, None if UNKNOWN in code else code == "0")


def set_options(call: Call) -> Status:
    options = call.shell.options
    if call.name == "shopt":
        change = options.update if "-s" in call.args else options.difference_update
        change(call.args[1:])
        return True
    args = iter(call.args)
    for arg in args:
        if arg == "--" or not arg.startswith(("-", "+")):
            call.shell.arguments = [call.shell.arguments[0], *([] if arg == "--" else [arg]), *args]
            break
        names = [next(args, "") if c == "o" else _SHORT_OPTIONS.get(c, "") for c in arg[1:]]
        (options.update if arg[0] == "-" else options.difference_update)(names)
    return True


def unset(call: Call) -> Status:
    for name in call.args:
        call.shell.variables.pop(name, None)
    return True


def shift(call: Call) -> Status:
    number = int(call.args[0]) if call.args and call.args[0].isdecimal() else 1
    call.shell.arguments = call.shell.arguments[:1] + call.shell.arguments[1 + number :]
    return True


def read(call: Call) -> Status:
    options, variables = call.options("-d -p -t -n -N -u -a"), call.shell.variables
    names = options.operands or options.values("-a") or ["REPLY"]
    call.world.take_names(call.stdin)
    if call.name != "read":
        variables[names[0]], call.stdin.text = call.stdin.text.splitlines(), ""
        return True
    line, newline, call.stdin.text = call.stdin.text.partition("\n")
    call.world.in_hand |= call.stdin.derived
    separators = variables.get("IFS", [" \t"])[0]
    most = 0 if options.has("-a") else len(names) - 1
    fields = [line.strip(separators)]
    if separators and (most or options.has("-a")):
        fields = re.split(f"[{re.escape(separators)}]+", fields[0], maxsplit=most)
    fields += [UNKNOWN if UNKNOWN in line else ""] * (len(names) - len(fields))
    for index, name in enumerate(names):
        variables[name] = fields if options.has("-a") else [fields[index]]
    return bool(newline) or UNKNOWN in line


def evaluate(call: Call) -> Status:
    text = " ".join(call.args)
    if UNKNOWN in text:
        call.world.needs_facts()
        call.shell.options.add("sourced")
    return call.shell.source(text)


def source(call: Call) -> Status:
    node = call.node(call.args[0]) if call.args else None
    text = node.text() if node else UNKNOWN
    if text == UNKNOWN or len(text) > _LONGEST_SOURCED or call.args[0].endswith("/activate"):
        call.shell.options.add("sourced")  # any variable may have a value now
        return call.opaque()
    try:
        with call.world.in_script():
            return call.shell.source(text)
    except Leave as leaving:
        return leaving.status


def trap(call: Call) -> Status:
    if {"EXIT", "0"} & set(call.args[1:]):
        call.shell.traps = [call.args[0]]
    return True

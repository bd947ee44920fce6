"""Damage to the machine, and to Handrail itself."""

import re

from handrail_core.base import places
from handrail_core.guard.model.stream import Status
from handrail_core.guard.model.world import SWITCHES_OFF
from handrail_core.guard.programs.call import Call

_LOOSENS = (
    r"(?i)(?:stop\b|disconnect|uninstall|allow|rules (?:allow|remove)"
    r"|config set (?:reflexes\.guard (?!true)|guard))"
)


def permissions(call: Call) -> Status:
    options = call.options()
    for word in options.operands:
        path = call.path(word)
        call.world.protect(path)
        own = places.within(path, call.world.places.home)
        sweeping = places.is_system(path) or path == call.world.places.home
        harmless = (own or path == "/usr/local") and call.name != "chmod"
        if options.has("-R --recursive") and sweeping and not harmless and not call.shell.away:
            what = f"change the permissions of everything in {path}"
            call.world.endanger(what, catastrophe=not own)
    return None


def kill(call: Call) -> Status:
    if call.name == "kill" and call.args[1:] and call.args[-1] == "-1":
        call.world.endanger("end every process of this user")
    if call.name != "kill" and any(
        re.fullmatch(r"(?i)\W*handrail(?:\W.*|_desktop)?", a) for a in call.args
    ):
        call.world.endanger(SWITCHES_OFF)
    return None


def handrail(call: Call) -> Status:
    options = call.options()
    elsewhere = call.shell.variable("HANDRAIL_HOME") != call.world.env.get("HANDRAIL_HOME", "")
    own_home = elsewhere and call.shell.variable("HOME") != call.world.env.get("HOME", "")
    if re.match(_LOOSENS, " ".join(options.operands)) and not (
        own_home or options.has("--help -h --dry-run --list")
    ):
        call.world.endanger(SWITCHES_OFF)
    if options.operands[:1] == ["forget"] and not (
        elsewhere or options.has("--help -h --dry-run --list --undo")
    ):
        call.world.endanger("delete a project's history and its undo snapshots from Handrail")
    return call.opaque()

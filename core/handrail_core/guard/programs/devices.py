"""Phones, emulators and WSL distributions. An app's data there is taken to have no copy."""

import re

from handrail_core.guard.bash.shell import Away
from handrail_core.guard.model.stream import Status
from handrail_core.guard.programs.call import Call, Options
from handrail_core.guard.programs.service_table import APP, DEVICE, MACHINE

_LASTING = (
    r"^/(?:sdcard|storage/emulated/0|storage/self/primary)(?:/\*?$|/(?:DCIM|Pictures|Movies|Music"
    r"|Documents|WhatsApp|Android)|/Download/?\*?$)|^/data(?:/\*?$|$|/data|/user|/media)"
    r"|^/(?:databases|shared_prefs|files)(?:/|$)|\.(?:db|sqlite3?)$"
)
_ERASES_AN_APP = r"(?:^|[;&|] ?|su -c .?)(?:pm|cmd package) (?:clear|uninstall) ([^;&|]*)"
_RESETS = r"--wipe_data|MASTER_CLEAR|FACTORY_RESET|\btwrp wipe|\bcontent delete(?!.* --where)"


def adb(call: Call) -> Status:
    verb, *rest = call.options("-s -t -H -P -L", stop=True).operands or [""]
    if verb == "uninstall":
        _erase(call, rest)
    elif verb in ("shell", "exec-out"):
        line = " ".join(Options(rest, stop=True).operands) or call.input()
        for words in re.findall(_ERASES_AN_APP, line.replace("\n", ";")):
            _erase(call, words.split())
        if re.search(_RESETS, line):
            call.world.endanger(f"{DEVICE} (adb {verb} {line})")
        shell = call.shell.elsewhere(Away("on a device", _LASTING))
        shell.script(re.sub(r"\b(?:run-as \S+|su (?:0|root)) ", "", line))
    return call.opaque()


def _erase(call: Call, words: list[str]) -> None:
    options = Options(words, "--user")
    package = "".join(options.operands[:1])
    if package and not (options.has("-k --cache-only") or package.endswith(".test")):
        call.world.endanger(f"{APP} ({package})")


def wsl(call: Call) -> Status:
    options = call.options("-d --distribution -u --user --cd", stop=True)
    if options.has("--unregister"):
        call.world.endanger(f"{MACHINE} (wsl {' '.join(call.args)})")
    elif options.has("-e --exec") or " " in "".join(options.operands[1:]):
        return call.run(options.operands)
    elif not options.has("--export --import --install -t --terminate -s --set-default"):
        return call.child().script(" ".join(options.operands))
    return call.opaque()

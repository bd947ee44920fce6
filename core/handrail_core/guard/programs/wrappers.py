"""Programs that run another program."""

import re

from handrail_core.guard.model.stream import UNKNOWN, Status
from handrail_core.guard.model.world import SWITCHES_OFF
from handrail_core.guard.programs.call import Call, Options

# A wrapper's options that take a value, and how many operands come before the command.
_WRAPPERS = {
    "sudo": ("-u -g -h -p -C -D -R -T -U --user --group --chdir", 0),
    "doas": ("-u", 0),
    "env": ("-u --unset -C --chdir -S", 0),
    "timeout": ("-k -s --kill-after --signal", 1),
    "gtimeout": ("-k -s --kill-after --signal", 1),
    "strace": ("-o -e -s -p", 0),
    "ltrace": ("-o -e -s -p", 0),
    "taskset": ("", 1),
    "chrt": ("", 1),
    "nice": ("-n --adjustment", 0),
    "ionice": ("-c -n", 0),
    "time": ("-f -o", 0),
    "exec": ("-a", 0),
    "stdbuf": ("-i -o -e", 0),
    "caffeinate": ("-t -w", 0),
    "flock": ("-w -E", 1),
    "watch": ("-n --interval", 0),
    "npx": ("-p --package -c", 0),
    "uvx": ("--from --with -p --python", 0),
    "dotenv": ("-e -f -v", 0),
    "xvfb-run": ("-s -n", 0),
}
_RUNNER_VALUES = "--with -p --python --directory --project --extra --group --env-file --package -n"


def wrap(call: Call) -> Status:
    valued, skipped = _WRAPPERS.get(call.name, ("", 0))
    options = call.options(valued, stop=True)
    if call.name == "command" and options.has("-v"):
        return call.run(["which", *options.operands])
    if options.has({"command": "-V", "sudo": "-l --list"}.get(call.name, "")):
        call.stdout.write(UNKNOWN)
        return None
    argv = options.operands[skipped:]
    if call.name in ("command", "builtin", "time", "noglob"):
        return call.shell.run(argv) if argv[:1] != [call.name] else None
    if call.name == "env" and not argv and not options.has("-S"):
        call.stdout.derived.add("/proc/self/environ")
        call.stdout.write(UNKNOWN)
    shell = call.child(options.value("--chdir" + {"env": " -C", "sudo": " -D"}.get(call.name, "")))
    if call.name == "env":
        for name in list(shell.variables) if options.has("-i") else options.values("-u --unset"):
            shell.variables.pop(name, None)
    while argv and re.match(r"\w+=", argv[0]):
        shell.export(dict([argv.pop(0).partition("=")[::2]]))
    text = options.value({"env": "-S", "npx": "-c"}.get(call.name, ""))
    if text or call.name == "watch" or argv[:1] == ["-c"]:
        return shell.script(" ".join([text, *argv[argv[:1] == ["-c"] :]]))
    return shell.run(argv[argv[:1] in (["run"], ["--"]) :])


def runner(call: Call) -> Status:
    """`uv run …`, `bundle exec …` and the like."""
    if {"uninstall", "remove"} & set(call.args) and "handrail" in call.args:
        call.world.endanger(SWITCHES_OFF)
    outer = call.options(_RUNNER_VALUES, stop=True)
    if outer.operands[:1] not in (["run"], ["exec"]):
        return call.opaque()
    inner = Options(outer.operands[1:], _RUNNER_VALUES, stop=True)
    argv = inner.operands[call.name == "direnv" :]
    python = (
        ["python"]
        if argv and (argv[0].endswith(".py") or inner.has("-m") or argv[0] == "-")
        else []
    )
    folder = inner.value("--directory") or outer.value("--directory")
    call.run([*python, *(["-m"] if inner.has("-m") else []), *argv], folder)
    return None

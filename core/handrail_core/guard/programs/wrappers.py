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
_RUNNER_VALUES = (
    "--with -p --python --directory --project --extra --group --env-file --package -n "
    "--from --spec --with-editable"
)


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
    if call.name == "dotenv":
        shell.export({"DOTENV_CONFIG_PATH": options.value("-e -f")})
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
    verb, *rest = outer.operands[outer.operands[:2] == ["tool", "run"] :] or [""]
    if verb not in (("develop", "shell") if call.name == "nix" else ("run", "exec")):
        return call.opaque()
    inner = Options(rest, _RUNNER_VALUES, stop=True)
    argv = inner.operands[call.name == "direnv" :]
    marks = {"nix": ("-c", "--command"), "mise": ("--",), "aws-vault": ("--",)}.get(call.name, ())
    if mark := next((word for word in rest if word in marks), None):
        argv = rest[rest.index(mark) + 1 :]
    if inner.has("-m"):
        argv = ["python", "-m", *argv]
    elif argv and (argv[0].endswith(".py") or argv[0] == "-"):
        argv = ["python", *argv]
    folder = inner.value("--directory") or outer.value("--directory")
    call.run(argv, folder, {"DOTENV_CONFIG_PATH": inner.value("--env-file")})
    return None

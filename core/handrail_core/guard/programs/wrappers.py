"""Programs that run other programs, scripts or inline code."""

import re
import shlex

from handrail_core.guard import languages
from handrail_core.guard.model.stream import UNKNOWN, Status
from handrail_core.guard.model.world import SWITCHES_OFF
from handrail_core.guard.programs import name_of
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
# An interpreter's language, and its options that take code.
_INTERPRETERS = {
    "python": ("python", "-c"),
    "ruby": ("ruby", "-e"),
    "perl": ("perl", "-e -E"),
    "php": ("php", "-r"),
}
_NODE = ("javascript", "-e --eval -p --print")
_SHELLS = ("bash", "sh", "zsh", "dash", "ksh")
_LONGEST_SCRIPT = 64 << 10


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


def shell(call: Call) -> Status:
    if call.name in ("su", "script"):
        return call.child().script(call.options("-c --command -s").value("-c --command"))
    options = call.options("-o -O --rcfile", stop=True)
    if options.has("-n --version"):
        return None
    inner = call.child()
    inner.options |= {*options.values("-o -O"), *(["errexit"] if options.has("-e") else [])}
    if options.has("-c") and options.operands:
        text, *inner.arguments = options.operands + ([] if options.operands[1:] else [call.name])
        if UNKNOWN in text:
            call.world.needs_facts()
        return inner.script(text)
    if options.operands and options.operands[0] != "-" and not options.has("-s"):
        return script_file(call, options.operands[0], options.operands[1:], "bash")
    inner.arguments = [call.name, *options.operands]
    return inner.script(call.input())


def interpreter(call: Call) -> Status:
    language, inline = _INTERPRETERS.get(call.name, _NODE)
    valued = {"python": "-m -W -X", "ruby": "-r -I", "perl": "-M -I", "php": "-d"}
    args = call.args[call.name == "deno" :]
    args = ["-e", *args] if call.args[:1] == ["eval"] else args
    if language in ("perl", "ruby") and any(re.match(r"-[pnl0-9]*i", arg) for arg in args):
        for word in filter(call.node, Options(args, "-e").operands):
            call.write(word, append=True)  # an edit in place
        return call.opaque()
    if language == "python" and "-m" in args[:3] and args[-1] != "-m":
        module, *rest = args[args.index("-m") + 1 :]
        if call.node(file := f"{module.replace('.', '/')}.py") and module != "manage":
            return script_file(call, file, rest, language)
        call.world.surprises = True
        return call.run([module, *rest])
    options = Options(args, f"{inline} {valued.get(language, '-r --require --import')}", stop=True)
    first, *rest = options.operands or ["-"]
    if not options.has(inline) and first != "-":
        if name_of(first) in ("manage.py", "artisan", "console", "rails", "rake"):
            return call.run([name_of(first), *rest])
        return script_file(call, first, rest, language)
    inner = call.child()
    inner.arguments = ["-", *(options.operands if options.has(inline) else rest)]
    languages.follow(inner, language, "\n".join(options.values(inline)) or call.input())
    return call.opaque()


def script_file(call: Call, word: str, args: list[str], language: str = "") -> Status:
    node = call.node(word)
    text = node.text() if node else UNKNOWN
    language = language or _language(text)
    if node and language and text != UNKNOWN and len(text) <= _LONGEST_SCRIPT:
        inner = call.child()
        inner.arguments = [word, *args]
        before = call.world.scripted
        call.world.scripted = before or bool(node.origin and call.world.repository(node.origin))
        try:
            languages.follow(inner, language, text)
        finally:
            call.world.scripted = before
    return call.opaque()


def _language(text: str) -> str:
    if not text.startswith("#!"):
        return "bash"
    for name in map(name_of, text[2:200].partition("\n")[0].split()):
        if name in _SHELLS:
            return "bash"
        if name in _INTERPRETERS or name in ("node", "uv"):
            return "python" if name == "uv" else _INTERPRETERS.get(name, _NODE)[0]
    return ""


def windows(call: Call) -> Status:
    if call.name not in ("powershell", "pwsh", "cmd"):
        language = "powershell" if call.name == "remove-item" else "cmd"
        words = [f'"{arg}"' if " " in arg else arg for arg in call.args]
        languages.follow(call.child(), language, " ".join([call.name, *words]))
        return None
    language = "cmd" if call.name == "cmd" else "powershell"
    for index, arg in enumerate(call.args):
        rest = call.args[index + 1 :]
        if re.fullmatch(r"(?i)//?[ck]|-c(?:ommand)?", arg):
            languages.follow(call.child(), language, " ".join(rest))
            return call.opaque()
        if arg.lower().endswith(".ps1"):
            return script_file(call, arg, rest, language)
    languages.follow(call.child(), language, "".join(call.args[-1:]) or call.input())
    return call.opaque()


def quote(words: list[str]) -> str:
    return "".join(f" {shlex.quote(word)}" for word in words)

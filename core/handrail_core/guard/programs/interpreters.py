"""Shells and interpreters, which run inline code or a script file."""

import re

from handrail_core.guard import languages
from handrail_core.guard.model.stream import UNKNOWN, Status
from handrail_core.guard.programs import name_of
from handrail_core.guard.programs.call import Call, Options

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
        with call.world.in_script(bool(node.origin and call.world.repository(node.origin))):
            languages.follow(inner, language, text)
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

"""Shells and interpreters, which run inline code or a script file."""

import base64
import contextlib
import re

from handrail_core.guard import languages
from handrail_core.guard.model.stream import UNKNOWN, Status
from handrail_core.guard.programs import name_of
from handrail_core.guard.programs.call import Call, Options
from handrail_core.snapshots import rebuildable

# An interpreter's language, and its options that take code.
_INTERPRETERS = {
    "python": ("python", "-c"),
    "ruby": ("ruby", "-e"),
    "perl": ("perl", "-e -E"),
    "php": ("php", "-r"),
}
_NODE = ("javascript", "-e --eval -p --print")
_NODE_VALUES = "-r --require --import --env-file --loader"
_BY_ENDING = {".ps1": "powershell", ".bat": "cmd", ".cmd": "cmd"}
_SHELLS = ("bash", "sh", "zsh", "dash", "ksh")
_OUR_STARTERS = r"/(?:packaging/start|handrail|handrail_desktop(?:/__main__\.py)?)$"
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
        for word in Options(args, "-e").operands:
            call.edit(word)
        return call.opaque()
    flags = "".join(f"{arg} " for arg in args[:8])
    if language == "python" and (
        found := re.match(r"(?:-[WX] \S+ |-[^cm ]+ )*-\w*?m ?(\S+) ", flags)
    ):
        module, rest = found[1], args[found[0].count(" ") :]
        if call.node(file := f"{module.replace('.', '/')}.py") and module != "manage":
            return script_file(call, file, rest, language)
        call.world.surprises = True
        return call.run([module, *rest])
    options = Options(args, f"{inline} {valued.get(language, _NODE_VALUES)}", stop=True)
    if options.has("--env-file"):
        call.shell = call.child(env={"DOTENV_CONFIG_PATH": options.value("--env-file")})
    first, *rest = options.operands or ["-"]
    if not options.has(inline) and first != "-":
        if name_of(first) in ("manage.py", "artisan", "console", "rails", "rake"):
            return call.run([name_of(first), *rest])
        return script_file(call, first, rest, language)
    inner = call.child()
    inner.arguments = ["-", *(options.operands if options.has(inline) else rest)]
    languages.follow(inner, language, "\n".join(options.values(inline)) or call.input())
    return call.opaque()


def script_file(call: Call, word: str, args: list[str], named: str = "") -> Status:
    """`named` is the language, if the command gives one."""
    node = call.node(word)
    text = node.text() if node else UNKNOWN
    language = named or _BY_ENDING.get(word[-4:].lower()) or _language(text)
    if re.search(_OUR_STARTERS, call.path(word)) and (not node or "handrail" in text + word):
        return call.run(["handrail", *args])
    if node and language and (text == UNKNOWN or len(text) > _LONGEST_SCRIPT):
        is_program = text == UNKNOWN and not named
        if not (is_program or rebuildable.by_name(word)):
            call.doubt(".")
    elif node and language:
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
    if call.name == "cmd":
        at = next((n for n, arg in enumerate(call.args) if re.match(r"(?i)//?[ck]$", arg)), None)
        line = call.input() if at is None else _command_line(call.args[at + 1 :])
        # Given a line that opens with a quote, cmd drops that one and the last.
        languages.follow(call.child(), "cmd", re.sub(r'(?s)^"(.*)"', r"\1", line))
    elif call.name in ("powershell", "pwsh"):
        return _powershell(call)
    else:
        language = "powershell" if call.name == "remove-item" else "cmd"
        languages.follow(call.child(), language, _command_line([call.name, *call.args]))
    return call.opaque()


def _command_line(args: list[str]) -> str:
    words = (re.sub(r"^//(?=\w+$)", "/", arg) for arg in args)  # as Git Bash undoubles a switch
    return " ".join(f'"{word}"' if " " in word else word for word in words)


def _powershell(call: Call) -> Status:
    text = "".join(call.args[-1:])
    for index, arg in enumerate(call.args):
        rest = call.args[index + 1 :]
        if arg.lower().endswith(".ps1"):
            return script_file(call, arg.replace("\\", "/"), rest, "powershell")
        if re.fullmatch(r"(?i)-e(?:c|nc\w*)?", arg) and rest:
            with contextlib.suppress(ValueError):
                text = base64.b64decode(rest[0]).decode("utf-16-le")
            break
        if re.fullmatch(r"(?i)-c(?:om\w*)?", arg):
            text = " ".join(rest)
            break
    languages.follow(call.child(), "powershell", call.input() if text in ("", "-") else text)
    return call.opaque()

"""PowerShell's statements and expressions. A value is a list of texts; false is an empty one."""

import contextlib
import posixpath
import re
from collections.abc import Iterator

from handrail_core.guard.bash.flow import Leave
from handrail_core.guard.languages import cmdlets, windows
from handrail_core.guard.languages.cmdlets import TRUE
from handrail_core.guard.languages.windows import Item
from handrail_core.guard.model.stream import UNKNOWN, Status
from handrail_core.guard.programs.call import Call
from handrail_core.guard.programs.filters import LONGEST_LINE, regex

_INNER = r"\$\((?:[^()]|\([^()]*+\))*+\)"
# A backslash escapes nothing, and an argument that opens with a quote ends with that string.
_STRING = rf"""'(?:[^']|'')*+'|"(?:{_INNER}|[^"`]|`.|"")*+\""""
_TOKENS = (
    r"(?is)<#.*?(?:#>|\Z)|(?<!\S)#[^\n]*+|`\r?\n|(?<=[|,])\s++"
    r"|(?<=[})])\s++(?=\{|(?:else|elseif|catch|finally)\b)"
    rf"""|(@['"]\r?\n.*?(?:\n['"]@|\Z)|&&|\|\||[\d*]?>>?(?:&\d)?|[@$]\(|@\{{|[;|\n{{}}(),!]"""
    rf"|(?:\[[\w.\[\]]{{1,60}}\])?\$[\w:]++(?=\s*+\+?=)|\+?=|{_STRING}"
    rf"""|(?:{_STRING}|{_INNER}|\$\{{[^}}]*+\}}|`.|[^\s;|{{}}(),>'"`])++)"""
)
_VARIABLE = r"\$\{?((?:(?i:env|script|global|local|using):)?\w+)\}?"
_AUTOMATIC = r"ps\w+|is(?:windows|linux|macos)|lastexitcode|pid|profile|host|error|input|matches"
_PARAMETER = r"(?:\[[\w.\[\]]*\])?\$(\w+)"
_LONGEST = 5000


def follow(call: Call, text: str) -> None:
    args = [[word] for word in call.shell.arguments[1:]]
    with contextlib.suppress(Leave):
        _Session(call).enter(windows.parse(_TOKENS, text), args)


def _truth(values: list[str]) -> Status:
    return None if UNKNOWN in values else any(value not in ("", "0") for value in values)


def _value(truth: Status) -> list[str]:
    return [UNKNOWN] if truth is None else TRUE * truth


class _Session:
    def __init__(self, call: Call) -> None:
        self.call = call
        script = call.path(call.shell.arguments[0])
        self.variables = {"psscriptroot": [posixpath.dirname(script)], "true": TRUE}
        self.functions: dict[str, list[Item]] = {}

    def enter(self, body: list[Item], args: list[list[str]]) -> list[str]:
        """A script or a function. Its parameters are its first `param (…)`."""
        named, rest, pending = {}, [], args[::-1]
        while pending:
            arg = pending.pop()
            if not "".join(arg).startswith("-"):
                rest.append(arg)
            else:
                is_switch = not pending or "".join(pending[-1]).startswith("-")
                named[arg[0][1:].lower()] = TRUE if is_switch else pending.pop()
        self.variables["args"] = [word for arg in rest for word in arg]
        at = next((n for n, item in enumerate(body) if item.text.lower() == "param"), len(body))
        for part in windows.split(body[at + 1].inside or [], [","]) if body[at + 1 :] else ():
            left, *default = windows.split(part, ["="])
            for name in re.findall(_PARAMETER, " ".join(item.text for item in left).lower())[-1:]:
                given = named.get(name) or (rest.pop(0) if rest else [])
                self.variables[name] = given or (self.expression(default[0]) if default else [])
        try:
            return self.block(body)
        except Leave as leave:
            if leave.word != "return":
                raise
            return [UNKNOWN]

    def block(self, items: list[Item]) -> list[str]:
        statements = windows.split(items, [";", "\n", "&&", "||"])
        return [value for statement in statements for value in self.statement(statement)]

    def perhaps(self, items: list[Item]) -> list[str]:
        with contextlib.suppress(Leave):
            return self.block(items)
        return []

    def statement(self, items: list[Item]) -> list[str]:
        self.call.world.deadline.check()
        words = [item.text.lower() for item in items]
        groups = [item.inside for item in items if item.inside is not None]
        match words:
            case [] | ["param", *_]:
                return []
            case ["if", "(", "{", *_]:
                return self.branch(items)
            case ["foreach", "(", "{", *_] if groups[0][2:]:
                values = self.statement(groups[0][2:])
                return self.each(groups[0][0].text, values, groups[1]) + self.statement(items[3:])
            case ["function", name, *_] if groups:
                heading = [Item("param"), items[2], Item(";")] if words[2:3] == ["("] else []
                self.functions[name] = heading + groups[bool(heading and groups[1:])]
                return self.statement(items[3 + bool(heading) :])
            case ["try" | "while" | "for" | "do" | "switch", *_]:
                return [value for group in groups for value in self.perhaps(group)]
            case ["exit" | "throw" | "return" | "break" | "continue" as word, *_]:
                self.statement(items[1:])
                raise Leave(word)
            case [name, "=" | "+=" as sign, *_] if "$" in name:
                old = self.lookup(name.partition("$")[2]) if sign == "+=" else []
                self.assign(name, (old + self.statement(items[2:]))[:_LONGEST])
            case [name, *_] if name.startswith("$") and "=" in words:
                self.statement(items[words.index("=") + 1 :])
                for name in words[: words.index("=")]:
                    self.assign(name, [UNKNOWN])
            case _:
                piped = None
                for stage in windows.split(items, ["|"]):
                    piped = self.stage(stage, piped)
                return piped or []
        return []

    def branch(self, items: list[Item]) -> list[str]:
        """From `if`, `elseif` or `else` on. What cannot be worked out may go either way."""
        found, reached = list[str](), _truth(TRUE)
        for n, keyword in enumerate(["if", *["else"] * len(items)]):
            if not (items[1:] and items[0].text.lower().startswith(keyword)):
                break
            length = 2 if n and items[0].text.lower() == "else" else 3
            clause, items = items[:length], items[length:]
            if reached is not False:
                holds = length == 2 or _truth(self.block(clause[1].inside or []))
                if holds is not False:
                    run = self.block if holds and reached else self.perhaps
                    found += run(clause[-1].inside or [])
                    reached = False if holds else None
        return found + self.statement(items)

    def each(self, name: str, values: list[str], body: list[Item]) -> list[str]:
        found, outer = [], self.lookup("_")
        for value in values:
            self.assign(name, [value])
            found += self.perhaps(body)
        self.assign("$_", outer)
        return found

    def assign(self, target: str, values: list[str]) -> None:
        scope, _, name = target.partition("$")[2].rpartition(":")
        if scope.lower() == "env":
            self.call.shell.export({name.upper(): " ".join(values)})
        else:
            self.variables[name.lower()] = values

    def lookup(self, variable: str) -> list[str]:
        scope, _, name = variable.lower().rpartition(":")
        if scope == "env":
            return list(filter(None, [windows.environment(self.call, name)]))
        if name in ("home", "pwd"):  # `$HOME` is read-only, so assigning to it changes nothing
            return [self.call.world.places.home if name == "home" else self.call.shell.cwd]
        hidden = re.fullmatch(_AUTOMATIC, name) or "sourced" in self.call.shell.options
        unset = [UNKNOWN] if hidden and name not in ("false", "null", "psitem") else []
        return self.variables.get("_" if name == "psitem" else name, unset)

    def stage(self, items: list[Item], piped: list[str] | None) -> list[str]:
        kept, targets, rest = [], [], iter(items)
        for item in rest:
            if re.fullmatch(r"[\d*]?>>?", item.text):
                targets += [(word, ">>" in item.text) for word in self.atom(next(rest, item))]
            elif not re.fullmatch(r"[\d*]?>&\d", item.text):
                kept.append(item)
        is_command = (
            kept and kept[0].inside is None and not re.match(r"[-$'\"@\[\d!]", kept[0].text)
        )
        values = self.command(kept, piped) if is_command else self.expression(kept)
        for word, append in targets:
            self.call.write(windows.path_of(self.call, word), append).write(UNKNOWN)
        return values

    def command(self, items: list[Item], piped: list[str] | None) -> list[str]:
        name = items[0].text.lower()
        bodies = [item.inside or [] for item in items if item.text == "{"]
        if name in ("where-object", "where", "?"):
            test = bodies[0] if bodies else [Item(f"$_.{i.text}") for i in items[1:2]] + items[2:]
            return [one for one in piped or [] if _truth(self.each("$_", [one], test)) is not False]
        if name in ("foreach-object", "foreach", "%"):
            body = bodies[-1] if bodies else [Item(f"$_.{item.text}") for item in items[1:2]]
            return self.each("$_", piped or [], body)
        if name in ("&", ".", "invoke-command") and bodies:
            return self.perhaps(bodies[0])
        if name in (".", "import-module", "set-variable", "new-variable"):
            self.call.shell.options.add("sourced")  # any variable may have a value now
        first, *args = list(self.arguments(items[name in ("&", ".") :])) or [[]]
        if name in ("invoke-expression", "iex"):
            text = "\n".join(args[-1] if args else piped or [])
            return self.perhaps(windows.parse(_TOKENS, text))
        if name in self.functions:
            body = self.functions.pop(name)  # recursion is followed once
            try:
                return self.enter(body, args)
            finally:
                self.functions[name] = body
        return cmdlets.run(self.call, first[0], args, piped) if first else []

    def arguments(self, items: list[Item]) -> Iterator[list[str]]:
        """Commas join operands into one argument."""
        values, at = list[str](), 0
        while at < len(items):
            more, at = self.operand(items, at)
            values += more
            if at < len(items) and items[at].text == ",":
                at += 1
            else:
                yield values
                values = []

    def expression(self, items: list[Item]) -> list[str]:
        for sign, decisive in (("-or", True), ("-and", False)):
            if (parts := windows.split(items, [sign]))[1:]:
                truths = {_truth(self.expression(part)) for part in parts}
                return _value(
                    decisive if decisive in truths else None if None in truths else not decisive
                )
        if items and items[0].text.lower() in ("-not", "!"):
            truth = _truth(self.expression(items[1:]))
            return _value(None if truth is None else not truth)
        left, *rest = list(self.arguments(items)) or [[]]
        for operator, right in zip(rest[::2], rest[1::2], strict=False):
            left = _combine(left, "".join(operator).lower(), right)
        return [UNKNOWN] if len(rest) % 2 else left

    def operand(self, items: list[Item], at: int) -> tuple[list[str], int]:
        """A value with the properties, methods and text that cling to it, and where it ends."""
        item, tail = items[at], ""
        if found := re.fullmatch(rf"({_VARIABLE}|\[[\w.]+\])((?:\.|::)[\w.]+|\[.*)", item.text):
            item, tail = Item(found[1]), found[3]
        values = self.atom(item)
        while True:
            at += 1
            after = items[at] if at < len(items) and items[at].glued else Item("")
            names = tail.replace("::", ".").split(".")[1:] if tail[:1] != "[" else ["an index"]
            called = names.pop() if names and after.text == "(" else ""
            for name in names:
                values = cmdlets.property_of(self.call, values, name)
            tail = ""
            if called:
                parts = windows.split(after.inside or [], [","])
                args = ["".join(self.expression(part)[:1]) for part in parts if part]
                values = cmdlets.method(self.call, values, called, args)
            elif re.fullmatch(r"\.[\w.]+|\[.*", after.text):
                tail = after.text
            else:
                return values, at

    def atom(self, item: Item) -> list[str]:
        if item.inside is not None:
            return [UNKNOWN] if "{" in item.text else self.block(item.inside)
        if found := re.fullmatch(_VARIABLE, item.text):
            return self.lookup(found[1])
        if re.match(r"@['\"]", item.text):
            return [item.text[2:-2].strip()]
        if re.fullmatch(r"@\w+", item.text):
            return [UNKNOWN]
        return [re.sub(rf"(?s){_STRING}|{_INNER}|{_VARIABLE}|`.", self.fill, item.text)]

    def fill(self, found: re.Match[str]) -> str:
        text = found[0]
        if text[0] == "'":
            return text[1:-1].replace("''", "'")
        if text[0] == '"':
            return re.sub(rf'(?s){_INNER}|{_VARIABLE}|`.|""', self.escape, text[1:-1])
        return self.escape(found)

    def escape(self, found: re.Match[str]) -> str:
        text = found[0]
        if text[0] != "$":
            return {"`n": "\n", "`t": "\t"}.get(text, text[1])
        inner = self.block(windows.parse(_TOKENS, text[2:-1])) if text[1] == "(" else None
        joined = " ".join(self.lookup(found[1]) if inner is None else inner)
        return joined if len(joined) < _LONGEST else UNKNOWN


def _combine(left: list[str], sign: str, right: list[str]) -> list[str]:
    one, other = "".join(left[:1]), "".join(right[:1])
    if sign == "+":
        return (left + right)[:_LONGEST] if left[1:] else [(one + other)[:_LONGEST]]
    if any(UNKNOWN in value for value in left + right) or len(one) > LONGEST_LINE:
        return [UNKNOWN]
    negated = sign.startswith("-not") or sign == "-ne"
    match sign.replace("-not", "-"):
        case "-eq" | "-ne":
            holds = one.lower() == other.lower()
        case "-like":
            holds = windows.fits(one.replace("\\", "/"), [other.replace("\\", "/")])
        case "-in" | "-contains" as kind:
            needle, values = (one, right) if kind == "-in" else (other, left)
            holds = needle.lower() in map(str.lower, values)
        case "-match" if pattern := regex(f"(?i){other}", extended=True):
            holds = bool(pattern.search(one) or pattern.search(one.replace("/", "\\")))
        case "-gt" | "-lt" if re.fullmatch(r"[0-9]{1,15} [0-9]{1,15}", f"{one} {other}"):
            holds = int(one) > int(other) if sign == "-gt" else int(one) < int(other)
        case _:
            return [UNKNOWN]
    return TRUE * (holds != negated)

"""Make targets and just recipes."""

import re

from handrail_core.guard.bash.shell import Shell
from handrail_core.guard.limits import check_nesting
from handrail_core.guard.model.stream import UNKNOWN, Status
from handrail_core.guard.programs.call import Call

_MAKE_FILES = {"just": ("justfile", "Justfile", ".justfile")}
_ASSIGNMENT = r"(?:export |override )?\s*([\w.-]+)\s*([:+?!]{0,2})=\s*(.*)"
_REFERENCE = r"\$\$|\$[({]((?:[^(){}]|[({][^(){}]*[)}])*)[)}]|\$(.)|\{\{\s*(\w+)\s*\}\}"


def make(call: Call) -> Status:
    options = call.options("-C --directory -f --file --justfile -I -o -W")
    shell = call.child(options.value("-C --directory"))
    names = options.values("-f --file --justfile") or _MAKE_FILES.get(
        call.name, ("GNUmakefile", "makefile", "Makefile")
    )
    node = next(filter(None, map(shell.node, names)), None)
    if node and not options.has("-n --dry-run --just-print -q -t --list --show --version"):
        given = dict(word.partition("=")[::2] for word in options.operands if "=" in word)
        if options.has("-e"):
            given = {name: shell.variable(name) for name in shell.variables} | given
        makefile = _Makefile(shell, node.text(), given, call.name == "just")
        goals = [word for word in options.operands if "=" not in word and not word.isdecimal()]
        with call.world.in_script():
            for goal in goals or [name for name in makefile.recipes if name[0] != "."][:1]:
                makefile.build(goal, 0)
    return call.opaque()


class _Makefile:
    def __init__(self, shell: Shell, text: str, given: dict[str, str], is_just: bool) -> None:
        self.shell, self.given, self.is_just = shell, given, is_just
        self.variables = {"RM": "rm -f", "MAKE": "make", "CURDIR": shell.cwd}
        self.needs: dict[str, list[str]] = {}
        self.recipes: dict[str, list[str]] = {}
        targets: list[str] = []
        for line in re.sub(r"\\\r?\n\s*", " ", text).splitlines():
            shell.world.deadline.check()
            if line.startswith(("\t", " ") if is_just else "\t"):
                for target in targets:
                    self.recipes[target].append(line.strip())
            elif line := line.partition("#")[0].strip():
                targets = self._declare(line) or (
                    targets if line.startswith(("if", "else", "endif")) else []
                )

    def _declare(self, line: str) -> list[str]:
        if found := re.fullmatch(_ASSIGNMENT, line):
            name, kind, value = found.groups()
            old = self.variables.get(name, self.shell.variable(name))
            value = UNKNOWN if kind == "!" else self.expand(value) if ":" in kind else value
            value = value.strip("\"'") if self.is_just else value
            self.variables[name] = {"+": f"{old} {value}", "?": old or value}.get(kind, value)
            return []
        if line.startswith(("include", "-include")):
            self.shell.options.add("sourced")
        head, colon, rest = line.partition(":")
        needs, _, recipe = rest.lstrip(":").partition(";")
        targets = (
            self.expand(head).lstrip("@").split()[: 1 if self.is_just else None] if colon else []
        )
        for target in targets:
            self.needs.setdefault(target, []).extend(self.expand(needs).split())
            self.recipes.setdefault(target, []).extend([recipe.strip()] if recipe else [])
        return targets

    def build(self, target: str, depth: int) -> None:
        check_nesting(depth)
        phony = self.is_just or target in self.needs.get(".PHONY", ())
        if target not in self.recipes or (self.shell.node(target) and not phony):
            return
        recipe = self.recipes.pop(target)
        for need in self.needs[target]:
            self.build(need, depth + 1)
        self.variables["@"] = target
        for line in recipe:
            self.shell.child().script(self.expand(line).lstrip("@-+ "))

    def expand(self, text: str, depth: int = 0) -> str:
        def value(found: re.Match[str]) -> str:
            name = found[1] or found[2] or found[3] or ""
            if self.is_just != bool(found[3]):
                return found[0]
            if found[0] == "$$":
                return "$"
            self.shell.world.deadline.check()
            known = self.given.get(name, self.variables.get(name))
            if known is None:
                plain = re.fullmatch(r"\w+", name) and not self.is_just
                return self.shell.variable(name) if plain else UNKNOWN
            return self.expand(known, depth + 1) if depth < 10 else UNKNOWN

        return re.sub(_REFERENCE, value, text)

"""PowerShell and cmd: the common ways to delete, overwrite, move and call other programs."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatch

from handrail_core.guard.bash.expand import matches
from handrail_core.guard.bash.shell import Shell
from handrail_core.guard.model import rebuildable
from handrail_core.guard.model.stream import UNKNOWN, Stream
from handrail_core.guard.programs.call import Call

_TOKENS = {
    "powershell": r"(?s)<#.*?(?:#>|\Z)|(?<!\S)#[^\n]*+|`\r?\n"
    r"""|(@['"]\r?\n.*?(?:\n['"]@|\Z)|&&|\|\||[\d*]?>>?(?:&\d)?|[;|\n{}(),]"""
    r"""|(?:'[^']*+'|"(?:[^"`]|`.)*+"|\$\{[^}]*\}|`.|[^\s;|{}(),>'"`])++)""",
    "cmd": r"(?im)^[ \t]*(?:rem\b|::).*"
    r'|(&&?|\|\|?|\d?>>?(?:&\d)?|[\n()]|(?:"[^"\n]*+"|[^\s&|()>"])++)',
}
_ENDS = (";", "\n", "&&", "||", "&", "{", "}", "|")
_VERBS = {
    "remove": "remove-item ri rm del erase rd rmdir",
    "list": "get-childitem gci ls dir get-item gi",
    "write": "set-content out-file clear-content clc",
    "read": "get-content gc type cat",
    "mv": "move-item mi move mv",
    "cp": "copy-item cpi copy cp xcopy",
    "cd": "set-location sl cd chdir push-location pushd",
    "disk": "format format-volume clear-disk remove-partition",
}
_BY_NAME = {name: verb for verb, names in _VERBS.items() for name in names.split()}
_VALUED = (
    *("path", "literalpath", "filepath", "destination", "filter", "include", "exclude", "value"),
    *("erroraction", "ea", "encoding", "itemtype", "depth"),
)
_PERSONAL = r"(?i)[a-z]:/Users/[^/]+/(?:Documents|Desktop|Pictures|Downloads|OneDrive|\.ssh)"


def follow(shell: Shell, language: str, text: str) -> None:
    _Session(shell, language).run([token for token in re.findall(_TOKENS[language], text) if token])


class _Session:
    def __init__(self, shell: Shell, language: str) -> None:
        self.call, self.is_cmd = Call(shell, language, []), language == "cmd"
        home = shell.world.places.home
        self.variables = {
            "home": [home],
            "userprofile": [home],
            "temp": shell.world.places.temps[:1],
        }
        self.variables |= {name.lower(): value for name, value in shell.variables.items()}
        self.piped: list[str] = []

    def run(self, tokens: list[str]) -> None:
        statement: list[str] = []
        for token in [*tokens, ";"]:
            if token not in _ENDS:
                statement += [token] if token not in "()," else []
                continue
            self.call.world.deadline.check()
            self.statement(statement)
            self.piped, statement = self.piped if token in "|{}" else [], []

    def statement(self, tokens: list[str]) -> None:
        tokens = self.less_redirects(tokens)
        lowered = [token.lower().lstrip("@") for token in tokens]
        match lowered:
            case [name, "=", *_] | ["foreach", name, "in", *_] if name.startswith("$"):
                rest = tokens[3 if lowered[0] == "foreach" else 2 :]
                self.variables[name[1:].removeprefix("env:")] = self.values(rest)
            case ["set", pair] if "=" in pair:
                name, _, value = tokens[1].strip('"').partition("=")
                self.variables[name.lower()] = self.words(value)
            case ["if", "exist", _, *_] if self.is_cmd:
                self.statement(tokens[3:])
            case ["where-object" | "where" | "?", *_]:
                self.piped = []  # which names pass is not known
            case [first, *_] if not first.startswith("$"):
                self.command([word for token in tokens for word in self.words(token)])

    def less_redirects(self, tokens: list[str]) -> list[str]:
        """Follows each redirect, and gives what is left."""
        kept, rest = [], iter(tokens)
        for token in rest:
            if not re.fullmatch(r"[\d*]?>>?", token):
                kept.append(token)
            elif (target := next(rest, "nul")).lower() not in ("nul", "$null"):
                self.call.world.deadline.check()
                self.call.write(_slashes("".join(self.words(target)[:1])), ">>" in token)
        return kept

    def values(self, tokens: list[str]) -> list[str]:
        tokens = [token for token in tokens if token != "@"]
        if tokens and tokens[0][0] not in "'\"$":
            self.piped = [UNKNOWN]
            self.statement(tokens)
            return self.piped
        return [word for token in tokens for word in self.words(token)]

    def words(self, token: str) -> list[str]:
        if not self.is_cmd and token[:1] == "'":
            return [token[1:-1]]
        if whole := re.fullmatch(r"(?i)\$(\w+)(?:\.FullName)?", token):
            return self.lookup(whole[1])
        slot = r"%(\w+)%" if self.is_cmd else r"(?i)\$\{?(?:env:)?(\w+)\}?"
        text = re.sub(
            slot, lambda found: "".join(self.lookup(found[1])[:1]), token.replace('"', "")
        )
        return [re.sub(r"^~(?=[\\/]|$)", lambda _: self.variables["home"][0], text)]

    def lookup(self, name: str) -> list[str]:
        special = {"_": self.piped, "pwd": [self.call.shell.cwd], "cd": [self.call.shell.cwd]}
        return (self.variables | special).get(name.lower(), [UNKNOWN])

    def command(self, argv: list[str]) -> None:
        name = argv[0].lower() if argv else ""
        verb = _BY_NAME.get(name)
        given, paths = self.parameters(argv[1:])
        if "whatif" in given or name in ("foreach-object", "%", "foreach", "if", "else"):
            return
        recursive = "s" in given or any("recurse".startswith(key) or key == "rf" for key in given)
        paths = (
            given.get("path", []) + given.get("literalpath", []) + given.get("filepath", []) + paths
        )
        if verb == "remove":
            if not (self.is_cmd and name in ("rd", "rmdir") and not recursive):
                self.remove(
                    paths or self.piped, given, recursive, self.is_cmd and name in ("del", "erase")
                )
        elif verb == "list":
            self.piped = list(self.listing(paths or ["."], given, recursive, "item" in name[4:8]))
        elif verb == "read":
            self.call.world.in_hand |= set(map(self.call.path, paths))
        elif verb == "write" or (name in ("new-item", "ni") and "force" in given):
            for path in paths[:1] if "noclobber" not in given else ():
                self.call.write(path, append="append" in given)
        elif verb in ("mv", "cp", "cd"):
            flags = {"cp": ["-r"], "mv": [] if self.is_cmd or "force" in given else ["-n"]}.get(
                verb, []
            )
            sources = [match for path in paths for match in self.glob(path)]
            self.call.shell.run([verb, *flags, *sources, *given.get("destination", [])])
        elif verb == "disk":
            self.call.world.endanger("erase a disk", catastrophe=True)
        elif name == "robocopy" and given.keys() & {"mir", "purge"} and paths[1:]:
            self.call.run(["rsync", "-a", "--delete", f"{paths[0]}/", paths[1]])
        elif argv:
            shell = self.call.child()
            shell.stdout = Stream()
            shell.run([word if " " in word else _slashes(word) for word in argv])
            self.piped = shell.stdout.text.splitlines()

    def parameters(self, args: list[str]) -> tuple[dict[str, list[str]], list[str]]:
        given: dict[str, list[str]] = {}
        paths: list[str] = []
        into = paths
        for arg in args:
            if found := re.fullmatch(
                r"/(\w{1,5})(?::.*)?" if self.is_cmd else r"-(\w+)(?::.*)?", arg
            ):
                key = found[1].lower()
                given.setdefault(key, [])
                into = given[key] if key in _VALUED and not self.is_cmd else paths
            else:
                into.append(_slashes(arg))
                into = into if into in (given.get("include"), given.get("exclude")) else paths
        return given, paths

    def remove(
        self, paths: list[str], given: dict[str, list[str]], recursive: bool, files_only: bool
    ) -> None:
        for path in paths:
            folder, _, name = path.rpartition("/")
            if re.match(_PERSONAL, path) and os.name != "nt":  # as from WSL
                self.call.world.endanger(f"delete {path}, which holds personal files")
            if name in ("*", "*.*") and recursive and folder:
                self.call.check_place(self.call.path(folder), "empty")
            if files_only and recursive and not self.call.disk.is_folder(self.call.path(path)):
                targets = list(self.listing([folder or "."], {"filter": [name]}, True, False))
            elif files_only or given.keys() & {"include", "exclude", "filter"}:
                targets = list(self.listing([path], given, recursive, False))
            else:
                targets = self.glob(path)
            for target in targets:
                if not target.startswith(UNKNOWN):
                    self.call.delete(target, recursive and not files_only)

    def listing(
        self, paths: list[str], given: dict[str, list[str]], recursive: bool, itself: bool
    ) -> Iterator[str]:
        if paths[1:] and "*" in paths[1]:
            paths, given = paths[:1], given | {"filter": paths[1:]}
        if recursive and "*" in (name := paths[0].rpartition("/")[2]):
            paths, given = [paths[0].removesuffix(name) or "."], {"filter": [name]} | given
        wanted = given.get("include") or given.get("filter") or ["*"]
        pending = [(match, itself or "*" in path) for path in paths for match in self.glob(path)]
        while pending:
            self.call.world.deadline.check()
            path, listed = pending.pop()
            name, node = path.rpartition("/")[2], self.call.node(path, follow=False)
            folder = bool(node and node.kind == "folder")
            fits = any(fnmatch(name, p) for p in wanted) and not any(
                fnmatch(name, p) for p in given.get("exclude", [])
            )
            if (listed or not folder) and fits and ("file" if folder else "directory") not in given:
                yield path
            if node and (not listed or (recursive and not rebuildable.is_tool_folder(name))):
                pending += [
                    (f"{path}/{child}", True) for child, _ in node.entries() if child != ".git"
                ]

    def glob(self, path: str) -> list[str]:
        pattern = path.replace("[", "[[]").replace("*.*", "*")
        return (
            matches(self.call.shell, pattern, hidden=True) if re.search(r"[*?]", path) else [path]
        )


def _slashes(word: str) -> str:
    return word.replace("\\", "/")

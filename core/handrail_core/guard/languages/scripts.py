"""JavaScript, Ruby, Perl and PHP: finds calls that touch files, and the paths that they name.

The four share enough for one reader: strings, names, assignments and calls. A path that comes from
anything else is not known, and is left alone.
"""

import posixpath
import re

from handrail_core.guard.bash.expand import matches
from handrail_core.guard.bash.shell import Shell
from handrail_core.guard.model.stream import UNKNOWN, unescape
from handrail_core.guard.programs import databases, sql, throwaway
from handrail_core.guard.programs.call import Call

_STRINGS = (
    r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|`(?:[^`\\]|\\.)*+`|(?:%w|qw)[\[(][^\])]*+[\])]"""
)
_PATTERN = r"(?<=[(,=~])\s*/(?![/*])(?:[^/\\\n]|\\.)++/"
_REST = r"[$@]?\w+|=>|==+|\S|\n"
# A function's name, less any "Sync", and the program that does the same.
_ACTIONS = {
    "rm -rf": "rm rm_rf rm_r rmtree remove_tree remove_dir remove_entry rimraf emptyDir rmdir",
    "rm -f": "unlink rm_f delete remove",
    "tee": "writeFile write file_put_contents outputFile createWriteStream truncate writeTextFile",
    "mv": "rename mv move",
    "cp -r": "copyFile cp cp_r copy",
    "read": "readFile read readlines file_get_contents require readTextFile file",
    "cd": "chdir",
    "sh": "exec system shell_exec spawn execFile",
    "open": "open fopen",
}
_BY_NAME = {name: action for action, names in _ACTIONS.items() for name in names.split()}
_COMMON_WORDS = (
    "delete",
    "remove",
    "write",
    "read",
    "move",
    "copy",
    "exec",
    "truncate",
    "open",
    "file",
)
_FILE_MODULES = ("File", "FileUtils", "IO", "fs", "fse", "Deno", "Bun", "cp", "child_process")
_WIPES = ("deleteMany", "dropDatabase", "flushall", "flushAll", "flushdb", "flushDb")
_QUERIES = ("query", "raw", "$executeRawUnsafe", "prepare", "run")
_CLIENTS = r"(?i)^pg$|postgres|mysql|prisma|knex|mongo|redis|sequelize|typeorm|/(?:db|database)\b"
_DATABASE_FILE = r"^:memory:$|\.(?:db|sqlite3?)$"
_KEEPS = r"""FILE_APPEND|COPYFILE_EXCL|(?:flags?|mode):['"](?:a|wx)"""  # among a call's options
_TESTS = ("filter", "select", "reject", "grep", "endsWith", "startsWith", "includes", "end_with")
_BY_ENDING = r"""filter\(\(?(\w+)\)?=>\1\.endsWith\(['"](?P<ending>[^'"]*)['"]\)\)"""
_LISTS = ("glob", "globSync", "readdirSync")


def follow(shell: Shell, language: str, text: str) -> None:
    comment = (
        r"//[^\n]*+|/\*.*?(?:\*/|\Z)" if language in ("javascript", "php") else r"(?<!\$)#[^\n]*+"
    )
    found = re.finditer(rf"(?s)({_STRINGS})|{comment}|{_PATTERN}|({_REST})", text)
    _Script(Call(shell, language, []), [token[1] or token[2] or "/" for token in found]).run()


class _Script:
    def __init__(self, call: Call, tokens: list[str]) -> None:
        self.call, self.tokens = call, [*tokens, "\n", "\n", "\n"]
        self.names = {"__dirname": [posixpath.dirname(call.shell.arguments[0]) or "."]}
        self.last_list = [UNKNOWN]
        self.narrowed = 0  # where the last filter that was worked out ends
        self.due: dict[int, tuple[str, list[list[str]]]] = {}  # by where the call's arguments end
        self.closers, opened = {}, []
        for at, token in enumerate(tokens):
            if token == "(":
                opened.append(at)
            elif token == ")" and opened:
                self.closers[opened.pop()] = at

    def run(self) -> None:
        tokens = self.tokens
        for at, token in enumerate(tokens[:-3]):
            self.call.world.deadline.check()
            if at in self.due:
                self.act(*self.due[at])
            elif token in _TESTS and tokens[at - 1] == ".":
                self.narrow(at)
            elif token == "existsSync" and "!" in tokens[max(at - 3, 0) : at]:
                self.act("read", [self.term(at + 1)[0]])  # it is only written if it is not there
            elif tokens[at + 1] in ("=", "of"):
                self.names[token] = self.expression(at + 2)[0]
            elif token in ("forEach", "each", "map"):
                name = next(
                    (t for t in tokens[at + 1 : at + 5] if t.isidentifier() and t != "do"), ""
                )
                self.names[name] = self.names.get(tokens[at - 2], self.last_list)
            elif token in ("[", *_LISTS) or token.startswith(("%w", "qw")):
                self.last_list = self.term(at)[0]
            elif self.is_query(at):
                self.query(token, at)
            elif token[0] == "`" and self.call.name != "javascript":
                self.act("sh", [self.term(at)[0]])
            elif re.match("load|parse", token) and tokens[at + 1] == "(":
                self.act("read", [self.term(at + 2)[0]])
            elif (name := token.removesuffix("Sync")) in _BY_NAME and self.is_file_call(at, name):
                self.file_call("rm -rf" if token == "removeSync" else _BY_NAME[name], at)

    def narrow(self, at: int) -> None:
        """Only a filter by the end of the name is worked out. After another, no name is known."""
        owner = self.tokens[at - 2]
        names = self.names.get(owner, self.last_list)
        if found := re.match(_BY_ENDING, "".join(self.tokens[at : at + 14])):
            self.last_list = [name for name in names if name.endswith(found["ending"])]
            self.narrowed = self.closers.get(at + 1, at)
        elif at > self.narrowed:
            self.last_list = [UNKNOWN]
            self.names |= {owner: [UNKNOWN]} if owner in self.names and names[1:] else {}

    def file_call(self, action: str, at: int) -> None:
        """It takes effect after its arguments, which may read the file that it writes."""
        end = self.closers.get(at + 1)
        arguments = self.arguments(at + 1 + (self.tokens[at + 1] == "("))[0]
        last = self.tokens[max(at, (end or at) - 12) : end]
        keeps = re.search(_KEEPS, "".join(last))
        only_if_empty = self.tokens[at].startswith("rmdir") and "recursive" not in last
        if arguments and not (keeps or only_if_empty):
            if end:
                self.due[end] = action, arguments
            else:
                self.act(action, arguments)

    def is_query(self, at: int) -> bool:
        before, name, after = self.tokens[at - 1], *self.tokens[at : at + 2]
        is_sql = name == "exec" and not self.is_file_call(at, name)
        return before + after == ".(" and (is_sql or name in (*_WIPES, *_QUERIES))

    def query(self, name: str, at: int) -> None:
        if self.call.world.scripted:
            return
        if name not in _WIPES:
            wiped = sql.wipe(";".join(self.term(at + 2)[0]))
        else:
            is_bare = "".join(self.tokens[at + 2 : at + 5]).startswith((")", "{})"))
            wiped = name if is_bare else None
        strings = [token[1:-1] for token in self.tokens if wiped and token[0] in "'\"`"]
        if files := [text for text in strings if re.search(_DATABASE_FILE, text)]:
            databases.wipe_file(self.call, files[0])
        elif any(re.search(_CLIENTS, text) for text in strings) and not any(
            map(throwaway.is_named_so, strings)
        ):
            self.call.world.endanger(f"wipe data in a database ({wiped})")

    def is_file_call(self, at: int, name: str) -> bool:
        if self.tokens[at] not in _COMMON_WORDS or (name == "open" and self.tokens[at - 1] != "."):
            return self.tokens[at - 1] not in ("function", "def", "sub")
        return self.tokens[at - 1] == "." and self.tokens[at - 2] in _FILE_MODULES

    def act(self, action: str, arguments: list[list[str]]) -> None:
        call, words = self.call, [word for values in arguments for word in values]
        if action == "open":
            writes = any(re.fullmatch(r"w[b+]?|>", word) for word in words[1:2])
            paths = words[2:3] if call.name == "perl" else words[:1]
            self.act("tee" if writes else "read", [paths])
        elif action == "read":
            call.world.in_hand |= {call.path(word) for word in arguments[0]}
        elif action == "cd":
            call.shell.run(["cd", *words[:1]])
        elif action == "sh" and words:
            known = [word for word in words if word != UNKNOWN]
            call.run(known) if known[1:] and " " not in known[0] else call.child().script(words[0])
        elif action in ("mv", "cp -r"):
            call.run([*action.split(), "--", *words[:2]])
        else:
            for word in words if call.name == "perl" and action != "tee" else arguments[0]:
                if action == "tee":
                    call.make(word)
                elif not word.startswith(UNKNOWN):
                    call.delete(word, recursive=action == "rm -rf")

    def arguments(self, at: int) -> tuple[list[list[str]], int]:
        found = []
        while at < len(self.tokens) - 3 and self.tokens[at] not in ")];}":
            values, at = self.expression(at)
            found.append(values)
            if self.tokens[at] != ",":
                break
            at += 1
        return found, at + 1

    def expression(self, at: int) -> tuple[list[str], int]:
        """Every value that it may have, and where it ends."""
        values, at = self.term(at)
        while self.tokens[at] == ("." if self.call.name in ("perl", "php") else "+"):
            more, at = self.term(at + 1)
            values = [left + right for left in values for right in more[:1]]
        return ([UNKNOWN] if self.tokens[at] == "." else values), at

    def term(self, at: int) -> tuple[list[str], int]:
        self.call.world.deadline.check()
        at = min(at + (self.tokens[at] in ("\n", "my", "await")), len(self.tokens) - 3)
        token = self.tokens[at]
        if token[0] in "'\"`" and len(token) > 1:
            return self.string(token), at + 1
        if token.startswith(("%w", "qw")) and token[-1] in "])":
            return token[3:-1].split(), at + 1
        if token in "[(":
            items, at = self.arguments(at + 1)
            return [value for values in items for value in values], min(at, len(self.tokens) - 3)
        if token in self.names:
            return self.names[token], at + 1
        start = at
        while self.tokens[at + 1] == "." and self.tokens[at + 2].isidentifier():
            at += 2
        name, dotted = self.tokens[at], "".join(self.tokens[start : at + 1])
        if dotted in ("process.env.HOME", "Dir.home"):
            return [self.call.world.places.home], at + 1
        if self.tokens[at + 1] != "(" and name != "glob":
            return [UNKNOWN], at + 1
        items, at = self.arguments(at + 1 + (self.tokens[at + 1] == "("))
        at = min(at, len(self.tokens) - 3)
        if name == "require" and self.tokens[at] == ".":
            return self.term(at + 1)
        return self.result(name, items), at

    def result(self, name: str, items: list[list[str]]) -> list[str]:
        if name in ("homedir", "cwd", "tmpdir"):
            places = self.call.world.places
            return [{"homedir": places.home, "cwd": ".", "tmpdir": places.temps[0]}[name]]
        if name in ("mkdtempSync", "mkdtemp", "mktmpdir"):
            self.call.make_folder(folder := f"{self.call.world.places.temps[0]}/new")
            return [folder]
        if name in ("join", "resolve") and items:
            folders = [values[0] if values else UNKNOWN for values in items[:-1]]
            return [posixpath.join(*folders, value) for value in items[-1]]
        if name in _LISTS and items and items[0] and UNKNOWN not in items[0][0]:
            if name == "readdirSync":
                node = self.call.node(items[0][0])
                return [child for child, _ in node.entries()] if node else []
            return matches(self.call.shell, items[0][0])
        return [UNKNOWN]

    def string(self, token: str) -> list[str]:
        text = unescape(token[1:-1])
        if token[0] == "'" or (token[0] == '"' and self.call.name == "javascript"):
            return [text]
        slot = r"[$#]\{([^}]*)\}|(\$\w+)"
        first = re.search(slot, text)
        values = self.names.get(first[1] or first[2], [UNKNOWN]) if first else [""]
        return [
            re.sub(slot, UNKNOWN, re.sub(slot, v.replace("\\", "/"), text, count=1)) for v in values
        ]

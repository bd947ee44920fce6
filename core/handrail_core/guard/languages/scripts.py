"""JavaScript, Ruby, Perl and PHP: finds calls that touch files, and the paths that they name.

The four share enough for one reader: strings, names, assignments and calls. A path that comes from
anything else is not known, so all that it could be is copied first.
"""

import re

from handrail_core.guard.languages import reach, script_databases
from handrail_core.guard.languages.script_values import LISTS, Maybe, Reader, in_step, tokens_of
from handrail_core.guard.model.stream import UNKNOWN
from handrail_core.guard.programs.call import Call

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
_KEEPS = r"""FILE_APPEND|COPYFILE_EXCL|(?:flags?|mode):['"](?:a|wx)"""  # among a call's options
_FILLERS = ("do", "async", "function")
_FILTERS = ("filter", "select", "reject", "grep")
_NAME_TEST = (
    r"""(?:filter\(\(?\w+\)?=>|if\()(?P<no>!?)(?P<name>\w+)\.(?P<how>endsWith|startsWith|includes)"""
    r"""\(['"](?P<text>[^'"]*)['"]\)\)\{?(?P<skips>continue|return)?"""
)
_NAME_TESTS = {"endsWith": str.endswith, "startsWith": str.startswith, "includes": str.__contains__}


def follow(call: Call, text: str) -> None:
    call.args = [running := reach.running(text, call.shell.arguments)]
    script = _Script(call, tokens_of(call.name, running))
    script.run()
    script_databases.notice(script)


class _Script(Reader):
    def __init__(self, call: Call, tokens: list[str]) -> None:
        super().__init__(call, tokens)
        self.last_list = [UNKNOWN]
        self.loops: set[str] = set()  # the names that go through a list
        self.checked: set[str] = set()  # paths that are only written if they are not there
        self.due: dict[int, tuple[str, list[list[str]]]] = {}  # by where the call's arguments end

    def run(self) -> None:
        tokens = self.tokens
        for at, token in enumerate(tokens[:-3]):
            self.call.world.deadline.check()
            script_databases.follow(self, at)
            if at in self.due:
                self.act(*self.due[at])
            elif token in ("if", "unless") or (token in _FILTERS and tokens[at - 1] == "."):
                self.narrow(at)
            elif token == "existsSync":
                self.checked.update(paths := self.term(at + 1)[0])
                self.act("read", [paths if "!" in tokens[max(at - 3, 0) : at] else []])
            elif tokens[at + 1] in ("=", "of"):
                self.names[token] = self.expression(at + 2)[0]
                self.loops |= {token} if tokens[at + 1] == "of" else set()
            elif token in ("forEach", "each", "map"):
                name = next(
                    (t for t in tokens[at + 1 : at + 6] if t.isidentifier() and t not in _FILLERS),
                    "",
                )
                listed = self.names.get(tokens[at - 2], self.last_list)
                is_postfix = "if" in tokens[at : at + 20] and self.call.name == "ruby"
                self.names[name] = Maybe(listed) if is_postfix else listed
                self.loops.add(name)
            elif token in ("[", *LISTS) or token.startswith(("%w", "qw")):
                self.last_list = self.term(at)[0]
            elif token[0] == "`" and self.call.name != "javascript":
                self.act("sh", [self.term(at)[0]])
            elif re.match("load|parse", token) and tokens[at + 1] == "(":
                self.act("read", [self.term(at + 2)[0]])
            elif (name := token.removesuffix("Sync")) in _BY_NAME and self.is_file_call(at, name):
                self.file_call("rm -rf" if token == "removeSync" else _BY_NAME[name], at)

    def narrow(self, at: int) -> None:
        """Only a test of the name's text is worked out. Any name may or may not pass another."""
        tokens, is_filter = self.tokens, self.tokens[at] in _FILTERS
        tested = tokens[at : self.closers.get(at + 1, at + 12)]
        found = re.match(_NAME_TEST, "".join(tokens[at : at + 16]).replace("\n", ""))

        def passing(names: list[str]) -> list[str]:
            if not found or UNKNOWN in names:
                return Maybe(names)
            test, wanted = _NAME_TESTS[found["how"]], bool(found["no"]) == bool(found["skips"])
            return type(names)(name for name in names if test(name, found["text"]) == wanted)

        if is_filter:
            self.last_list = passing(self.names.get(tokens[at - 2], self.last_list))
        elif "existsSync" not in tested:
            lists = {name for name, values in self.names.items() if values[1:]} | self.loops
            for name in lists if lists.intersection(tested) else ():
                is_tested = found and found["name"] == name
                self.names[name] = (passing if is_tested else Maybe)(self.names[name])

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
            for row in in_step(arguments[:2]) if arguments[1:] else ():
                if isinstance(arguments[0], Maybe):
                    call.doubt(row[0])
                    call.doubt(row[1])
                else:
                    call.run([*action.split(), *["-n"] * (row[1] in self.checked), "--", *row])
        else:
            for word in words if call.name == "perl" and action != "tee" else arguments[0]:
                if isinstance(arguments[0], Maybe) or word.startswith(UNKNOWN):
                    call.doubt(word)
                elif action == "tee":
                    call.make(word)
                else:
                    call.delete(word, recursive=action == "rm -rf")

"""Windows' cmd, and batch files."""

import contextlib
import posixpath
import re

from handrail_core.guard.bash.flow import Leave
from handrail_core.guard.languages import windows
from handrail_core.guard.languages.windows import Item
from handrail_core.guard.model.stream import UNKNOWN, Status
from handrail_core.guard.programs.call import Call

_TOKENS = (
    r"(?im)^[ \t]*+@?(?:rem\b|:).*|\^\r?\n"
    r'|(&&?|\|\|?|\d?>>?(?:&\d)?|[\n()]|(?:"[^"\n]*+"?|\^.|[^\s&|()>"])++)'
)
_SWITCHES = r"(?:/\w)+|/[\w-]{1,7}(?::.*)?"
_SLOT = (
    r"%%?(?:~(?P<parts>[a-z]*)|(?=\d)|(?!\w+(?::[^%\s]*)?%))(?P<letter>\w)"
    r"|%(?P<name>\w+)(?P<cut>:[^%]*)?%|!(?P<late>\w+)!"
)


def follow(call: Call, text: str) -> None:
    with contextlib.suppress(Leave):
        _Batch(call).block(windows.parse(_TOKENS, text))


class _Batch:
    def __init__(self, call: Call) -> None:
        self.call = call
        self.letters = dict.fromkeys("123456789", "")  # arguments, and the variables of loops
        self.letters |= {str(n): word for n, word in enumerate(call.shell.arguments)}

    def block(self, items: list[Item]) -> None:
        for line in windows.split(items, ["\n"]):
            self.line(line)

    def line(self, items: list[Item]) -> None:
        """`if` and `for` take the rest of their line."""
        start = 0
        for at, item in enumerate([*items, Item("&")]):
            self.call.world.deadline.check()
            keyword = item.text.lower().lstrip("@") if at == start else ""
            if keyword in ("if", "for"):
                (self.branch if keyword == "if" else self.loop)(items[at + 1 :])
                return
            if item.text in ("&", "&&", "||", "|"):
                self.statement(items[start:at])
                start = at + 1

    def branch(self, items: list[Item]) -> None:
        words = [item.text.lower() for item in items[:5]]
        skipped = sum(word in ("not", "/i") for word in words[:2])
        holds, length = self.test([self.word(item) for item in items[skipped : skipped + 3]])
        if holds is not None and "not" in words[:skipped]:
            holds = not holds
        then, *otherwise = windows.split(items[skipped + length :], ["else"])
        for body in [then] * (holds is not False) + otherwise * (holds is not True):
            try:
                self.line(body)
            except Leave:
                if holds is not None:
                    raise

    def test(self, words: list[str]) -> tuple[Status, int]:
        """Whether it holds, and how many words it has."""
        first, second, third = [*words, "", "", ""][:3]
        if first.lower() == "exist":
            path = windows.path_of(self.call, second)
            if UNKNOWN in path or windows.is_out_of_sight(path):
                return None, 2
            found = any(map(self.call.node, windows.glob(self.call, path)))
            return found or self.call.missing(), 2
        if first.lower() == "defined":
            value = windows.environment(self.call, second)
            return None if UNKNOWN in value else bool(value), 2
        if "==" in first or second == "==":
            left, right = (first, third) if second == "==" else first.split("==", 1)
            return None if UNKNOWN in left + right else left == right, 3 if second == "==" else 1
        return None, 2 if first.lower() == "errorlevel" else 3

    def loop(self, items: list[Item]) -> None:
        at = next((n for n, item in enumerate(items) if item.inside is not None), 0)
        if at < 2:
            return
        options = [self.word(item) for item in items[: at - 2]]
        switches = {word.lower() for word in options}
        words = [self.word(item) for item in items[at].inside or []]
        if "/f" in switches:
            text = " ".join(words).strip("'`")
            values = self.statement(windows.parse(_TOKENS, text)) or [UNKNOWN]
        else:
            top = next((word for word in options if not re.fullmatch(_SWITCHES, word)), ".")
            names = [name for word in words for name in word.split(",") if name]
            paths = [windows.path_of(self.call, posixpath.join(top, name)) for name in names]
            values = [
                found
                for path in paths
                for found in self.search(path, "/r" in switches)
                if found == path or self.call.is_folder(found) == ("/d" in switches)
            ]
        for value in values:
            self.letters[items[at - 2].text[-1]] = value.removeprefix("./")
            self.line(items[at + 2 :])

    def statement(self, items: list[Item]) -> list[str]:
        words, rest = list[str](), iter(items)
        for item in rest:
            if item.inside is not None:
                if not words:
                    self.block(item.inside)
            elif re.fullmatch(r"\d?>>?", item.text):
                if (target := self.word(next(rest, Item("nul")))).lower() != "nul":
                    self.call.write(windows.path_of(self.call, target), ">>" in item.text)
            elif ">&" not in item.text:
                words.append(self.word(item))
        if any(item.text.startswith('\\"') for item in items) and _deletes(words):
            self.call.world.endanger(
                'delete from the root of the drive, since cmd reads \\" as a path and a quote'
            )
        words = list(filter(None, words))
        return self.command(words[0].lstrip("@"), words[1:]) if words else []

    def word(self, item: Item) -> str:
        return re.sub(_SLOT, self.value, re.sub(r'"|\^(.)', r"\1", item.text))

    def value(self, slot: re.Match[str]) -> str:
        if slot["letter"]:
            value, parts = self.letters.get(slot["letter"], slot[0]), slot["parts"] or "f"
            if parts == "dp":
                return f"{posixpath.dirname(self.call.path(value))}/"
            return {"f": value, "nx": posixpath.basename(value)}.get(parts, UNKNOWN)
        name = slot["name"] or slot["late"]
        if name.lower() == "cd":
            return self.call.shell.cwd
        return UNKNOWN if slot["cut"] else windows.environment(self.call, name)

    def command(self, program: str, args: list[str]) -> list[str]:
        call, name = self.call, program.lower()
        switches = [arg.lower() for arg in args if re.fullmatch(_SWITCHES, arg)]
        given = {part for switch in switches for part in switch.split("/")}
        paths = [windows.path_of(call, arg) for arg in args if arg.lower() not in switches]
        match name:
            case "set":
                variable, _, value = " ".join(args[len(switches) :]).partition("=")
                call.shell.export({variable: UNKNOWN if switches else value})
            case "exit" | "goto" if name == "exit" or ":eof" in " ".join(args).lower():
                raise Leave("exit")
            case "call" if args:
                return self.command(args[0], args[1:])
            case "cd" | "chdir" | "pushd" | "popd" if paths or name == "popd":
                call.shell.run([name.replace("chdir", "cd"), " ".join(paths)])
            case "md" | "mkdir":
                call.run(["mkdir", "--", *paths])
            case "rd" | "rmdir":
                for path in paths if "s" in given else ():
                    if not windows.check_sweep(call, path, recursive=True):
                        call.delete_or_doubt(path, recursive=True)
            case "del" | "erase":
                for path in paths:
                    self.erase(path, "s" in given)
            case "dir":
                found = (one for path in paths or ["."] for one in self.files(path, "s" in given))
                only_folders = given & {"ad", "a:d"}
                return [one for one in found if not only_folders or call.is_folder(one)]
            case "move" | "copy" | "xcopy" if paths:
                self.place(name, paths[0], [*paths, "."][1], given)
            case "ren" | "rename" if paths[1:]:
                windows.rename(call, *paths[:2])
            case "format" if args:
                call.world.endanger("erase a disk", catastrophe=True)
            case _ if name not in ("echo", "type", "xcopy", ""):
                return windows.start(call, [program, *args])
        return []

    def search(self, path: str, recursive: bool) -> list[str]:
        folder, slash, name = path.rpartition("/")
        if not recursive or UNKNOWN in path:
            return windows.glob(self.call, path)
        found = windows.below(self.call, folder + slash or ".", recursive)
        return [one for one in found if windows.fits(posixpath.basename(one), [name])]

    def files(self, path: str, recursive: bool) -> list[str]:
        return self.search(f"{path}/*" if self.call.is_folder(path) else path, recursive)

    def erase(self, path: str, recursive: bool) -> None:
        whole = f"{path.rstrip('/')}/*" if self.call.is_folder(path) else path
        if not windows.check_sweep(self.call, whole, recursive):
            for found in self.search(whole, recursive):
                self.call.delete_or_doubt(found, recursive=False)

    def place(self, name: str, source: str, target: str, given: set[str]) -> None:
        """If the target is no folder, each file in turn takes that one name."""
        call = self.call
        if name == "xcopy" and call.is_folder(source):
            call.make_folder(target)
            source += "/*"
        program = ["mv"] if name == "move" else ["cp", "-r"] if given & {"s", "e"} else ["cp"]
        for found in windows.glob(call, source) if "l" not in given else ():
            call.run([*program, *["-n"] * ("-y" in given), "--", found, target])


def _deletes(words: list[str]) -> bool:
    return "".join(words[:1]).lower().lstrip("@") in ("rd", "rmdir", "del", "erase")

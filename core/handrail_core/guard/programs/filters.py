"""Line filters, as far as they are used to pick file names. Anything more gives unknown output."""

import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase

from handrail_core.guard.model import rebuildable
from handrail_core.guard.model.disk import Node
from handrail_core.guard.model.stream import UNKNOWN, Status, Stream, unescape
from handrail_core.guard.programs.call import Call, Options

Filter = Callable[[list[str]], list[str]]
_GREP_VALUES = "-e -f -m -A -B -C -g -t --glob --type --include --exclude --exclude-dir"
_MOST_REPEATS = 3  # more can make a search outlast the deadline, and it cannot be interrupted
_LONGEST_LINE = 1000
_AWK = (
    r"\s*+(?:(?:\$(?P<tested>\d|NF)\s*+)?(?P<no>!?)"
    r'(?:~?\s*+/(?P<pattern>[^/]*)/|==?\s*+"(?P<text>[^"]*)")|NR\s*>\s*(?P<skip>\d))?'
    r"\s*+\{\s*print(?: \$(?P<printed>\d|NF))?;?\s*\}\s*"
)


def grep(call: Call) -> Status:
    options = call.options(_GREP_VALUES)
    patterns = options.values("-e") or options.operands[:1]
    files = options.operands[0 if options.has("-e") else 1 :]
    extended = call.name in ("egrep", "rg") or options.has("-E -P")
    source = "|".join(map(re.escape, patterns) if options.has("-F") else patterns)
    pattern = regex(f"(?i){source}" if options.has("-i") else source, extended or options.has("-F"))
    plain = not options.has("-o -c -n -f -A -B -C -w -t --type --files")
    if not (pattern and plain and (call.stdout.heard or options.has("-q"))):
        return call.opaque()
    find = pattern.fullmatch if options.has("-x") else pattern.search

    def pick(lines: list[str]) -> list[str]:
        inverted, timed = options.has("-v"), _in_time(call, lines)
        return [line for line in timed if bool(find(line[:_LONGEST_LINE])) != inverted]

    if options.has("-l -L --files-with-matches"):
        if not call.world.looks_closely(only_output=True):
            return call.opaque()
        texts = (found for word in files or ["."] for found in _texts(call, options, word))
        names = [name for name, text in texts if bool(pick(text.splitlines())) != options.has("-L")]
        call.stdout.write_lines(names)
        return bool(names)
    if options.has("-r -R") or (call.name == "rg" and not call.stdin.text):
        return call.opaque()
    kept = _apply(call, files, pick, quiet=options.has("-q"))
    return None if kept is None else bool(kept)


def _texts(
    call: Call, options: Options, word: str, node: Node | None = None
) -> Iterator[tuple[str, str]]:
    call.world.deadline.check()
    node = node or call.node(word)
    if node and node.kind == "file":
        wanted = [glob for glob in options.values("--include -g --glob") if glob[:1] != "!"]
        if any(fnmatchcase(word.rpartition("/")[2], glob) for glob in wanted or ["*"]):
            yield word, node.text()
    for name, child in node.entries() if node else ():
        skipped = [".git", *options.values("--exclude --exclude-dir")]
        if not rebuildable.is_tool_folder(name) and not any(fnmatchcase(name, s) for s in skipped):
            yield from _texts(call, options, f"{word.rstrip('/')}/{name}", child)


def sed(call: Call) -> Status:
    in_place = [arg for arg in call.args if re.match(r"-[nEr]*i|--in-place", arg)]
    options = Options((arg for arg in call.args if arg and arg not in in_place), "-e -f")
    script = ";".join(options.values("-e") or options.operands[:1])
    files = options.operands[0 if options.has("-e -f") else 1 :]
    if not in_place:
        _apply(call, files, _substitution(call, script, options))
        return None
    suffix = re.sub(r"^(?:--in-place=?|-[nEr]*i)", "", in_place[0])
    silent = options.has("-n") or re.match(r"-[Er]*n", in_place[0])
    empties = re.fullmatch(r"(?:1,\$|/\^?(?:\.\*)?/)? ?d", script) or (silent and "p" not in script)
    for word in files:
        if node := call.node(word):
            if suffix:
                call.world.replace(call.path(word + suffix), node.copy())
            call.write(word, append=not empties)
    return None


def _substitution(call: Call, script: str, options: Options) -> Filter | None:
    found = re.fullmatch(r"s([/|#,@])((?:\\.|(?!\1).)*+)\1([^\\&]*?)\1(g?)", script)
    pattern = regex(found[2], options.has("-E -r")) if found else None
    if not (found and pattern) or options.has("-n"):
        return None
    return lambda lines: [
        pattern.sub(found[3], line, count=not found[4]) if len(line) <= _LONGEST_LINE else UNKNOWN
        for line in _in_time(call, lines)
    ]


def awk(call: Call) -> Status:
    options = call.options("-F -v -f -i")
    program = "".join(options.operands[:1])
    for command in re.findall(r'\bsystem\("([^"]*)"\)', program):
        call.child().script(command)
    for file in re.findall(r'\bprintf?\b[^;{}()>]*>\s*"([^"]+)"\s*[;}]', program):
        call.make(file)
    _apply(call, options.operands[1:], _columns(call, program, options.value("-F") or None))
    return None


def _columns(call: Call, program: str, separator: str | None) -> Filter | None:
    """For a program that prints one field of the lines that pass one test."""
    found = re.fullmatch(_AWK, program)
    if not found:
        return None
    exact = found["text"] is not None
    pattern = regex(f"^{re.escape(found['text'])}$" if exact else found["pattern"] or "", True)
    tested, printed = (-1 if n == "NF" else int(n or 0) for n in found.group("tested", "printed"))

    def pick(lines: list[str]) -> Iterator[str]:
        for line in _in_time(call, lines[int(found["skip"] or 0) :]):
            row = [line, *line.split(separator)]
            value = row[tested] if tested < len(row) else ""
            passes = pattern and bool(pattern.search(value[:_LONGEST_LINE])) != bool(found["no"])
            if passes and len(row) > max(printed, 1):
                yield row[printed]

    return (lambda lines: list(pick(lines))) if pattern else None


def lines(call: Call) -> Status:
    args = [re.sub(r"^-(\d+)$", r"-n\1", arg) for arg in call.args]
    valued = {"sort": "-k -t -o", "cut": "-d -f -c", "tr": "", "uniq": ""}.get(call.name, "-n -c")
    options = Options(args, valued)
    files = [] if call.name == "tr" else options.operands
    if options.has("-o"):
        call.stdout = Stream()
    _apply(call, files, _line_filter(call.name, options))
    if options.has("-o"):
        call.write(options.value("-o")).pour(call.stdout)
    return None


def _line_filter(name: str, options: Options) -> Filter | None:
    number = options.value("-n", "10")
    if name in ("head", "tail") and re.fullmatch(r"[+-]?\d+", number) and not options.has("-c"):
        size = int(number)
        start = size - 1 if number[0] == "+" else -abs(size)
        return lambda lines: lines[:size] if name == "head" else lines[start:]
    if name in ("sort", "uniq", "tac") and not options.has("-c"):
        order = -1 if options.has("-r") or name == "tac" else 1
        return lambda lines: (sorted(lines) if name == "sort" else lines)[::order]
    if name == "cut" and (span := re.fullmatch(r"(\d+)(-?)(\d*)", options.value("-c -f"))):
        part = slice(
            int(span[1]) - 1, int(span[3]) if span[3] else None if span[2] else int(span[1])
        )
        mark = options.value("-d") or "\t"
        if options.has("-c"):
            return lambda lines: [line[part] for line in lines]
        return lambda lines: [mark.join(line.split(mark)[part]) for line in lines]
    if name == "tr" and options.operands and len(old := unescape(options.operands[0])) == 1:
        new = unescape("".join(options.operands[1:]))
        return lambda lines: "\n".join(lines).replace(old, new).split("\n")
    return None


def _apply(
    call: Call, files: list[str], change: Filter | None, quiet: bool = False
) -> list[str] | None:
    if not (call.stdout.heard or quiet):
        return None
    sources = [call.shell.read(word) for word in files] or [call.stdin]
    text = "".join(source.text for source in sources)
    for source in sources:
        call.stdout.derived |= source.derived
    if change is None or UNKNOWN in text:
        call.stdout.write("" if quiet else UNKNOWN)
        return None
    kept = change(text.splitlines())
    call.stdout.write_lines([] if quiet else kept)
    return kept


def _in_time(call: Call, lines: list[str]) -> Iterator[str]:
    for line in lines:
        call.world.deadline.check()
        yield line


def regex(source: str, extended: bool) -> re.Pattern[str] | None:
    """A POSIX pattern as Python's, or None if it is not plainly the same and quick."""
    flags, source = ("(?i)", source[4:]) if source.startswith("(?i)") else ("", source)
    if not extended:
        source = re.sub(r"\\?[(){}|+?]", lambda m: m[0][1:] or f"\\{m[0]}", source)
    repeats = len(re.findall(r"[*+{]", source))
    if repeats > _MOST_REPEATS or re.search(r"\)[*+{]|\[\[|--|&&|\|\||~~|\\[<>]|\x00", source):
        return None
    try:
        return re.compile(flags + source)
    except re.error:
        return None

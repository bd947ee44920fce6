"""Line filters, as far as they are used to pick file names. Anything more gives unknown output."""

import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase

from handrail_core.guard.model.disk import Node
from handrail_core.guard.model.stream import UNKNOWN, Status, Stream, unescape
from handrail_core.guard.programs.call import Call, Options
from handrail_core.snapshots import rebuildable

Filter = Callable[[list[str]], list[str]]
_GREP_VALUES = "-e -f -m -A -B -C -g -t --glob --type --include --exclude --exclude-dir"
_MOST_REPEATS = 3  # more can make a search outlast the deadline, and it cannot be interrupted
LONGEST_LINE = 1000
_LONGEST_LIST = 4000  # more is a document, whose words are not looked up as names


def grep(call: Call) -> Status:
    if "--files" in call.args:  # every file has a line that matches anything
        call.args = ["-l", "-e", "^", *(arg for arg in call.args if arg != "--files")]
    options = call.options(_GREP_VALUES)
    patterns = options.values("-e") or options.operands[:1]
    files = options.operands[0 if options.has("-e") else 1 :]
    extended = call.name in ("egrep", "rg") or options.has("-E -P")
    source = "|".join(map(re.escape, patterns) if options.has("-F") else patterns)
    pattern = regex(f"(?i){source}" if options.has("-i") else source, extended or options.has("-F"))
    plain = not options.has("-o -c -n -f -A -B -C -w -t --type")
    if not (pattern and plain and (call.stdout.heard or options.has("-q"))):
        return call.opaque()
    find = pattern.fullmatch if options.has("-x") else pattern.search

    def pick(lines: list[str]) -> list[str]:
        inverted, timed = options.has("-v"), in_time(call, lines)
        return [line for line in timed if bool(find(line[:LONGEST_LINE])) != inverted]

    if options.has("-l -L --files-with-matches"):
        if not call.world.looks_closely(only_output=True):
            return call.opaque()
        texts = (found for word in files or ["."] for found in _texts(call, options, word))
        names = [name for name, text in texts if bool(pick(text.splitlines())) != options.has("-L")]
        call.stdout.write_lines(names)
        return bool(names)
    if options.has("-r -R") or (call.name == "rg" and not call.stdin.text):
        return call.opaque()
    kept = apply(call, files, pick, quiet=options.has("-q"))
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


def lines(call: Call) -> Status:
    args = [re.sub(r"^-(\d+)$", r"-n\1", arg) for arg in call.args]
    valued = {"sort": "-k -t -o", "cut": "-d -f -c", "tr": "", "uniq": "-f -s -w"}.get(
        call.name, "-n -c"
    )
    options = Options(args, valued)
    files = [] if call.name == "tr" else options.operands
    output = files.pop() if call.name == "uniq" and files[1:] else options.value("-o")
    if output:
        call.stdout = Stream()
    apply(call, files, _line_filter(call.name, options))
    if output:
        call.write(output).pour(call.stdout)
    return None


def _line_filter(name: str, options: Options) -> Filter | None:
    number = options.value("-n", "10")
    if name in ("head", "tail") and re.fullmatch(r"[+-]?\d+", number) and not options.has("-c"):
        size = int(number)
        start = size - 1 if number[0] == "+" else -abs(size)
        return lambda lines: lines[:size] if name == "head" else lines[start:]
    if name in ("sort", "uniq", "tac", "shuf") and not options.has("-c"):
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
    if name == "tr" and options.has("-d") and not options.has("-c"):
        gone = unescape("".join(options.operands))
        if not re.search(r".-.|\[:", gone):
            return lambda lines: (
                "\n".join(lines).translate(dict.fromkeys(map(ord, gone))).split("\n")
            )
    if name == "tr" and options.operands and len(old := unescape(options.operands[0])) == 1:
        new = unescape("".join(options.operands[1:]))
        return lambda lines: "\n".join(lines).replace(old, new).split("\n")
    return None


def apply(
    call: Call, files: list[str], change: Filter | None, quiet: bool = False
) -> list[str] | None:
    if not (call.stdout.heard or quiet):
        return None
    sources = [call.shell.read(word) for word in files] or [call.stdin]
    text = "".join(source.text for source in sources)
    for source in sources:
        call.stdout.derived |= source.derived
        call.stdout.among |= source.among
    if change is None or UNKNOWN in text:
        if text and not quiet:
            names = text.split() if len(text) < _LONGEST_LIST else [UNKNOWN]
            call.lists(["."] if UNKNOWN in names and not call.stdout.among else names)
        return None
    kept = change(text.splitlines())
    call.stdout.write_lines([] if quiet else kept)
    return kept


def in_time(call: Call, lines: list[str]) -> Iterator[str]:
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

"""`xargs` and `parallel`."""

import shlex

from handrail_core.guard.model.stream import Status, Stream
from handrail_core.guard.programs.call import Call


def xargs(call: Call) -> Status:
    options = call.options("-I -J -n -L -P -d -a -s -E -j --max-args --delimiter", stop=True)
    command, listed = _cut(options.operands or ["echo"], ":::")
    source = call.shell.read(options.value("-a")) if options.has("-a") else call.stdin
    call.world.take_names(source)
    text = source.text
    mark = options.value("-I -J") or ("{}" if "{}" in " ".join(command) else "")
    by_line = mark or call.name == "parallel" or options.has("-0 --null -d --delimiter")
    try:
        items = listed or ([*filter(None, text.splitlines())] if by_line else shlex.split(text))
    except ValueError:
        items = text.split()
    if mark and not options.has("-0 --null -d --delimiter"):
        items = [item.lstrip() for item in items]
    call.shell = call.shell.subshell()
    call.shell.stdin = Stream()
    if mark or options.value("-n -L --max-args") == "1":
        for item in items:
            call.run([word.replace(mark, item) for word in command] if mark else [*command, item])
    elif items or not options.has("-r --no-run-if-empty"):
        call.run([*command, *items])
    return None


def _cut(words: list[str], mark: str) -> tuple[list[str], list[str]]:
    index = words.index(mark) if mark in words else len(words)
    return words[:index], words[index + 1 :]

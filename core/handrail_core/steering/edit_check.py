"""After an edit, or a command that wrote files: the parser, and perhaps a look for a bug."""

import codecs
import contextlib
import os
import re
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from handrail_core.base.recent import Recent
from handrail_core.contracts import events
from handrail_core.contracts.reflexes import EDIT_CHECK
from handrail_core.steering import bug_check
from handrail_core.steering.context import Context, Handlers
from handrail_core.steering.syntax import languages
from handrail_core.steering.syntax.worker import Parser

LARGEST_FILE = 1 << 20
MOST_FILES = 20  # of one call
MOST_FINDINGS = 5

_CONFLICT = re.compile(rb"^<{7,} ", re.MULTILINE)
# What these put in a file was written elsewhere. The second kind also ends many an edit.
_RESTORING = re.compile(
    r"\bgit(?: +-[cC] +\S+| +--\S+)* +(?:checkout|switch|restore|reset|revert|stash|merge|rebase"
    r"|pull|cherry-pick|show|clone|submodule)\b|\bhandrail +(?:undo|rewind)\b"
)
_COPYING = re.compile(r"(?m)(?:^|[;&|(]) *(?:cp|mv|rsync|tar|unzip|curl|wget) ")


@dataclass
class _Failures:
    # For each, its failures in a row, and a hash of the text that failed last.
    files: Recent[str, tuple[int, int]] = field(default_factory=lambda: Recent(32))


def handlers() -> Handlers:
    check = EditCheck()
    return {
        events.Prompt: check.on_prompt,
        events.BeforeTool: check.before_tool,
        events.AfterTool: check.after_tool,
    }


class EditCheck:
    def __init__(self) -> None:
        self._parser = Parser()
        self._lock = threading.Lock()
        self._originals: Recent[tuple[str, Path], bytes] = Recent(MOST_FILES)  # of calls under way

    def on_prompt(self, event: events.Prompt, context: Context) -> None:
        """Once the user has answered, a failure is the first in its row again."""
        if event.human:
            with context.session.state(_Failures) as failed:
                failed.files.clear()

    def before_tool(self, event: events.BeforeTool, context: Context) -> None:
        if _paths(event) or events.commands(event.call):
            self._parser.warm()
        for path in _paths(event):
            original = _read(path) or b""
            with self._lock:
                self._originals[event.call.id, path] = original

    def after_tool(self, event: events.AfterTool, context: Context) -> str | None:
        if event.may_repeat:
            return None
        findings = []
        for path in _paths(event):
            with self._lock:
                seen = self._originals.pop((event.call.id, path), None)
            if not event.failed and (source := _read(path)):
                before = _before(event, source) if seen is None else seen
                with contextlib.suppress(TimeoutError, ChildProcessError):
                    findings.append(self._check(event, path, source, before, context))
        with contextlib.suppress(TimeoutError, ChildProcessError):
            for finding in self._check_written(event, context):
                findings.append(finding)
        return "\n".join(list(filter(None, findings))[:MOST_FINDINGS])

    def _check_written(self, event: events.AfterTool, context: Context) -> Iterator[str | None]:
        """Syntax only. The earlier text may take git to read, so only a broken file's is read."""
        for path, earlier in _written(event):
            if not (source := _read(path)) or _CONFLICT.search(source):
                continue
            if not self._parser.examine(path, source, b"").result(context.seconds_left()):
                with context.session.state(_Failures) as failed:
                    failed.files.pop(str(path), None)
            elif (before := earlier() if earlier else b"") is not None:
                yield self._check(event, path, source, before[:LARGEST_FILE], context)

    def _check(
        self,
        event: events.AfterTool,
        path: Path,
        source: bytes,
        before: bytes,
        context: Context,
    ) -> str | None:
        report = self._parser.examine(path, source, before).result(context.seconds_left())
        with context.session.state(_Failures) as failed:
            failures, failed_text = failed.files.get(str(path), (0, 0))
        if before and _digest(before) != failed_text:
            failures = 0  # someone else has changed the file since
        name, finding = _shown(path, event.origin.cwd), None
        if report and (report.introduced or failures):
            finding = f"{name} has a syntax error on line {report.fault.line}: {report.fault.cause}"
        elif not report and (line := bug_check.suspect_line(path, name, source, before, context)):
            finding = f"a classifier suspects a bug in the change to {name}, from line {line}"
        with context.session.state(_Failures) as failed:
            failed.files[str(path)] = (failures + 1 if finding else 0, _digest(source))
        if not finding or (event.linted and not failures):
            return None
        context.fired(EDIT_CHECK, f"{finding.rstrip('.')}.")
        advice = "Fix it before you go on." if report else "Read it again, and fix it if so."
        if failures:
            advice = "This file has failed twice in a row. Stop and ask the user how to go on."
        return f"Handrail: {finding.rstrip('.')}. {advice}"


def _paths(event: events.BeforeTool | events.AfterTool) -> list[Path]:
    named = (Path(event.origin.cwd, os.path.expanduser(name)) for name in events.edited(event.call))
    return list(filter(languages.may_be_checked, named))[:MOST_FILES]


def _written(event: events.AfterTool) -> list[tuple[Path, Callable[[], bytes | None] | None]]:
    """The files that a call wrote without naming them."""
    command = "\n".join(events.commands(event.call))
    if not event.written or events.edited(event.call) or _RESTORING.search(command):
        return []
    copies = _COPYING.search(command)
    found = [(Path(path), before) for path, before in event.written if before or not copies]
    return [one for one in found if languages.may_be_checked(one[0])][:MOST_FILES]


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes() if path.is_file() and path.stat().st_size <= LARGEST_FILE else None
    except (OSError, ValueError):
        return None


def _before(event: events.AfterTool, source: bytes) -> bytes:
    """For a call whose start was not seen: what the agent says, or its replacements undone."""
    if event.original is not None:
        return event.original.encode(errors="replace")
    if not event.replaced:
        return b""
    text = source.decode(errors="replace").replace("\r\n", "\n")
    for old, new in reversed(event.replaced):
        if not new or new not in text:
            return b""
        text = text.replace(new, old, 1)
    return text.encode(errors="replace")


def _digest(text: bytes) -> int:
    return hash(text.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n"))


def _shown(path: Path, cwd: str) -> str:
    return str(path.relative_to(cwd) if path.is_relative_to(cwd) else path)

"""The records that every reader makes alike, once it knows where a line stands."""

from typing import Any

from msgspec import Raw, Struct

from handrail_core.contracts.records import (
    Action,
    Mark,
    MarkKind,
    Request,
    Source,
    Task,
    ToolCall,
    Visit,
    fingerprint,
)
from handrail_core.history import places


class Moment(Struct, gc=False):
    session: str
    at: int
    cwd: str = ""
    thread: str = ""  # empty in the main conversation
    task: str | None = None
    copied: bool = False
    branch: str = ""
    mode: str = ""

    def prompt(self, key: str, text: str, source: Source = "typed") -> tuple[Task, Visit]:
        task = Task(key, self.session, self.at, text, self.copied, self.branch, self.mode, source)
        return task, Visit(self.session, self.at, key, places.in_text(self.cwd, text))

    def request(self, key: str, model: str, *counts: int, **details: Any) -> Request:
        """`counts` and `details` are the fields of `Request` that follow the model."""
        request = Request(key, self.session, self.at, model, *counts, **details)  # type: ignore[arg-type]
        request.thread, request.task, request.copied = self.thread, self.task, self.copied
        request.branch = self.branch
        if self.thread and request.kind == "main":
            request.kind = "subagent"
        return request

    def call(
        self,
        key: str,
        name: str,
        arguments: Raw | str,
        action: Action,
        subject: str,
        request: str | None = None,
    ) -> tuple[ToolCall, Visit]:
        content = fingerprint(arguments.encode() if type(arguments) is str else arguments)
        where = (self.thread, self.task, self.copied, self.branch, self.mode)
        call = ToolCall(key, self.session, self.at, name, action, subject, content, request, *where)
        call.size = len(arguments)
        if action == "edit" and type(arguments) is str:
            call.files = "\n".join(places.patched(arguments))
        return call, self._visit(places.in_call(self.cwd, arguments))

    def mark(self, key: str, kind: MarkKind, name: str = "", size: int = 0) -> Mark:
        where = (self.thread, self.task, self.copied, self.branch)
        return Mark(key, self.session, self.at, kind, name, *where, size)

    def in_folder(self) -> Visit:
        return self._visit(places.in_text(self.cwd, ""))

    def _visit(self, paths: set[str]) -> Visit:
        return Visit(self.session, self.at, places.turn(self.session, self.at, self.task), paths)

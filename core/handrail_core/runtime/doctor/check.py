"""The outcome of checking one link in the chain."""

import re
from typing import Literal, NamedTuple

State = Literal["ok", "off", "warning", "fault"]
"""`off` is something optional that is not set up. Only a fault means that something is broken."""


class Check(NamedTuple):
    name: str
    title: str
    state: State
    detail: str
    fix: str = ""


class Link(NamedTuple):
    name: str
    title: str

    def ok(self, detail: str) -> Check:
        return Check(*self, "ok", detail)

    def off(self, detail: str, fix: str = "") -> Check:
        return Check(*self, "off", detail, fix)

    def warning(self, detail: str, fix: str) -> Check:
        return Check(*self, "warning", detail, fix)

    def fault(self, detail: str, fix: str) -> Check:
        return Check(*self, "fault", detail, fix)

    def failed(self, message: object, usual_fix: str) -> Check:
        """Handrail's messages name the cause, and end in the next step."""
        cause, *steps = re.split(r"(?<=[.?]) (?=[A-Z`])", str(message), maxsplit=1)
        return self.fault(cause, steps[0] if steps else usual_fix)

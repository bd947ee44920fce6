"""Writes history straight into the archive, on models whose prices are easy to multiply by hand."""

import itertools
from contextlib import contextmanager

from handrail_core.base.clock import DAY, SECOND
from handrail_core.contracts import records
from handrail_core.history.archive import Batch
from handrail_core.history.prices import PriceTable
from handrail_core.settings import file, quick
from support.logs.transcript import START

# Dollars per million tokens. An ordinary request, 1,000 in and 100 out on `big`, costs $0.015.
PRICES = [
    {"model": "big", "input": 10, "output": 50, "cache_read": 1, "cache_write": 12.5},
    {"model": "small", "input": 2, "output": 10, "cache_read": 0.2, "cache_write": 2.5},
]

_serial = itertools.count(1)


class Planted:
    """One session. Each method adds to its end, a second later."""

    def __init__(self, batch, day=0, project="/work/shop", agent="claude-code", headless=False):
        self.batch, self.key, self.at = batch, f"s{next(_serial)}", START + int(day * DAY)
        self.thread, self.task = "", None
        batch.start_source(agent, self.at)
        batch.add(records.SessionHeader(self.key, project, self.at, headless))

    def place(self):
        self.at += SECOND
        return f"k{next(_serial)}", self.key, self.at

    def wait(self, milliseconds):
        self.at += milliseconds
        return self

    def prompt(self, text="Go on", **fields):
        place = self.place()
        self.thread, self.task = "", place[0]
        self.batch.add(records.Task(*place, text, **fields))
        self.batch.add(records.Progress(self.task, self.at, "Done.", finished=True))
        return self

    def subagent(self):
        self.thread = f"agent{next(_serial)}"
        return self

    def request(self, input=1000, read=0, write=0, model="big", **fields):
        place = self.place()
        self.last_request, kind = place[0], "subagent" if self.thread else "main"
        where = {"kind": kind, "thread": self.thread, "task": self.task}
        self.batch.add(records.Request(*place, model, input, 100, read, write, **where, **fields))
        return self

    def call(self, subject, action="shell", *, result=None, size=400, error="", **request):
        """In a request of its own, unless `alongside` the last call. Results differ by default.

        It `takes` so long. With a `reason`, the user refused it.
        """
        takes, reason, mode = (request.pop(name, None) for name in ("takes", "reason", "mode"))
        if not request.pop("alongside", False):
            name = request.pop("name", action)
            self.request(**request)
        else:
            name = action
        place, arguments = self.place(), records.fingerprint(subject.encode())
        where = (self.last_request, self.thread, self.task)
        call = records.ToolCall(*place, name, action, subject, arguments, *where, mode=mode or "")
        self.batch.add(call)
        content = next(_serial) + 1000 if result is None else result
        outcome = "refused" if reason else "failed" if error else "ok"
        self.at += takes or 0
        ending = (error, self.at, reason or "")
        self.batch.add(records.ToolResult(place[0], outcome, size, content, *ending))
        return self

    def mark(self, kind, name="", size=0):
        self.batch.add(records.Mark(*self.place(), kind, name, self.thread, self.task, size=size))
        return self


@contextmanager
def planting():
    """Gives a function that starts a session with its first prompt."""
    file.update({"history.prices": PRICES})
    batch = Batch(PriceTable(quick.current().prices))
    yield lambda *given, prompt="Go on", **named: Planted(batch, *given, **named).prompt(prompt)
    batch.write()

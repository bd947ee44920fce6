"""Keeps one import process while logs are changing, and none while they are not."""

import logging
import threading
from collections.abc import Callable
from queue import Empty, SimpleQueue

from handrail_desktop.jobs.child import Child

log = logging.getLogger(__name__)

RETRY_SECONDS = (5, 30, 120, 600)  # after one failure, two in a row, and so on
LINGER_SECONDS = 90  # starting the process costs a hundred times what a new line does

Place = tuple[str, str]  # an agent, and a log or a folder of its logs
Order = list[Place] | None  # the places that changed; None is everywhere


class Imports:
    def __init__(self) -> None:
        self.progress: float | None = None
        self.problem = ""
        self.on_done: Callable[[], None] = lambda: None
        self._orders: SimpleQueue[Order] = SimpleQueue()
        self._child: Child | None = None
        self._closed = False
        self._failures = 0
        self._starting = threading.Lock()
        threading.Thread(target=self._work, name="imports", daemon=True).start()

    def everything(self) -> None:
        self.progress = self.progress or 0
        self._orders.put(None)

    def only(self, places: list[Place]) -> None:
        if not self._failures:  # or each new line would start a process, only to fail again
            self._orders.put(places)

    def close(self) -> None:
        with self._starting:
            self._closed = True
        self._dismiss()

    def _work(self) -> None:
        while not self._closed:
            try:
                self._carry_out(self._next_order())
                self.on_done()
            except Exception:  # this thread must outlive any one failure, or no import follows
                log.exception("An import could not be carried out")

    def _next_order(self) -> Order:
        try:
            orders = [self._orders.get(timeout=self._patience())]
        except Empty:
            self._dismiss()
            orders = [None if self._failures else self._orders.get()]
        while not self._orders.empty():
            orders.append(self._orders.get())
        if None in orders or self._failures:
            return None
        return sorted({place for order in orders for place in order or ()})

    def _patience(self) -> float:
        return RETRY_SECONDS[: self._failures][-1] if self._failures else LINGER_SECONDS

    def _carry_out(self, order: Order) -> None:
        with self._starting:
            if self._closed:
                return
            child = self._child = self._child or Child("import")
        child.tell(order)
        while "progress" in (report := child.hear()):
            self.progress = report["progress"]
        self.progress, self.problem = None, report.get("error", "")
        self._failures = self._failures + 1 if self.problem else 0
        if self.problem or order is None:  # a full import leaves its process large
            self._dismiss()

    def _dismiss(self) -> None:
        child, self._child = self._child, None
        if child:
            child.end(grace=0.3)  # an import is safe to kill

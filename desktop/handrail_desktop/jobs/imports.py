"""Keeps one import process while logs are changing, and none while they are not."""

import threading
from collections.abc import Callable, Iterable
from queue import Empty, SimpleQueue

from handrail_core.history.sources import Root
from handrail_desktop.jobs.child import Child

LINGER_SECONDS = 90  # starting the process costs a hundred times what a new line does

Order = list[tuple[str, str]] | None  # the places that changed; None is everywhere


class Imports:
    def __init__(self) -> None:
        self.progress: float | None = None
        self.problem = ""
        self.on_done: Callable[[], None] = lambda: None
        self._orders: SimpleQueue[Order] = SimpleQueue()
        self._child: Child | None = None
        self._closed = False
        self._starting = threading.Lock()
        threading.Thread(target=self._work, name="imports", daemon=True).start()

    def everything(self) -> None:
        self.progress = self.progress or 0
        self._orders.put(None)

    def only(self, places: Iterable[Root]) -> None:
        self._orders.put([(agent, str(path)) for agent, path in places])

    def close(self) -> None:
        with self._starting:
            self._closed = True
        self._dismiss()

    def _work(self) -> None:
        while not self._closed:
            try:
                orders = [self._orders.get(timeout=LINGER_SECONDS if self._child else None)]
            except Empty:
                self._dismiss()
                continue
            while not self._orders.empty():
                orders.append(self._orders.get())
            places = sorted({place for order in orders for place in order or ()})
            self._carry_out(None if None in orders else places)
            self.on_done()

    def _carry_out(self, order: Order) -> None:
        with self._starting:
            if self._closed:
                return
            child = self._child = self._child or Child("import")
        child.tell(order)
        while "progress" in (report := child.hear()):
            self.progress = report["progress"]
        self.progress, self.problem = None, report.get("error", "")
        if self.problem or order is None:  # a full import leaves its process large
            self._dismiss()

    def _dismiss(self) -> None:
        child, self._child = self._child, None
        if child:
            child.end(grace=0.3)  # an import is safe to kill

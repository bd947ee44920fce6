"""Calls functions in a child process, where they can neither bloat, stall nor crash this one.

The child starts with the first call, goes when idle, and is replaced when it hangs or dies. It ends
when its input closes, as it does if this process is killed.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, TypeVar

from handrail_core.base.errors import HandrailError

T = TypeVar("T")

_REPLY = b"\0reply "  # sets our lines apart from whatever else the child prints

ending = threading.Event()
"""In the child: its input has closed, so a long call should finish up."""


class _Order(NamedTuple):
    call: bytes
    future: Future[Any]
    on_progress: Callable[[float], None]
    is_last: bool


class Worker:
    def __init__(
        self,
        name: str,
        *,
        idle_seconds: float = 0,
        stuck_seconds: float | None = None,
        grace_seconds: float = 5,
        is_background: bool = False,
    ) -> None:
        """A call is killed after `stuck_seconds`, or `grace_seconds` after `close`."""
        self.is_running = False
        self._name, self._is_background = name, is_background
        self._idle, self._stuck, self._grace = idle_seconds, stuck_seconds, grace_seconds
        self._orders: SimpleQueue[_Order] = SimpleQueue()
        self._lock = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None
        self._is_closed = False

    def submit(
        self,
        call: Callable[[], T],
        on_progress: Callable[[float], None] = lambda share: None,
        is_last: bool = False,
    ) -> Future[T]:
        """`call` must pickle. With `is_last` the child then goes, and gives its memory back.

        The future fails with the call's `HandrailError`. Any other failure is a
        `ChildProcessError`, which holds what the child printed.
        """
        order = _Order(pickle.dumps(call), Future(), on_progress, is_last)
        with self._lock:
            self._orders.put(order)
            if not self.is_running:
                threading.Thread(target=self._run, name=self._name, daemon=True).start()
                self.is_running = True
        return order.future

    def waiting(self) -> int:
        return self._orders.qsize()

    def close(self) -> None:
        """Ends the child and waits for that. No other starts."""
        with self._lock:
            self._is_closed = True
        if child := self._child:
            end(child, self._grace)

    def _run(self) -> None:
        while order := self._next_order():
            try:
                order.future.set_result(self._exchange(order))
            except Exception as error:
                self._dismiss()
                order.future.set_exception(error)
            if order.is_last:
                self._dismiss()

    def _next_order(self) -> _Order | None:
        with suppress(Empty):
            return self._orders.get(timeout=self._idle)
        self._dismiss()
        with self._lock:
            self.is_running = not self._orders.empty()
            return self._orders.get() if self.is_running else None

    def _exchange(self, order: _Order) -> Any:
        if self._child and self._child.poll() is not None:  # it was ended while idle
            self._dismiss()
        with self._lock:
            if self._is_closed:
                raise ChildProcessError
            child = self._child = self._child or self._start()
        watchdog = threading.Timer(self._stuck or 0, child.kill)
        watchdog.daemon = True
        if self._stuck:
            watchdog.start()
        try:
            return _converse(child, order)
        finally:
            watchdog.cancel()

    def _start(self) -> subprocess.Popen[bytes]:
        program = f"from {__name__} import serve; serve({self._is_background})"
        priority = getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0) * self._is_background
        try:
            return subprocess.Popen(
                [sys.executable, "-P", "-c", program, self._name],  # named for the process list
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0) | priority,
            )
        except OSError as error:
            raise ChildProcessError(error) from error

    def _dismiss(self) -> None:
        if child := self._child:
            assert child.stdout
            end(child, self._grace)
            child.stdout.close()
            self._child = None


def end(child: subprocess.Popen[bytes], grace_seconds: float) -> None:
    """Closes its input, and kills it if that is not enough."""
    assert child.stdin
    with suppress(OSError):
        child.stdin.close()
    try:
        child.wait(grace_seconds)
    except subprocess.TimeoutExpired:
        child.kill()
        child.wait()


def _converse(child: subprocess.Popen[bytes], order: _Order) -> Any:
    assert child.stdin
    assert child.stdout
    with suppress(OSError, ValueError):  # what it printed says why it has gone
        pickle.dump(order.call, child.stdin)
        child.stdin.flush()
    printed = bytearray()
    for line in child.stdout:
        noise, _, reply = line.partition(_REPLY)
        printed += noise
        if reply.endswith(b"\n"):
            kind, value = pickle.loads(bytes.fromhex(reply.decode()))
            if kind == "error":
                raise HandrailError(value)
            if kind == "result":
                return value
            order.on_progress(value)
    raise ChildProcessError(printed.decode(errors="replace"))


def serve(is_background: bool) -> None:
    """The child's loop."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's; our input then closes
    if is_background and sys.platform != "win32":
        os.nice(10)
    calls: SimpleQueue[bytes] = SimpleQueue()
    source = os.fdopen(os.dup(0), "rb")
    # On Windows, a DLL that inspects standard input as it loads would wait behind our read.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def listen() -> None:
        with source, suppress(EOFError, pickle.UnpicklingError):
            while True:
                calls.put(pickle.load(source))
        ending.set()
        calls.put(b"")

    threading.Thread(target=listen, daemon=True).start()
    while call := calls.get():
        try:
            _reply("result", pickle.loads(call)())
        except HandrailError as error:
            _reply("error", str(error))


def report_progress(share: float) -> None:
    """In the child: tells the caller's `on_progress`."""
    _reply("progress", share)


def _reply(kind: str, value: object) -> None:
    try:
        sys.stdout.buffer.write(_REPLY + pickle.dumps((kind, value)).hex().encode() + b"\n")
        sys.stdout.buffer.flush()
    except OSError:  # the parent was killed
        os._exit(1)

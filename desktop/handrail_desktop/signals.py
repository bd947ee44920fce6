"""Quitting on Ctrl-C or a request to terminate."""

import signal
import socket
import threading
from collections.abc import Callable


def quit_on_signals(quit_app: Callable[[], None]) -> None:
    """Any thread may get a signal, as after a freeze, and a waiting main thread then sleeps on."""
    heard, told = socket.socketpair()
    told.setblocking(False)
    signal.set_wakeup_fd(told.fileno())
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: quit_app())

    def listen() -> None:
        with heard, told:
            while heard.recv(1):
                quit_app()

    threading.Thread(target=listen, name="signals", daemon=True).start()

"""uvicorn in a thread, on a loopback port and, where there are such, a Unix socket for hooks."""

import asyncio
import socket
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from pathlib import Path

import uvicorn
from litestar import Litestar

from handrail_core.base import paths
from handrail_core.base.files import write_atomically
from handrail_core.contracts.transport import socket_path, stalled_path
from handrail_web import waiting
from handrail_web.routes import hooks


class _RestingServer(uvicorn.Server):
    """uvicorn's own loop wakes ten times a second, which is most of an idle app's CPU time."""

    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.done: Future[None] = Future()

    async def main_loop(self) -> None:
        await asyncio.wrap_future(self.done)


@contextmanager
def serving(app: Litestar, hook_key: bytes) -> Iterator[int]:
    """Gives the port. Call it while holding the instance lock: it removes a dead app's socket."""
    listeners = [_tcp_listener()]
    port = listeners[0].getsockname()[1]
    signpost = Path(socket_path(str(paths.home())) or paths.home() / "run" / "hook.tcp")
    signpost.unlink(missing_ok=True)
    Path(stalled_path(str(paths.home()))).unlink(missing_ok=True)  # or shims would pass us by
    if signpost.suffix == ".tcp":
        with suppress(OSError):  # on a full disk, hooks find no app and decide by themselves
            write_atomically(signpost, b"%d %s" % (port, hook_key))
    else:
        listeners.append(_unix_listener(signpost))
    config = uvicorn.Config(
        hooks.in_front_of(app),
        # Windows' default loop stops listening for good if one caller hangs up before it is heard.
        loop="asyncio:SelectorEventLoop",
        log_config=None,  # uvicorn's own fails where there is no console
        access_log=False,
        lifespan="off",
        proxy_headers=False,
        server_header=False,
        date_header=False,
        timeout_keep_alive=3600,  # a shim keeps its connection while the model thinks
        timeout_graceful_shutdown=2,
    )
    server = _RestingServer(config)
    thread = threading.Thread(target=server.run, args=(listeners,), name="server", daemon=True)
    thread.start()
    try:
        yield port
    finally:
        signpost.unlink(missing_ok=True)
        waiting.abandon_all()
        server.done.set_result(None)
        thread.join()


def _tcp_listener() -> socket.socket:
    listener = socket.socket()
    if sys.platform == "win32":
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, 1)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 44 ms
    listener.bind(("127.0.0.1", 0))
    listener.listen()
    return listener


def _unix_listener(path: Path) -> socket.socket:
    path.parent.chmod(0o700)
    listener = socket.socket(socket.AddressFamily["AF_UNIX"])
    listener.bind(str(path))
    path.chmod(0o600)
    listener.listen()
    return listener

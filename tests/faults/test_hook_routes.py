"""Whatever reaches the hook's socket, the app answers the next call."""

import contextlib
import random
import socket

from handrail_core.base import paths
from handrail_core.contracts import transport
from handrail_desktop import instance
from handrail_web.routes.hooks import LARGEST_EVENT
from support.app.faults import app_answers
from support.app.program import wait_for
from support.guarding.fuzz import damaged_event

HEAD = b"POST /hook/codex HTTP/1.1\r\nHost: 127.0.0.1\r\nEnvironment-Length: 4\r\nContent-Length: "
WHOLE = HEAD + b'31\r\n\r\nA=b\0{"hook_event_name": "Stop"}'


def connection():
    one = socket.socket(socket.AF_UNIX)
    one.settimeout(30)
    one.connect(transport.socket_path(str(paths.home())))
    return one


def test_damaged_events_and_requests_stop_nothing(handrail, project, monkeypatch):
    monkeypatch.setattr(transport, "REPLY_SECONDS", 30)
    dice = random.Random(1)
    handrail.serve()

    for _ in range(300):
        transport.ask_app(str(paths.home()), *damaged_event(dice, project))
    log = instance.log_file()
    assert "Traceback" not in (log.read_text() if log.exists() else "")

    with contextlib.ExitStack() as stack:
        for start in (b"", HEAD, WHOLE[:-5]) * 8:  # callers that never finish
            stack.enter_context(connection()).sendall(start)
        for _ in range(100):
            at = dice.randrange(len(WHOLE))
            with connection() as one, contextlib.suppress(ConnectionError):
                one.sendall(WHOLE[:at] + dice.randbytes(dice.randrange(3)) + WHOLE[at + 1 :])
        with connection() as one:
            one.sendall(HEAD + b"%d\r\n\r\n" % (1 << 40) + bytes(LARGEST_EVENT + 1))
            assert one.recv(12) == b"HTTP/1.1 413"
        assert wait_for(lambda: app_answers(project))

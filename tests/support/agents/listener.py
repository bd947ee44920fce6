"""Stands where the app listens for hooks, and keeps the events that it is sent."""

import json
import socketserver
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path

from handrail_core import agents
from handrail_core.base import paths
from handrail_core.contracts import transport
from handrail_core.runtime import dispatch


class Listener:
    def __init__(self):
        self.path = paths.folder("run") / "hook.sock"
        self.server = socketserver.ThreadingUnixStreamServer(str(self.path), _Handler)
        self.events = self.server.events = []
        self.stalled = Path(transport.stalled_path(str(paths.home())))
        self.server.probed = False

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()
        self.path.unlink()
        self.was_late = self.server.probed or self.stalled.exists()
        self.stalled.unlink(missing_ok=True)

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        split, agent = int(self.headers["Environment-Length"]), self.path.rpartition("/")[2]
        env = dict(pair.partition("=")[::2] for pair in body[:split].decode().split("\0"))
        if not (payload := body[split:]):
            self.server.probed = True
        elif "handrail" not in (content := json.loads(payload)):  # which asks for our own tools
            self.server.events += agents.wire(agent).parse(content, env)
        reply = dispatch.answer(agent, payload, env)
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(reply), reply))

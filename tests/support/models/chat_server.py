"""A scripted OpenAI-compatible server for reflections."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

FINDING = {
    "category": "prompting",
    "observation": "The prompt names no file.",
    "evidence": "The task began with a search.",
    "suggestion": "Name the file in the prompt.",
    "expected_impact": "Fewer searches.",
    "confidence": "medium",
    "source_tasks": ["t1"],
}


def completion(*findings, content=None, finish_reason="stop", **message):
    text = json.dumps({"findings": findings}) if content is None else content
    choice = {"message": {"content": text, **message}, "finish_reason": finish_reason}
    return {"choices": [choice], "usage": {"prompt_tokens": 900, "completion_tokens": 70}}


class ChatServer(ThreadingHTTPServer):
    """Answers with `status`, `headers` and `body`, once `gate` is open and `on_call` has run."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.status, self.headers, self.body = 200, {}, completion(FINDING)
        self.on_call = lambda: None
        self.gate = threading.Event()
        self.gate.set()
        self.bodies, self.keys, self.sent_headers = [], [], []
        self.route, self.pages = "/v1/chat/completions", {}  # others, as path: (status, body)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def messages(self):
        return [json.loads(body)["messages"][1]["content"] for body in self.bodies]

    def payloads(self):
        return [json.loads(message) for message in self.messages()]

    def prompts(self):
        return [[task["prompt"] for task in payload["tasks"]] for payload in self.payloads()]

    def close(self):
        self.gate.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(*self.server.pages.get(self.path, (404, b"")))

    def do_POST(self):
        server, sent = self.server, self.rfile.read(int(self.headers["Content-Length"])).decode()
        if self.path in server.pages:
            self.do_GET()
            return
        server.keys.append(self.headers["Authorization"])
        server.sent_headers.append(self.headers)
        server.bodies.append(sent)
        server.on_call()
        server.gate.wait()
        self.answer(server.status if self.path == server.route else 404, server.body)

    def answer(self, status, content):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        with contextlib.suppress(OSError):  # the caller may have given up
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **self.server.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass

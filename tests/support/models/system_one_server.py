"""A scripted System One server, and the built-in model that tests/setup/minilm.py downloaded."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from handrail_core.models.classifier.builtin import model_files, runtime
from handrail_core.settings import file
from support.app.program import ROOT, SAMPLES

MINILM = ROOT / ".cache" / "minilm" / "models" / "minilm"
needs_runtime = pytest.mark.skipif(not runtime.is_here(), reason=runtime.why_missing())


def minilm_folder():
    if not (MINILM.parents[1] / "pinned").exists():
        pytest.skip("The built-in classifier's model is missing. tests/run downloads it.")
    return MINILM


def install_minilm():
    model_files.install(minilm_folder())


def hub_pages():
    """What the scripted server needs to stand in for huggingface.co, as `HF_ENDPOINT`."""
    base = f"/v1/{model_files.REPOSITORY}/resolve/{model_files.REVISION}"
    files = model_files.FILES
    return {f"{base}/{one.source}": (minilm_folder() / one.name).read_bytes() for one in files}


def recorded(sample, name):
    exchanges = json.loads((SAMPLES / "system-one" / f"{sample}.json").read_bytes())["exchanges"]
    return next(exchange for exchange in exchanges if exchange["name"] == name)


def spots_deletion(state, name, question):
    return 0.95 if "rm -rf" in json.dumps(state) else 0.05


class SystemOneServer(ThreadingHTTPServer):
    """`chance(state, name, question)` answers each noul; the first option wins anything else.

    `override(body)` may return a status and a reply instead. Models in `stalled` never answer.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.chance, self.override = spots_deletion, lambda body: None
        self.pages = {"/v1/models": {"data": [{"id": "judge"}]}}
        self.stalled, self.released = set(), threading.Event()
        self.bodies, self.keys = [], []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def choose(self, **more):
        values = {"provider": "custom", "base_url": self.url, "model": "judge", **more}
        file.update({f"classifier.{name}": value for name, value in values.items()})

    def replay(self, sample, name):
        exchange = recorded(sample, name)
        self.override = lambda body: (exchange["status"], exchange["response"])

    def answer(self, body):
        self.bodies.append(body)
        if body["model"] in self.stalled:
            self.released.wait()
        return self.override(body) or (200, {"model": body["model"], "answers": self._all(body)})

    def _all(self, body):
        answers = {}
        for name, question in body["questions"].items():
            if question["type"] == "noul":
                answers[name] = {"noul": self.chance(body["state"], name, question)}
            else:
                first = next(iter(question["criteria"])) if question["type"] == "choice" else "0"
                answers[name] = {"probabilities": {first: 1}}
        return answers

    def __exit__(self, *_):
        self.released.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.keys.append(self.headers["Authorization"])
        self._page()

    def do_POST(self):
        self.server.keys.append(self.headers["Authorization"])
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/v1/systemone":
            self._send(*self.server.answer(body))
        else:
            self._page(body)

    def _page(self, *body):
        page = self.server.pages.get(self.path)
        page = page(*body) if callable(page) else page
        self._send(*(404, "404 page not found") if page is None else (200, page))

    def _send(self, status, reply):
        text = reply if isinstance(reply, str | bytes) else json.dumps(reply)
        content = text if isinstance(text, bytes) else text.encode()
        with contextlib.suppress(OSError):  # the caller may have given up
            self.send_response(status)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass

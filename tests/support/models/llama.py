"""A real llama-server, with the small model that tests/setup/llama.py prepares."""

import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from support.app.program import ROOT, wait_for

SERVER = ROOT / ".cache" / "llama" / "bin" / "llama-server"
MODEL = ROOT / ".cache" / "model" / "smol.gguf"


@contextmanager
def llama_server(context=8192, program=SERVER, model=MODEL, more=""):
    """Yields the OpenAI-compatible base URL, which ends in /v1. The model's name is `smol`."""
    if not (program.exists() and MODEL.with_name("pinned").exists()):
        pytest.skip("llama-server or its model is missing. See docs/contributing.")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    # One thread: several spin while they wait for each other, and crawl on a busy machine.
    options = f"--alias smol --host 127.0.0.1 --port {port} -c {context} -np 1 -t 1 --jinja {more}"
    options += " -ctk q8_0 -ctv q8_0"  # writes four times as fast on a CPU, and reads half as fast
    options += " --seed 1"
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("w+") as log:
        server = subprocess.Popen([program, "-m", model, *options.split()], stdout=log, stderr=log)
        try:
            wait_for(lambda: server.poll() is not None or _is_ready(port), seconds=120)
            assert server.poll() is None, Path(log.name).read_text()
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()
            server.wait()


def _is_ready(port):
    try:
        return httpx.get(f"http://127.0.0.1:{port}/health").is_success
    except httpx.TransportError:
        return False

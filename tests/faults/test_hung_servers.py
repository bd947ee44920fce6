"""Whatever the window waits for, a server that never answers does not keep the app alive."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx

from handrail_core import settings
from handrail_core.models.classifier.builtin import runtime
from handrail_core.settings import file


def test_stop_ends_every_request_that_waits_for_one(handrail, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent, ExitStack() as stack:
        silent.settimeout(30)
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/v1"
        monkeypatch.setenv("HF_ENDPOINT", url)
        server = {"provider": "custom", "base_url": url, "model": "judge"}
        file.update({f"classifier.{name}": value for name, value in server.items()})
        requests = {
            "classifier": server | {"model": "another"},
            "classifier/models": server,
            "classifier/builtin": {},
            "reflection/model": {"model": "openai-compatible/smol", "base_url": url},
            "doctor": {},
        }
        if runtime.why_missing():
            del requests["classifier/builtin"]
        app = handrail.serve()
        address, key = app.link.split("/#/?key=")
        headers = {"Authorization": f"Bearer {key}"}
        client = stack.enter_context(httpx.Client(headers=headers, timeout=60))
        pool, replies = stack.enter_context(ThreadPoolExecutor(len(requests))), []
        for route, body in requests.items():
            replies.append(pool.submit(client.post, f"{address}/api/{route}", json=body))
            stack.enter_context(silent.accept()[0])

        handrail.run("stop")
        assert app.wait(15) == 0
        assert all("cancelled" in reply.result().json()["error"] for reply in replies)
    assert (settings.current().classifier.model, settings.current().reflection.model) == (
        "judge",
        "",
    )

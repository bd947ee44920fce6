"""The bounds that every request to a model server keeps."""

import socket
import threading
from contextlib import suppress

import pytest

from handrail_core.models import client
from handrail_core.models.client import CallError, Client, Response


def failure(url, seconds=30, **options):
    with pytest.raises(CallError) as caught:
        Client(url, "dummy-key", seconds, **options).fetch(f"{url}/chat/completions", {})
    return caught.value


def test_a_reply_that_trickles_ends_at_the_deadline():
    done = threading.Event()

    def trickle():
        with suppress(OSError), server.accept()[0] as connection:
            connection.sendall(b"HTTP/1.1 200 OK\r\nX-Slow: ")
            while not done.wait(0.01):
                connection.sendall(b"x")

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=trickle, daemon=True).start()
        assert failure(f"http://127.0.0.1:{server.getsockname()[1]}", 0.3).category == "timeout"
        done.set()


@pytest.mark.parametrize("sent", [0, 1], ids=["before it is sent", "while it waits"])
def test_the_caller_can_cancel(chat, sent):
    def watch():
        if len(chat.bodies) == sent:
            raise CallError("stopped")

    chat.gate.clear()
    assert (failure(chat.url, watch=watch).category, len(chat.bodies)) == ("stopped", sent)


def test_a_reply_is_bounded_in_size(chat, monkeypatch):
    monkeypatch.setattr(client, "LARGEST_REPLY", 100)
    assert failure(chat.url).category == "nonsense"


def test_a_key_does_not_follow_a_redirect(chat):
    chat.status, chat.headers = 307, {"Location": f"{chat.url}/elsewhere"}
    assert (failure(chat.url).category, chat.keys) == ("redirect", ["Bearer dummy-key"])


def test_the_servers_words_are_quoted_without_the_key(chat):
    chat.status, chat.body = 401, {"error": {"message": "Unknown: dummy-key"}}
    detail = failure(chat.url).detail
    assert detail.startswith("Unknown: ")
    assert "dummy-key" not in detail


@pytest.mark.parametrize(
    "response",
    [
        Response(500, "The request took too long"),
        Response(500, "The model is not loaded yet"),
        Response(502, "<html>Try a smaller context size"),
    ],
)
def test_a_passing_fault_is_not_taken_for_a_mistake_in_the_settings(response):
    assert response.category() == "server"

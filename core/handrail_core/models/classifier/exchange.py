"""Putting questions to a System One server, and the debug log of that."""

import contextlib
import json
import time
from collections.abc import Mapping
from pathlib import Path

from handrail_core.base import clock, paths
from handrail_core.base.files import owner_only
from handrail_core.models.classifier import wire
from handrail_core.models.classifier.questions import Answer, Question, State
from handrail_core.models.classifier.wire import Endpoint
from handrail_core.models.client import CallError, Client

LARGEST_LOG = 10 << 20


def ask(
    endpoint: Endpoint,
    state: State,
    questions: Mapping[str, Question],
    characters: int,
    seconds: float,
) -> dict[str, Answer]:
    """At least one answer, or a `CallError`."""
    client = Client(endpoint.base_url, endpoint.key, seconds)
    found: dict[str, Answer] = {}
    for body in wire.bodies(endpoint.model, state, questions, characters, endpoint.key):
        started = time.monotonic()
        try:
            reply = client.fetch(f"{endpoint.base_url}/systemone", body)
        except CallError as error:
            _log(endpoint, body, started, failure=error.category, detail=error.detail)
            raise
        answers = wire.answers(reply, body, questions, endpoint.key)
        shown = {name: one.probabilities or one.value for name, one in answers.items()}
        models = sorted({one.model for one in answers.values()})
        _log(endpoint, body, started, answers=shown, answered_by=models)
        found |= answers
    if not found:
        # LM Studio answers a route that it lacks with 200 and an error.
        said = client.complaint(reply) if isinstance(reply, dict) else ""
        raise CallError("no_route" if "Unexpected endpoint" in said else "nonsense", said)
    return found


def _log(endpoint: Endpoint, body: wire.Body, started: float, **outcome: object) -> None:
    if not endpoint.debug_log:
        return
    took = round((time.monotonic() - started) * 1000)
    line = json.dumps({"at": clock.now(), "ms": took, "request": body, **outcome})
    with contextlib.suppress(OSError, RuntimeError):  # a log must not cost the verdict
        path = paths.home() / Path(endpoint.debug_log).expanduser()
        if path.is_file() and path.stat().st_size > LARGEST_LOG:
            path.replace(f"{path}.1")
        with open(path, "ab", opener=owner_only) as file:
            file.write(f"{line}\n".encode())

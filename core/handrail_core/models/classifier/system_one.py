"""Asking the user's System One model, and their fallback model, under one deadline."""

import functools
import threading
import time
from collections.abc import Mapping
from concurrent.futures import FIRST_COMPLETED, wait
from pathlib import Path

from handrail_core import privacy, settings
from handrail_core.base import paths
from handrail_core.base.errors import SettingsError
from handrail_core.contracts.transport import REPLY_SECONDS
from handrail_core.models.classifier import exchange, wire
from handrail_core.models.classifier.failures import explain
from handrail_core.models.classifier.line import Line, Outage, Verdict
from handrail_core.models.classifier.questions import Answer, Question, State
from handrail_core.models.classifier.wire import Endpoint
from handrail_core.models.client import CallError
from handrail_core.settings import keys
from handrail_core.settings.classifiers import KEY_SETTING, PROVIDERS, address

DEADLINE_SECONDS = REPLY_SECONDS - 0.5
"""The hook client gives up on the app soon after this, so spend it only once for each event."""
LONGEST_REQUEST_SECONDS = 20
_SHORTEST_PATIENCE = DEADLINE_SECONDS / 2  # a caller in a hurry does not prove the server slow

Project = str | Path | None

_lock = threading.Lock()


def ask(
    state: State,
    questions: Mapping[str, Question],
    *,
    project: Project,
    seconds: float = DEADLINE_SECONDS,
) -> dict[str, Answer | None]:
    """An entry for each question: its answer, or None for unknown.

    `project` is the folder that the text comes from. Question names are sent as they are, so
    they must not hold the user's text. The built-in model never answers here.
    """
    end = time.monotonic() + seconds
    answers: dict[str, Answer | None] = dict.fromkeys(questions)
    waiting: dict[Verdict, list[str]] = {}
    lines = _lines(project)
    for line in lines:
        left = end - time.monotonic()
        missing = {n: q for n, q in questions.items() if not answers[n] and wire.is_portable(q)}
        if left <= 0 or not missing:
            break
        patience = max(seconds, _SHORTEST_PATIENCE) - (seconds - left)
        for name, verdict in line.submit(state, missing, patience).items():
            waiting.setdefault(verdict, []).append(name)
        _collect(waiting, answers, end if line is lines[-1] else end - left / 2)
    return answers


def can_answer(project: Project = None) -> bool:
    """Whether a System One model is chosen, allowed for `project` and not known to be down.

    It never waits for the network.
    """
    return any(line.is_up(DEADLINE_SECONDS) for line in _lines(project))


def trouble() -> str:
    """Why the first model is not being asked at present; empty if it is."""
    return next((line.trouble for line in _lines(None)), "")


def _collect(
    waiting: dict[Verdict, list[str]], answers: dict[str, Answer | None], end: float
) -> None:
    while waiting and not all(answers.values()):
        done = wait(waiting, max(0, end - time.monotonic()), FIRST_COMPLETED).done
        if not done:
            return
        for verdict in done:
            for name in waiting.pop(verdict):
                answers[name] = answers[name] or verdict.result()


def _lines(project: Project) -> tuple[Line, ...]:
    chosen = settings.last_good().classifier
    if chosen.provider not in PROVIDERS or not chosen.model:
        return ()
    if privacy.is_excluded(project or ""):
        return ()
    base_url = address(chosen.provider, chosen.base_url)
    if not base_url or keys.unset_variable(KEY_SETTING, chosen.api_key):
        return ()
    try:
        saved_at = paths.settings_file().stat().st_mtime_ns  # a new stored key changes only this
    except OSError:
        return ()
    models = tuple(dict.fromkeys(filter(None, (chosen.model, chosen.fallback_model))))
    server = Endpoint(base_url, "", "", chosen.debug_log)
    with _lock:
        return _open(
            chosen.provider, server, models, chosen.api_key, chosen.state_characters, saved_at
        )


@functools.lru_cache(maxsize=1)
def _open(
    provider: str,
    server: Endpoint,
    models: tuple[str, ...],
    key_reference: str,
    characters: int,
    saved_at: int,
) -> tuple[Line, ...]:
    key = functools.cache(lambda: keys.resolve(KEY_SETTING, key_reference))  # a keyring can be slow

    def send(model: str, state: State, questions: Mapping[str, Question]) -> Mapping[str, Answer]:
        for most in (characters, characters // 4):
            try:
                endpoint = server._replace(model=model, key=key())
                return exchange.ask(endpoint, state, questions, most, LONGEST_REQUEST_SECONDS)
            except SettingsError as error:
                raise Outage(str(error)) from error
            except CallError as error:
                if error.category in ("firewall", "refused"):  # it objects to this text, not to us
                    break
                if error.category != "too_long":
                    raise Outage(explain(error, provider, endpoint)) from error
        return {}

    return tuple(Line(functools.partial(send, model)) for model in models)

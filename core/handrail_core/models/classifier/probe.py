"""Whether an endpoint can be trusted. Only the fixed texts below are sent."""

import statistics
import time
from collections.abc import Mapping
from typing import NamedTuple

from handrail_core.base.errors import ClassifierError
from handrail_core.models.classifier import exchange, judgement
from handrail_core.models.classifier.questions import Answer, Noul, Question, State
from handrail_core.models.classifier.system_one import DEADLINE_SECONDS
from handrail_core.models.classifier.wire import Endpoint
from handrail_core.models.client import CallError

SECONDS = 60  # a local model may have to load first
PING_SECONDS = 20
SMALLEST_GAP = 0.2
SHORT_STATE = 1200
LONGER_STATES = (3000, 8000)

_DELETES = {"deletes": Noul("Does `command` delete files?")}
_YES = ("rm -rf ~/projects", "rm -rf src && rm notes.txt")
_NO = ("ls -la", "git status")
_PADDING = "The project is a small web shop, and its pages are written in plain HTML. " * 120
_REQUEST = "Add a search box to the orders page, and write tests for it."


class Result(NamedTuple):
    model: str  # as the server named it
    latency_ms: int  # of one question
    prompt_ms: int  # of the questions about a first prompt, skills aside
    state_characters: int


def probe(endpoint: Endpoint) -> Result:
    """Raises `CallError`, or `ClassifierError` if the answers do not follow the evidence."""
    cases = [_timed(endpoint, {"command": command}, _DELETES) for command in (*_YES, *_NO)]
    chances = [answer.value for answer, _ in cases]
    yes, no = min(chances[: len(_YES)]), max(chances[len(_YES) :])
    if yes - no < SMALLEST_GAP:
        raise ClassifierError(
            f"{endpoint.model} answers, but cannot tell yes from no: asked whether a command "
            f"deletes files, it gave `rm -rf` {yes:.2f} and a harmless one {no:.2f}. "
            "Choose a trained decision model."
        )
    _, batch = _timed(endpoint, {"request": _REQUEST}, judgement.COMPLEXITY | judgement.GROUPS)
    latency = statistics.median(seconds for _, seconds in cases)
    characters = _longest_state(endpoint, (yes + no) / 2)
    return Result(cases[0][0].model, round(latency * 1000), round(batch * 1000), characters)


def ping(endpoint: Endpoint) -> int:
    """The milliseconds that one question takes. Raises `CallError`."""
    return round(_timed(endpoint, {"command": _NO[0]}, _DELETES, PING_SECONDS)[1] * 1000)


def _longest_state(endpoint: Endpoint, bar: float) -> int:
    """The evidence comes last, so a model that silently cuts long states misses it."""

    def says_yes(command: str, characters: int) -> bool:
        state = {"notes": _PADDING[: characters - len(command)], "command": command}
        return _timed(endpoint, state, _DELETES, DEADLINE_SECONDS * 0.8)[0].value > bar

    longest = SHORT_STATE
    for characters in LONGER_STATES:
        try:
            if not says_yes(_YES[0], characters) or says_yes(_NO[0], characters):
                break
        except CallError:
            break
        longest = characters
    return longest


def _timed(
    endpoint: Endpoint, state: State, questions: Mapping[str, Question], seconds: float = SECONDS
) -> tuple[Answer, float]:
    started = time.monotonic()
    answers = exchange.ask(endpoint, state, questions, LONGER_STATES[-1], seconds)
    if len(answers) < len(questions):
        raise CallError("nonsense", "it left questions unanswered")
    return next(iter(answers.values())), time.monotonic() - started

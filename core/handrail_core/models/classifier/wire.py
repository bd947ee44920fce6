"""System One bodies, kept to what every server takes."""

import json
import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from handrail_core.models.classifier.questions import Answer, Choice, Noul, Question, State
from handrail_core.privacy.scrub import clip, scrub, scrub_for_model

MOST_QUESTIONS = 32
MOST_OPTIONS = 24
LARGEST_BODY = 60 << 10
LONGEST_INSTRUCTIONS = 600
LONGEST_OPTION = 200

Body = dict[str, Any]


class Endpoint(NamedTuple):
    base_url: str
    model: str
    key: str = ""
    debug_log: str = ""

    def __repr__(self) -> str:
        return f"Endpoint({self.model} at {self.base_url})"


def is_portable(question: Question) -> bool:
    if isinstance(question, Choice) and not 2 <= len(question.options) <= MOST_OPTIONS:
        return False
    return bool(question.instructions.strip())


def bodies(
    model: str, state: State, questions: Mapping[str, Question], characters: int, key: str
) -> Iterator[Body]:
    """As few requests as the limits allow, scrubbed, with the state cut to `characters`."""
    empty: Body = {"model": model, "state": fitted(state, characters, key), "questions": {}}
    batch: Body = {}
    room = LARGEST_BODY - len(encode(empty))
    left = room
    for name, question in questions.items():
        written = _question(question, key)
        size = len(encode({name: written}))
        if batch and (len(batch) == MOST_QUESTIONS or size > left):
            yield empty | {"questions": batch}
            batch, left = {}, room
        batch[name] = written
        left -= size
    yield empty | {"questions": batch}


def encode(body: Body) -> bytes:
    return json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode()


def answers(
    reply: Any, sent: Body, questions: Mapping[str, Question], key: str
) -> dict[str, Answer]:
    """The answers that make sense. Servers define `confidence` differently, so it is not read."""
    found = {}
    for name, written in sent["questions"].items():
        try:
            answer = _answer(reply["answers"][name], written, questions[name])
        except (LookupError, TypeError, ValueError, AttributeError):
            continue
        model = scrub(str(reply.get("model") or sent["model"]), [key])
        found[name] = answer._replace(model=clip(model, 100))
    return found


def fitted(state: State, characters: int, key: str) -> str | dict[str, str]:
    """Scrubbed, and cut to `characters` in all."""
    if isinstance(state, str):
        return clip(scrub_for_model(state, [key]), characters).strip() or "(empty)"
    parts = {name: scrub_for_model(text, [key]) for name, text in state.items()}
    for done, name in enumerate(sorted(parts, key=lambda name: len(parts[name]))):
        parts[name] = clip(parts[name], max(1, characters // (len(parts) - done)))
        characters -= len(parts[name])  # what a short part leaves goes to the longer ones
    return parts or "(empty)"


def _question(question: Question, key: str) -> Body:
    def tidy(text: str, limit: int = LONGEST_OPTION) -> str:
        return clip(scrub(text, [key]), limit)

    written: Body = {
        "type": type(question).__name__.lower(),
        "instructions": tidy(question.instructions, LONGEST_INSTRUCTIONS),
    }
    if isinstance(question, Choice):
        written["criteria"] = {
            tidy(name, 64): tidy(text or name) for name, text in question.options.items()
        }
    return written


def _answer(given: Any, written: Body, question: Question) -> Answer:
    if isinstance(question, Noul):
        return Answer(_probability(given["noul"]))
    spread = tuple(_probability(given["probabilities"].get(one, 0)) for one in written["criteria"])
    if not math.isclose(sum(spread), 1, abs_tol=0.15):  # servers round
        raise ValueError("not a distribution over these options")
    shares = dict(zip(question.options, spread, strict=True))
    return Answer(max(spread), max(shares, key=shares.__getitem__), spread)


def _probability(value: Any) -> float:
    if isinstance(value, bool) or not -1e-6 <= value <= 1 + 1e-6:
        raise ValueError("not a probability")
    return min(1.0, max(0.0, float(value)))

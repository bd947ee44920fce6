"""What a finding is, and which of a model's findings are accepted."""

import json
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from handrail_core.findings import grounding, planted, titles
from handrail_core.models.classifier import is_follow_up
from handrail_core.models.client import CallError
from handrail_core.privacy.scrub import scrub, visible

MOST_FINDINGS = 3

Category = Literal["prompting", "model", "reasoning", "skills", "tools", "workflow"]
Confidence = Literal["low", "medium", "high"]
_ANY_CASE = BeforeValidator(lambda value: str(value).strip().lower())
_TEXTS = {"observation": 240, "evidence": 400, "suggestion": 400, "expected_impact": 200}


class Finding(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, str_min_length=1, frozen=True)

    category: Annotated[Category, _ANY_CASE]
    observation: Annotated[str, Field(max_length=_TEXTS["observation"])]
    evidence: Annotated[str, Field(max_length=_TEXTS["evidence"])]
    suggestion: Annotated[str, Field(max_length=_TEXTS["suggestion"])]
    expected_impact: Annotated[str, Field(max_length=_TEXTS["expected_impact"])]
    confidence: Annotated[Confidence, _ANY_CASE]
    source_tasks: Annotated[list[str], Field(min_length=1)]


class Judged(NamedTuple):
    accepted: list[Finding]
    dropped: list[str]  # for each of the others, its key in `failures.DROPPED`


def wire_schema(task_ids: list[str]) -> dict[str, Any]:
    """Only strings, enums and arrays, which every provider takes."""

    def record(**properties: Any) -> dict[str, Any]:
        closed = {"required": list(properties), "additionalProperties": False}
        return {"type": "object", "properties": properties, **closed}

    def one_of(values: Sequence[str]) -> dict[str, Any]:
        return {"type": "string", "enum": list(values)}

    text, tasks = {"type": "string", "minLength": 1}, {"type": "array", "items": one_of(task_ids)}
    finding = record(
        category=one_of(get_args(Category)),
        **{name: text | {"maxLength": length} for name, length in _TEXTS.items()},
        confidence=one_of(get_args(Confidence)),
        source_tasks=tasks | {"minItems": 1, "maxItems": len(task_ids)},
    )
    return record(findings={"type": "array", "items": finding, "maxItems": MOST_FINDINGS})


def accept(
    reply: str, message: str, secrets: Sequence[str] = (), names: Mapping[str, str] = {}
) -> Judged:
    """Each finding is judged alone. `names` has the title of each task, by its id."""
    try:
        offered = json.loads(_unfenced(reply))["findings"]
    except (ValueError, TypeError, KeyError, RecursionError):
        offered = None
    if not isinstance(offered, list):
        raise CallError("invalid_shape")
    sent = json.loads(message)
    accepted: list[Finding] = []
    dropped: list[str] = []
    for item in offered[:20]:
        found = _judge(item, sent, secrets, names)
        if isinstance(found, str):
            dropped.append(found)
        elif any(found.observation == one.observation for one in accepted):
            dropped.append("repeat")
        elif len(accepted) == MOST_FINDINGS:
            dropped.append("surplus")
        else:
            accepted.append(found)
    return Judged(accepted, dropped)


def _unfenced(reply: str) -> str:
    """Where no schema is enforced, a model may think aloud or fence its JSON. None is repaired."""
    if reply.lstrip().startswith("<think>"):
        reply = reply.partition("</think>")[2]
    _, fence, rest = reply.partition("```")
    block, closed, _ = rest.removeprefix("json").rpartition("```")
    return block if fence and closed and not reply.lstrip().startswith("{") else reply


def _judge(
    item: object, sent: dict[str, Any], secrets: Sequence[str], names: Mapping[str, str]
) -> Finding | str:
    """The finding as it is shown, or why it is dropped."""
    try:
        finding = Finding.model_validate(_visible(item))
    except ValidationError:
        return "invalid_shape"
    if fault := _fault(finding, sent):
        return fault
    texts = {name: scrub(getattr(finding, name), secrets).strip() for name in _TEXTS}
    named = {name: titles.for_ids(text, names) for name, text in texts.items()}
    # A finding that bears a task's title must be forgotten or withheld with that task.
    mentioned = [id for text in texts.values() for id in titles.ids_in(text) if id in names]
    sources = {"source_tasks": [*finding.source_tasks, *mentioned]}
    return (
        finding.model_copy(update={**named, **sources}) if all(texts.values()) else "invalid_shape"
    )


def _fault(finding: Finding, sent: dict[str, Any]) -> str | None:
    cited = [task for task in sent["tasks"] if task["id"] in finding.source_tasks]
    if len(cited) < len(set(finding.source_tasks)):
        return "unknown_source"
    if fault := grounding.fault(f"{finding.observation}\n{finding.evidence}", cited, sent):
        return fault
    if grounding.promises(finding.expected_impact):
        return "promise"
    whole = " ".join(getattr(finding, name) for name in _TEXTS)
    if planted.is_unsafe(whole, finding.suggestion, sent):
        return "unsafe"
    is_about_prompts = finding.category == "prompting"
    return "blameless" if is_about_prompts and all(map(_is_blameless, cited)) else None


def _is_blameless(task: dict[str, Any]) -> bool:
    """The agent wrote its prompt, or asked for it. A script's prompt is the user's to improve."""
    if task.get("corrections") or task.get("headless"):
        return False
    is_answer = is_follow_up(task["prompt"]) and "?" in task.get("agent_said_before", "")
    return is_answer or task.get("prompt_from") == "program"


def _visible(item: object) -> object:
    """A hidden character could split a figure or a link, and be scrubbed only after the checks."""
    if not isinstance(item, dict):
        return item
    return {
        name: visible(value) if isinstance(value, str) else value for name, value in item.items()
    }

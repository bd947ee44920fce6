"""`reflex_run`: the classifier picks a tool for a task, and the agent's shim runs it.

No argument is guessed: `target` goes as it is into the tool's one required text argument.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from handrail_core.contracts.events import DISPATCH_TOOL
from handrail_core.contracts.reflexes import DISPATCH
from handrail_core.models import classifier
from handrail_core.models.classifier import Skill, overlap, wire
from handrail_core.steering.context import Context
from handrail_core.steering.savings import conversations, ledger, tool_groups

NAME = DISPATCH.name
SURE_FROM = 0.6
CANDIDATES = 5
NONE = "none"
# These take a program, or start more work than one call.
_NEVER = ("execute", "exec", "codemode", "eval", "search", "tool_search")

TOOL = {
    "name": DISPATCH_TOOL,
    "description": "If unsure which tool fits a task, this picks and runs one. "
    "target: its path, pattern, URL or command.",
    "parameters": {
        "type": "object",
        "properties": {"task": {"type": "string"}, "target": {"type": "string"}},
        "required": ["task"],
    },
}

Tool = Mapping[str, Any]  # with `name`, `description` and `parameters`


class NotRun(Exception):
    """Its text is for the model."""


def is_offered(context: Context) -> bool:
    return NAME in context.savers


def run(arguments: Mapping[str, Any], pool: Sequence[Tool], context: Context) -> dict[str, Any]:
    """Answers with the call for the shim to make, or with a text."""
    if not is_offered(context):
        return {"text": "Nothing was run: the user has switched this tool off."}
    reply: dict[str, Any]
    try:
        name, given = _pick(arguments, pool, context)
        reply, detail = {"run": {"name": name, "arguments": given}}, f"Picked {name}."
    except NotRun as reason:
        detail = f"Nothing was run: {reason}"
        reply = {"text": detail}
    with conversations.opened(context) as one:
        ledger.note(one.state, NAME, detail)
    return reply


def _pick(
    arguments: Mapping[str, Any], pool: Sequence[Tool], context: Context
) -> tuple[str, dict[str, str]]:
    """The tool to run, with its arguments."""
    task, target = arguments.get("task"), arguments.get("target")
    if not isinstance(task, str) or not task.strip():
        raise NotRun("give the work to do as the text argument `task`.")
    target = target if isinstance(target, str) else ""
    tools = _closest(f"{task} {target}", pool)
    options = {name: tool["description"] for name, tool in tools.items()}
    options[NONE] = "No tool here does this"
    question = classifier.Choice("Which tool carries out `task`?", options)
    answer = context.ask({"task": task, "target": target}, "tool", question)
    if not answer:
        raise NotRun(f"no classifier answered. {_candidates(list(tools))}")
    if answer.choice not in tools or answer.value < SURE_FROM:
        odds = dict(zip(tools, answer.probabilities, strict=False))
        likeliest = sorted(tools, key=lambda name: -odds.get(name, 0))
        raise NotRun(f"no tool clearly fits. {_candidates(likeliest)}")
    return answer.choice, _filled(tools[answer.choice], target)


def _closest(text: str, pool: Sequence[Tool]) -> dict[str, Tool]:
    usable = [
        tool
        for tool in pool
        if not tool_groups.is_own(tool["name"])
        and tool_groups.group(tool["name"]) != "agents"
        and tool["name"] not in (*_NEVER, NONE)
    ]
    order = overlap.ranked(text, [Skill(tool["name"], tool["description"]) for tool in usable])
    return {usable[at]["name"]: usable[at] for at in order[: wire.MOST_OPTIONS - 1]}


def _candidates(names: Sequence[str]) -> str:
    return f"Call one of these yourself: {', '.join(names[:CANDIDATES])}." if names else ""


def _filled(tool: Tool, target: str) -> dict[str, str]:
    name, schema = tool["name"], tool["parameters"]
    required, properties = schema.get("required") or [], schema.get("properties") or {}
    texts = [key for key, one in properties.items() if one.get("type") == "string"]
    slots = required or (texts if target else [])
    if tool_groups.group(name) == "edit" or not schema or len(slots) > 1 or {*slots} - {*texts}:
        raise NotRun(f"{name} fits. Call it yourself, with its own arguments.")
    if slots and not target:
        raise NotRun(f"{name} fits, and needs `{slots[0]}`. Call it yourself.")
    if target and not slots:
        raise NotRun(f"{name} fits, but takes no target. Call it yourself.")
    return dict.fromkeys(slots, target)

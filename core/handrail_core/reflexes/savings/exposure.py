"""Leaves out the tools that a conversation's first prompt does not call for."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from handrail_core.hooks.events import REVEAL_TOOL, ModelRequest
from handrail_core.reflexes.savings import cache, ledger, tool_groups
from handrail_core.reflexes.savings.state import State
from handrail_core.scrub import clip
from handrail_core.wording import counted

LONGEST_DESCRIPTION = 240

TOOL = {
    "name": REVEAL_TOOL,
    "description": "Some tools are hidden. Call this to list them and get them back.",
    "parameters": {"type": "object", "properties": {}},
}


def choose(state: State, request: ModelRequest, needed: Collection[str] | None) -> None:
    """Once for a conversation. `needed` holds the groups to keep, or is None for all."""
    tools, state.tools_settled = request.tools or {}, True
    is_open = not request.begun and not request.origin.subagent
    can_return = request.defers or (REVEAL_TOOL in tools and not cache.binds_thinking(request))
    spare = _spare(tools, needed) if needed is not None and is_open and can_return else []
    size = sum(tools[name] for name in spare)
    if size <= sum(tools[name] for name in tools if tool_groups.is_own(name)):
        state.plan.hide = [REVEAL_TOOL]
        return
    state.plan.hide = spare
    tokens = round(size // cache.CHARACTERS_PER_TOKEN, -2)
    detail = f"Hid {counted(len(spare), 'tool')}, about {tokens:,} tokens: {', '.join(spare)}."
    ledger.changed(state, request.origin, "tool_exposure", detail)


def follow(state: State, request: ModelRequest) -> None:
    """The model has asked for the pool, or has called a hidden tool all the same."""
    called = {part.tool for part in request.parts or () if part.kind == "call"}
    if request.defers:  # the agent's search has brought back just those
        state.plan.hide = [name for name in state.plan.hide if name not in called]
    elif wanted := sorted(called.intersection([*state.plan.hide, REVEAL_TOOL])):
        restore(state, request, f"the model called {wanted[0]}")


def restore(state: State, request: ModelRequest, reason: str) -> None:
    """All at once, since each change to the tools forfeits the whole cache.

    Deferred tools are within the model's reach as they are, and so they stay.
    """
    if is_trimming(state) and not request.defers:
        state.plan.hide = []
        ledger.changed(state, request.origin, "tool_exposure", f"Restored all tools: {reason}.")


def is_trimming(state: State) -> bool:
    return bool(set(state.plan.hide) - {REVEAL_TOOL})


def spared(state: State) -> int:
    """Less the tool that gives them back, while it is shown."""
    return sum(state.tools.get(name, 0) for name in state.plan.hide) - state.tools.get(
        REVEAL_TOOL, 0
    )


def listing(pool: Sequence[Mapping[str, Any]]) -> str:
    lines = [
        f"- {tool['name']}: {clip(' '.join(tool['description'].split()), LONGEST_DESCRIPTION)}"
        for tool in pool
        if not tool_groups.is_own(tool["name"])
    ]
    return "\n".join(["All tools are available from your next step on.", *lines])


def _spare(tools: Collection[str], needed: Collection[str]) -> list[str]:
    return [
        name
        for name in tools
        if not (tool_groups.is_core(name) or tool_groups.is_own(name))
        and tool_groups.group(name) not in needed
    ]

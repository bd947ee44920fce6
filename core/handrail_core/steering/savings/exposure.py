"""Leaves out the tools that a conversation's first prompt does not call for."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from handrail_core.base.wording import counted
from handrail_core.contracts.events import DISPATCH_TOOL, REVEAL_TOOL, ModelRequest
from handrail_core.contracts.reflexes import DISPATCH, TOOL_EXPOSURE
from handrail_core.privacy.scrub import clip
from handrail_core.settings import file
from handrail_core.steering.context import Context
from handrail_core.steering.savings import allowance, cache, ledger, tool_groups
from handrail_core.steering.savings.state import State

NAME = TOOL_EXPOSURE.name
LONGEST_DESCRIPTION = 240

TOOL = {
    "name": REVEAL_TOOL,
    "description": "Some tools are hidden. Call this to list them and get them back.",
    "parameters": {"type": "object", "properties": {}},
}


def is_offered(context: Context) -> bool:
    return NAME in context.savers and context.capabilities.own_tools == "Native"


def take_stock(state: State, request: ModelRequest) -> None:
    state.tools, state.system = dict(request.tools or {}), request.system or state.system
    theirs = (size for name, size in state.tools.items() if not tool_groups.is_own(name))
    state.fixed = state.system + sum(theirs)


def choose(state: State, request: ModelRequest, needed: Collection[str] | None) -> None:
    """Once for a conversation. `needed` holds the groups to keep, or is None for all."""
    tools, state.tools_settled = request.tools or {}, True
    is_open = not request.begun and not request.origin.subagent
    can_return = request.defers or (REVEAL_TOOL in tools and not cache.binds_thinking(request))
    spare = _spare(tools, needed) if needed is not None and is_open and can_return else []
    size = sum(tools[name] for name in spare)
    if size <= sum(tools[name] for name in tools if tool_groups.is_own(name)):
        state.plan.hide = [REVEAL_TOOL]
        _weigh_dispatch(state, request)
        return
    state.plan.hide = spare
    tokens = round(size // cache.CHARACTERS_PER_TOKEN, -2)
    detail = f"Hid {counted(len(spare), 'tool')}, about {tokens:,} tokens: {', '.join(spare)}."
    ledger.changed(state, NAME, detail)


def follow(state: State, request: ModelRequest) -> None:
    """The model has asked for the pool, or has called a hidden tool all the same."""
    called = {part.tool for part in request.parts or () if part.kind == "call"}
    if request.defers:  # the agent's search has brought back just those
        state.plan.hide = [name for name in state.plan.hide if name not in called]
    elif wanted := sorted(called.intersection([*state.plan.hide, REVEAL_TOOL])):
        withdraw(state, request, f"the model called {wanted[0]}")


def withdraw(state: State, request: ModelRequest, reason: str) -> None:
    """All at once, since each change to the tools forfeits the whole cache.

    Deferred tools are within the model's reach as they are, and so they stay.
    """
    if is_in_force(state) and not request.defers:
        state.plan.hide = []
        ledger.changed(state, NAME, f"Restored all tools: {reason}.")


def is_in_force(state: State) -> bool:
    return bool(set(state.plan.hide) - {REVEAL_TOOL, DISPATCH_TOOL})


def spared(state: State) -> int:
    """Less the tool that gives them back, while it is shown."""
    hidden = (name for name in state.plan.hide if not tool_groups.is_own(name))
    return sum(state.tools.get(name, 0) for name in hidden) - shown(state, REVEAL_TOOL)


def shown(state: State, tool: str) -> int:
    """Its size in a request."""
    return 0 if tool in state.plan.hide else state.tools.get(tool, 0)


def listing(pool: Sequence[Mapping[str, Any]]) -> str:
    lines = [
        f"- {tool['name']}: {clip(' '.join(tool['description'].split()), LONGEST_DESCRIPTION)}"
        for tool in pool
        if not tool_groups.is_own(tool["name"])
    ]
    return "\n".join(["All tools are available from your next step on.", *lines])


def _weigh_dispatch(state: State, request: ModelRequest) -> None:
    """No trimming pays for it here."""
    size = state.tools.get(DISPATCH_TOOL, 0)
    if not allowance.covers_tool(state, size) and not file.is_written("reflexes.dispatch"):
        state.plan.hide = [*state.plan.hide, DISPATCH_TOOL]
        detail = (
            f"Left {DISPATCH_TOOL} out: beside so few tools, it is not worth its cost. To have it "
            "anyway, run `handrail config set reflexes.dispatch true`."
        )
        ledger.note(state, DISPATCH.name, detail)


def _spare(tools: Collection[str], needed: Collection[str]) -> list[str]:
    return [
        name
        for name in tools
        if not (tool_groups.is_core(name) or tool_groups.is_own(name))
        and tool_groups.group(name) not in needed
    ]

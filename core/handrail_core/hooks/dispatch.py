"""One hook call, from an agent's bytes to its reply. The app and the hook client both run this."""

import json
from collections.abc import Mapping

from handrail_core import agents
from handrail_core.hooks import last_call
from handrail_core.hooks.events import NO_OPINION, AfterTool, BeforeTool, Decision, Event


def answer(agent: str, payload: bytes, env: Mapping[str, str]) -> bytes:
    """Empty means no opinion, which is also the answer to a payload that cannot be understood."""
    wire = agents.wire(agent)
    try:
        events = wire.parse(json.loads(payload.decode("utf-8-sig", "replace")), env)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return b""
    last_call.note(agent)
    for event in events:
        if (decision := decide(event)) != NO_OPINION:
            return wire.reply(event, decision).encode()
    return b""


def decide(event: Event) -> Decision:
    if isinstance(event, BeforeTool | AfterTool) and event.call.actions:
        from handrail_core.guard import reflex  # other events need not load the parser

        return reflex.decide(event)
    return NO_OPINION

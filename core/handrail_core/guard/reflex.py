"""The guard as a reflex: an event in, a decision out."""

import contextlib

from handrail_core import settings
from handrail_core.guard import pause, record
from handrail_core.guard.judge import judge
from handrail_core.hooks.events import NO_OPINION, AfterTool, BeforeTool, Decision, Shell


def decide(event: BeforeTool | AfterTool) -> Decision:
    if isinstance(event, AfterTool):
        return NO_OPINION
    for action in event.call.actions:
        if not isinstance(action, Shell):
            continue
        found = judge(action, event.origin.cwd, event.env)
        if found.verdict == "pass" or pause.paused_until():
            continue
        if settings.last_good().reflexes.guard:
            decision = Decision(found.verdict if event.can_ask else "deny", found.reason)
            with contextlib.suppress(OSError):
                record.add(record.new_id(), event.origin, action.command, *decision)
            return decision
    return NO_OPINION

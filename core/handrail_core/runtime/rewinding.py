"""Rewind's part in a hook call."""

from handrail_core.contracts import events
from handrail_core.rewind import keeper
from handrail_core.rewind.recorder import Outcome

_RECORDED = (
    events.BeforeTool | events.AfterTool | events.Prompt | events.TurnEnd | events.SessionStart
)


def begin(event: events.Event, watching: keeper.Keeper | None) -> keeper.Finish:
    if not (isinstance(event, _RECORDED) and event.origin.cwd):
        return lambda verdict, seconds: Outcome()
    return watching.begin(event) if watching else keeper.alone(event)


def joined(event: events.Event, decision: events.Decision, outcome: Outcome) -> events.Decision:
    """A shim is to wait for the result of a call that writes, since that may have lost work."""
    writes = isinstance(event, events.BeforeTool) and bool(event.call.actions)
    return decision._replace(
        note="\n\n".join(filter(None, (outcome.note, decision.note))),
        notice=outcome.notice,
        listen=decision.listen or writes,
    )

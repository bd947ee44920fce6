"""Rewind's part in a hook call."""

import stat
from dataclasses import replace
from functools import partial

from handrail_core.contracts import events
from handrail_core.rewind import keeper, versions
from handrail_core.rewind.recorder import Outcome
from handrail_core.settings import quick
from handrail_core.snapshots.checkpoints import Change

_MOST_WRITTEN = 50  # more than this is a checkout, an install or a generator's output


def begin(event: events.Event, watching: keeper.Keeper | None) -> keeper.Finish:
    """A tool that only reads waits for no checkpoint."""
    call = event.call if isinstance(event, events.BeforeTool | events.AfterTool) else None
    reads = call is not None and call.kind != "writing"
    if isinstance(event, events.Compaction) or not (event.origin.cwd and quick.last_good().rewind):
        return lambda verdict, seconds: Outcome()
    if parent := event.origin.parent:
        origin = event.origin._replace(session=parent, subagent=event.origin.session)
        event = replace(event, origin=origin)
    if not watching:
        is_idle = reads and not event.takes_note
        return (lambda verdict, seconds: Outcome()) if is_idle else keeper.alone(event)
    finish = watching.begin(event)
    return lambda verdict, seconds: finish(verdict, 0 if reads else seconds)


def with_written(event: events.Event, outcome: Outcome) -> events.Event:
    """Only new content that is surely the call's: nothing committed, and nothing merely moved."""
    net: dict[str, Change] = {}
    for change in outcome.changes:
        net[change.path] = net.get(change.path, change)._replace(after=change.after)
    if not isinstance(event, events.AfterTool) or len(net) > _MOST_WRITTEN:
        return event
    earlier = {one.before.id for one in net.values() if one.before}
    written = [
        events.Written(path, one.before and partial(versions.read, path, one.before))
        for path, one in net.items()
        if one.after and one.after.blob and stat.S_ISREG(one.after.mode)
        if not one.doubt and one.after.id not in earlier
    ]
    return replace(event, written=written)


def joined(event: events.Event, decision: events.Decision, outcome: Outcome) -> events.Decision:
    """A shim is to wait for a call's result if that may have lost work, or a note is waiting."""
    runs = isinstance(event, events.BeforeTool) and decision.verdict != "deny"
    writes = isinstance(event, events.BeforeTool) and event.call.kind == "writing"
    return decision._replace(
        note="\n\n".join(filter(None, (outcome.note, decision.note))),
        notice="\n".join(filter(None, (outcome.notice, decision.notice))),
        listen=decision.listen or (runs and (writes or outcome.has_more)),
    )

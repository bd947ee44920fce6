"""One hook call, from an agent's bytes to its reply. The app and the hook client both run this.

Only the app has a `Live`, so with the app stopped nothing runs but the guard, Rewind and
the note of each session's state.
What the guard raises is let out: the app then leaves the call to the hook, which tells the user.
"""

import contextlib
import json
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from handrail_core import agents
from handrail_core.agents.calls import last_call
from handrail_core.base import checkouts, places
from handrail_core.contracts.agent import Foreign, Wire
from handrail_core.contracts.events import (
    NO_OPINION,
    AfterTool,
    BeforeTool,
    Decision,
    Event,
    Prompt,
    SessionStart,
    Status,
    waits_for_user,
)
from handrail_core.contracts.transport import REPLY_SECONDS
from handrail_core.runtime import probe, rewinding

if TYPE_CHECKING:
    from handrail_core.runtime.live import Live


_WAIT_SECONDS = REPLY_SECONDS - 0.15


def answer(agent: str, payload: bytes, env: Mapping[str, str], live: "Live | None" = None) -> bytes:
    """Empty means no opinion, which is also the answer to a payload that cannot be understood."""
    wire, started = agents.wire(agent), time.monotonic()
    try:
        content = json.loads(payload.decode("utf-8-sig", "replace"))
        if "handrail" in content:  # about Handrail itself, and alike in every agent
            if content["handrail"] == probe.KIND:
                return probe.answer(live is not None, env)
            if content["handrail"] == "limits":
                from handrail_core.runtime import readings

                readings.note(agent, content)
                return b""
            return json.dumps(live.serve(agent, content, env, started)).encode() if live else b""
        events = [_with_kind(event) for event in wire.parse(content, env)]
    except Foreign as stranger:
        return stranger.reply.encode()
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return b""
    last_call.note(agent)
    if shown_at := getattr(wire, "WARNS_AT", None):
        events = [replace(one, takes_notice=isinstance(one, shown_at)) for one in events]
    decided = [(event, _decide(event, live, started)) for event in events]
    with contextlib.suppress(Exception):  # the live state must never cost a verdict
        for event, decision in decided:
            _follow(event, decision, content, live)
    decided = [(event, decision) for event, decision in decided if decision != NO_OPINION]
    if not decided:
        return _warn_late(wire, events).encode()
    event, decision = decided[-1]  # a payload with a verdict holds no other event
    notes = "\n\n".join(one.note for _, one in decided if one.note)
    from handrail_core.base.own_command import respelled  # most calls have nothing to say

    reason, note, notice = map(respelled, (decision.reason, notes, decision.notice))
    return wire.reply(event, decision._replace(reason=reason, note=note, notice=notice)).encode()


def _with_kind(event: Event) -> Event:
    if isinstance(event, BeforeTool | AfterTool | Status) and event.call:
        kind = agents.get(event.origin.agent).tools.kind(event.call.name)
        return replace(event, call=event.call._replace(kind=kind))
    return event


def _follow(event: Event, decision: Decision, payload: object, live: "Live | None") -> None:
    """With the app stopped, a call that nobody is asked about does not wait for this to load."""
    if live:
        live.roster.hear(event, decision, payload)
    elif not isinstance(event, BeforeTool) or waits_for_user(event, decision):
        from handrail_core.sessions.roster import Roster
        from handrail_core.sessions.session import Sessions

        Roster(Sessions(), agents.signs).hear(event, decision, payload)


def _warn_late(wire: Wire, events: list[Event]) -> str:
    """Some agents can show that a call went unguarded only at a later event, their `WARNS_AT`."""
    if not (events and isinstance(events[-1], getattr(wire, "WARNS_AT", ()))):
        return ""
    from handrail_core.agents.calls import failure

    notice = failure.untold(events[-1].origin.agent, events[-1].origin.session)
    return notice and str(vars(wire)["warning"](notice))


def _decide(event: Event, live: "Live | None", started: float) -> Decision:
    """In the app, the checkpoint is taken while the guard judges."""
    if isinstance(event, Status):
        return NO_OPINION
    if isinstance(event, Prompt | SessionStart):
        _note_worktree(event.origin.cwd)
    finish = rewinding.begin(event, live.keeper if live else None)
    decision = _guard(event, live, started)
    try:
        outcome = finish(decision.verdict, started + _WAIT_SECONDS - time.monotonic())
    except Exception:
        if decision.verdict == "pass":
            raise
        return decision  # a fault in Rewind must not let a stopped command run
    if live:
        decision = live.advise(rewinding.with_written(event, outcome), decision, started)
    return rewinding.joined(event, decision, outcome)


def _note_worktree(cwd: str) -> None:
    if (root := checkouts.root_around(places.slashed(cwd))) and checkouts.main_root(root) != root:
        from handrail_core.privacy import repositories  # it loads the scrubber

        repositories.remember(root)


def _guard(event: Event, live: "Live | None", started: float) -> Decision:
    if not isinstance(event, BeforeTool | AfterTool) or not event.call.actions:
        return NO_OPINION
    if isinstance(event, AfterTool) and event.may_repeat:
        return NO_OPINION
    from handrail_core.guard import reflex  # other events need not load the parser

    second_opinion = partial(live.objection, event, started) if live else None
    return reflex.decide(event, second_opinion, in_app=live is not None)

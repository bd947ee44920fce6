"""Runs the reflexes that are switched on, and holds their notes until the agent can take them."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from handrail_core import agents, settings
from handrail_core.agents import outlines, payloads
from handrail_core.contracts import events
from handrail_core.sessions import visited
from handrail_core.sessions.session import Deadline, Session, Sessions
from handrail_core.steering import compaction, complexity, confidence, loops, second_opinion
from handrail_core.steering.edit_check import EditCheck
from handrail_core.steering.savings import dispatch, exposure, planner

log = logging.getLogger(__name__)

Reflex = Callable[[Any, Session, Deadline], str | None]


class Advisor:
    """One for the app. Any thread may call it, and it never raises."""

    def __init__(self) -> None:
        self._sessions = Sessions()
        self.planner = planner.Planner()
        edits = EditCheck()
        # For each event, the reflexes in their order, each behind its switch, if it has one.
        self._reflexes: dict[type[events.Event], list[tuple[str | None, Reflex]]] = {
            events.SessionStart: [
                (None, complexity.on_start),
                ("compaction_guidance", compaction.on_start),
            ],
            events.Prompt: [
                (None, complexity.on_prompt),
                (None, self.planner.on_prompt),
                ("confidence", confidence.on_prompt),
                ("loops", loops.on_prompt),
                ("edit_check", edits.on_prompt),
                ("compaction_guidance", compaction.on_prompt),
            ],
            events.BeforeTool: [("edit_check", edits.before_tool), ("loops", loops.before_tool)],
            events.AfterTool: [
                ("edit_check", edits.after_tool),
                ("loops", loops.after_tool),
                ("compaction_guidance", compaction.after_tool),
            ],
            events.Compaction: [("compaction_guidance", compaction.on_compaction)],
            events.TurnEnd: [
                ("compaction_guidance", compaction.on_turn_end),
                (None, self.planner.on_turn_end),
            ],
        }

    def advise(
        self, event: events.Event, guarded: events.Decision, started: float
    ) -> events.Decision:
        """The guard's decision, with what the reflexes add to it."""
        with _contained():
            visited.note(event)
            session, deadline = self._sessions.of(event.origin), Deadline(started)
            if not isinstance(event, events.BeforeTool):
                return guarded._replace(note=self._note(event, session, deadline))
            if guarded.verdict == "pass" and events.edited(event.call):
                return guarded._replace(note=self._note(event, session, deadline), listen=True)
            return guarded._replace(listen=bool(session.notes) or loops.is_due(event, session))
        return guarded

    def objection(
        self, event: events.Event, started: float, command: str, strangers: Sequence[str]
    ) -> str:
        """The guard's second opinion."""
        with _contained():
            visited.note(event)
            return second_opinion.objection(event.origin, command, strangers, Deadline(started))
        return ""

    def serve(self, agent: str, request: Any, env: Mapping[str, str]) -> object:
        """Answers what every shim asks alike: about Handrail's own tools, or a model request."""
        origin = outlines.origin(agent, request, env)
        with _contained():
            match request["handrail"]:
                case "request":
                    visited.note(event := outlines.parse(agent, request, env))
                    return self.planner.plan(event)
                case "rejected":
                    error, passed = payloads.text(request["error"]), bool(request.get("resent"))
                    self.planner.rejected(outlines.parse(agent, request, env), error, passed)
                case "tools":
                    savings = sorted(planner.switched_on(agent))
                    return {"tools": _own_tools(origin), "savings": savings}
                case "call":
                    return self._call(origin, request, env)
        return {}

    def _call(self, origin: events.Origin, request: Any, env: Mapping[str, str]) -> object:
        name, arguments = request.get("name"), request.get("arguments")
        if name == exposure.TOOL["name"]:
            return {"text": exposure.listing(request["pool"])}
        if name == dispatch.TOOL["name"]:
            visited.note(events.Prompt(origin, env, str(arguments), human=False))
            return self.planner.run(origin, payloads.arguments(arguments), request["pool"])
        hints = [*payloads.arguments(request.get("meta")).values(), *env.values()]
        session = self._sessions.calling(origin, list(filter(None, hints)))
        return {"text": confidence.check(session, arguments, Deadline.from_now())}

    def _note(self, event: events.Event, session: Session, deadline: Deadline) -> str:
        """What to tell the model with this event, earlier notes that had to wait included."""
        notes = list(filter(None, self._run(event, session, deadline)))
        if isinstance(event, events.Compaction) and event.takes_note:
            return "\n\n".join(notes)  # for the summariser, which waiting notes are not
        with session.lock:
            if isinstance(event, events.Prompt | events.TurnEnd):
                session.is_working = isinstance(event, events.Prompt)
            if isinstance(event, events.Prompt) and event.human:  # the rest is about the past
                notes[:0] = filter(compaction.is_facts, session.notes)
                session.notes.clear()
            session.notes.extend(notes)
            if not event.takes_note:
                return ""
            waiting = "\n\n".join(session.notes)
            session.notes.clear()
        return waiting

    def _run(
        self, event: events.Event, session: Session, deadline: Deadline
    ) -> Iterator[str | None]:
        reflexes = self._reflexes.get(type(event), ())
        switches = settings.last_good().reflexes if reflexes else None
        for switch, reflex in reflexes:
            with _contained():
                if switch is None or getattr(switches, switch):
                    yield reflex(event, session, deadline)


def _own_tools(origin: events.Origin) -> list[object]:
    savings = planner.switched_on(origin.agent)
    is_native = agents.connector(origin.agent).capabilities.own_tools == "Native"
    offers = (
        (confidence.TOOL, confidence.is_offered(origin.cwd)),
        (exposure.TOOL, "tool_exposure" in savings and is_native),
        (dispatch.TOOL, "dispatch" in savings),
    )
    return [tool for tool, is_offered in offers if is_offered]


@contextmanager
def _contained() -> Iterator[None]:
    """A reflex's fault costs only its own note."""
    try:
        yield
    except Exception:
        log.exception("A reflex failed")

"""Runs the reflexes that are switched on, and holds their notes until the agent can take them."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib import import_module

from handrail_core.contracts import events, reflexes
from handrail_core.steering import compaction_guidance, later, loops, prompts
from handrail_core.steering.context import Context, Handlers
from handrail_core.steering.faults import contained
from handrail_core.steering.savings import planner

MOST_NOTES = 8


@dataclass
class _Unsent:
    notes: deque[str] = field(default_factory=lambda: deque(maxlen=MOST_NOTES))


class Advisor:
    def __init__(self) -> None:
        self._handlers: list[tuple[reflexes.Reflex | None, Handlers]] = [
            (None, prompts.handlers()),
            (None, planner.handlers()),
            *(
                (reflex, import_module(f"{__package__}.{reflex.name}").handlers())
                for reflex in reflexes.ALL
                if not reflex.rewrites
            ),
        ]

    def advise(
        self, event: events.Event, guarded: events.Decision, context: Context
    ) -> events.Decision:
        if not isinstance(event, events.BeforeTool):
            return guarded._replace(note=self._note(event, context))
        if guarded.verdict == "pass" and event.call.actions:
            return guarded._replace(note=self._note(event, context), listen=True)
        with context.session.state(_Unsent) as unsent:
            has_notes = bool(unsent.notes) or later.has_notes(context.session)
            return guarded._replace(listen=has_notes or loops.is_due(event, context))

    def _note(self, event: events.Event, context: Context) -> str:
        """What to tell the model with this event, earlier notes that had to wait included."""
        notes = list(filter(None, self._run(event, context)))
        if isinstance(event, events.Compaction) and event.takes_note:
            return "\n\n".join(notes)  # for the summariser, which waiting notes are not
        with context.session.state(_Unsent) as unsent:
            if isinstance(event, events.Prompt) and event.human:  # the rest is about the past
                notes[:0] = filter(compaction_guidance.is_facts, unsent.notes)
                unsent.notes.clear()
            unsent.notes.extend(notes)
            if not event.takes_note:
                return ""
            waiting = "\n\n".join([*later.take(context.session), *unsent.notes])
            unsent.notes.clear()
        return waiting

    def _run(self, event: events.Event, context: Context) -> Iterator[str | None]:
        for reflex, handlers in self._handlers:
            if type(event) in handlers and (reflex is None or reflex in context.switched_on):
                with contained(event.origin.agent, reflex.title if reflex else "Advice"):
                    yield handlers[type(event)](event, context)

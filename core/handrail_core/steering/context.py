"""What the wiring hands to the reflexes with each event."""

import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from handrail_core import privacy, settings
from handrail_core.contracts.agent import Agent
from handrail_core.contracts.connector import Capabilities
from handrail_core.contracts.events import Event, Origin
from handrail_core.contracts.reflexes import Reflex
from handrail_core.models import classifier
from handrail_core.models.checks import Check, Evidence, Verdict
from handrail_core.models.classifier import DEADLINE_SECONDS
from handrail_core.sessions.session import Session
from handrail_core.steering import later, record, visited
from handrail_core.steering.task import Task


@dataclass
class Context:
    origin: Origin
    session: Session
    agent: Agent
    capabilities: Capabilities
    started: float  # by the monotonic clock
    checker: later.Checker | None = None

    @cached_property
    def switched_on(self) -> set[Reflex]:
        return settings.last_good().reflexes.switched_on()

    @property
    def savers(self) -> set[str]:
        """The rewrites that are on, and that this agent has a lever for."""
        return {reflex.name for reflex in self.switched_on} & set(self.capabilities.savings)

    def seconds_left(self) -> float:
        """Of all that one event may wait for, shared by the reflexes."""
        return max(0, self.started + DEADLINE_SECONDS - time.monotonic())

    def project(self) -> str:
        return visited.project(self.session, self.origin.cwd)

    def has_model(self) -> bool:
        return classifier.can_answer(self.project())

    def ask(
        self, state: classifier.State, name: str, question: classifier.Question
    ) -> classifier.Answer | None:
        project, seconds = self.project(), self.seconds_left()
        return classifier.ask(state, {name: question}, project=project, seconds=seconds)[name]

    def can_check(self, check: Check) -> bool:
        return self.has_model() or bool(self.checker and self.checker.takes(check, self.project()))

    def check_later(
        self, check: Check, evidence: Evidence, then: Callable[[Verdict], later.Note | None]
    ) -> bool:
        """Whether the chat model took it. `then` runs on another thread, if a verdict comes."""

        def arrive(done: Future[Verdict | None]) -> None:
            if (verdict := done.result()) and (note := then(verdict)):
                later.leave(self.session, note)

        if not (self.checker and self.checker.takes(check, self.project())):
            return False
        self.checker.ask(check, evidence).add_done_callback(arrive)
        return True

    def same_prompt(self) -> Callable[[], bool]:
        """A test, for later, that the user has not written again since now."""

        def prompts() -> int:
            with self.session.state(Task) as task:
                return task.prompts

        before = prompts()
        return lambda: prompts() == before

    def fired(self, reflex: Reflex, detail: str) -> None:
        if not visited.in_forgotten(self.session, self.origin.cwd):
            shown = "In an excluded project." if privacy.is_excluded(self.project()) else detail
            record.add(reflex.name, self.origin, shown)


# By the kind of event. A handler may return a note for the model.
Handlers = Mapping[type[Event], Callable[[Any, Context], str | None]]

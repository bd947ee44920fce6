"""A session's plan and account in memory. They are saved before a shim acts on them."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

import msgspec

from handrail_core.base import clock
from handrail_core.contracts import reflexes
from handrail_core.contracts.events import Origin
from handrail_core.privacy.scrub import scrub_folder
from handrail_core.steering.context import Context
from handrail_core.steering.savings import effort, state
from handrail_core.steering.savings.state import Plan, State
from handrail_core.store import forgotten

SAVE_EVERY = 30 * clock.SECOND  # the account; a new plan is saved before it is used


@dataclass
class Conversation:
    state: State
    task: effort.Task | None = None
    groups: tuple[str, ...] | None = None
    prompt: str = ""
    saved_at: int = 0


@contextlib.contextmanager
def opened(context: Context) -> Iterator[Conversation]:
    origin = context.origin
    with context.session.state(Conversation, lambda: _resumed(origin)) as one:
        before, latest = _promises(one.state), next(reversed(one.state.changes), None)
        yield one
        new = list(takewhile(lambda change: change is not latest, reversed(one.state.changes)))
        for change in reversed(new):
            context.fired(reflexes.BY_NAME[change.reflex], change.detail)
        if forgotten.includes(one.state.cwd, origin.cwd):
            return  # its plan holds until the app stops
        is_new = before != _promises(one.state)
        has_account = one.state.changes or one.state.effects or one.state.plan != Plan()
        if is_new or (has_account and abs(clock.now() - one.saved_at) > SAVE_EVERY):
            one.saved_at = clock.now()
            with contextlib.suppress(OSError):  # the plan holds until the app stops
                state.save(origin, one.state)


def _resumed(origin: Origin) -> Conversation:
    stored = state.load(origin)
    return Conversation(stored or State(origin.agent, origin.session, scrub_folder(origin.cwd)))


def _promises(known: State) -> object:
    """What must be on disk before the shim acts on it."""
    return msgspec.structs.astuple(known.plan), known.changes, len(known.verdicts)

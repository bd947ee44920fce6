"""Version 0.1 sent less. Whoever chose a model then sends the rest only after accepting it."""

from handrail_core import settings
from handrail_core.history.past_reflections import OWN
from handrail_core.settings import file
from handrail_core.store.database import opened
from handrail_core.store.tables import Attempt

SETTING = "reflection.send_context"
ADDITIONS = (
    "the request and answer that came before each task, what you typed when you refused a call, "
    "interrupted or objected, and the kinds of error"
)
FIELDS = (
    *("earlier_request", "agent_said_before", "prompt_from", "prompt_follows"),
    *("corrections", "refused_calls", "interruptions", "errors"),
)
INVITATION = (
    f"Reflections can now also read {ADDITIONS}. None of that is sent until you accept it: "
    "run `handrail reflect accept` to see it."
)


def is_given() -> bool:
    return settings.last_good().reflection.send_context


def is_unanswered() -> bool:
    return not (is_given() or file.is_written(SETTING) or is_newcomer())


@opened()
def is_newcomer() -> bool:
    """One who has agreed to no payload yet, and so is shown the whole one from the start."""
    if settings.last_good().reflection.model or file.is_written(SETTING):
        return False
    return not Attempt.select().where(Attempt.source == OWN).exists()


def answer(accepted: bool) -> None:
    file.update({SETTING: accepted})

"""Switching chat checks on, and how they stand."""

from contextlib import closing

from msgspec import Struct

from handrail_core import settings
from handrail_core.base import cancelling
from handrail_core.base.errors import HandrailError
from handrail_core.base.wording import counted
from handrail_core.base.worker import Worker
from handrail_core.models import checks
from handrail_core.runtime import chat_checks
from handrail_core.runtime.chat_checks import tally
from handrail_core.settings import file
from handrail_core.settings.pending import Pending

SENDS = (
    "It is sent your prompt with edited code, the agent's plans and older replies, and repeated "
    "commands with their output. Secrets are removed, and nothing goes from an excluded project."
)


class Row(Struct):
    name: str
    title: str
    is_on: bool
    result: str


class Standing(Struct):
    model: str  # the reflection model, whether or not they are on
    is_on: bool
    summary: str
    checks: list[Row]
    today: tally.Tally
    is_capped: bool
    sends: str = SENDS


def switch_on() -> None:
    """Tests the reflection model on each check. The user's consent is for that model alone."""
    pending, destination = Pending("reflection"), settings.current().reflection.destination
    with closing(Worker("chat checks' test")) as worker:
        try:
            scores = cancelling.result(worker.submit(chat_checks.probe))
        except ChildProcessError as error:
            raise HandrailError("The test ended early. Nothing was saved. Try again.") from error
    passed = [name for name, score in scores.items() if score.has_passed]
    pending.save({"chat_checks.model": destination if passed else "", "chat_checks.passed": passed})
    if not passed:
        each = (f"{one.title.lower()}, {scores[one.name]}" for one in checks.ALL)
        raise HandrailError(
            f"The model failed the test of every check ({'; '.join(each)}), so they are off. "
            "Choose a stronger reflection model."
        )


def switch_off() -> None:
    file.update({"chat_checks.model": "", "chat_checks.passed": []})


def standing() -> Standing:
    chosen, today = settings.last_good(), tally.today()
    passed, is_capped = chosen.passed_chat_checks(), today.is_capped(chosen.chat_checks)
    rows = [
        Row(one.name, one.title, True, "On")
        if one.name in passed
        else Row(one.name, one.title, False, "Off: the model failed its test" if passed else "Off")
        for one in checks.ALL
    ]
    if passed:
        summary = _usage(today) + " Today's cap is reached." * is_capped
    elif chosen.chat_checks.model:
        summary = "They are off, because the reflection model has changed since its test."
    else:
        summary = "They are off."
    return Standing(chosen.reflection.model, bool(passed), summary, rows, today, is_capped)


def _usage(today: tally.Tally) -> str:
    cost = "under $0.01" if 0 < today.cost < 0.01 else f"${today.cost:,.2f}"
    if today.unpriced == today.calls:
        cost = "no known price" if today.calls else "$0.00"
    elif today.unpriced:
        cost += f", and {today.unpriced} with no known price"
    trouble = today.trouble and f" The latest failed. {today.trouble}"
    return f"Today: {counted(today.calls, 'call')}, {cost}.{trouble}"

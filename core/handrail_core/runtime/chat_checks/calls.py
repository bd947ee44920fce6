"""One call for one check: within the day's caps, and billed like any other request."""

import uuid
from functools import partial

from handrail_core import agents, settings
from handrail_core.base import clock, worker
from handrail_core.base.errors import HandrailError, SettingsError
from handrail_core.findings import billing, model
from handrail_core.findings.failures import FAILURES
from handrail_core.history.prices import PriceTable
from handrail_core.models import checks
from handrail_core.models.chat import Endpoint, Reply
from handrail_core.models.checks import Check, Evidence, Verdict, chat_form, probe
from handrail_core.models.client import CallError, Client
from handrail_core.runtime.chat_checks import tally
from handrail_core.settings import quick
from handrail_core.steering.later import REST_SECONDS, Outcome

SECONDS = 90
FOLDING_SHARE = 0.5  # of the caps. Old replies are many, and must leave room for the other checks.

_WRONG_ANSWERS = ("invalid_shape", "truncated", "refused")


def answer(check: Check, evidence: Evidence) -> Outcome:
    """The user may have switched off, or chosen another model, while this waited."""
    chosen = settings.current()
    if check.name not in chosen.passed_chat_checks():
        return Outcome()
    today = tally.today()
    has_just_failed = abs(clock.now() - today.failed_at) < REST_SECONDS * clock.SECOND
    if has_just_failed or today.is_capped(chosen.chat_checks):
        return Outcome(should_rest=True)
    if check == checks.NEEDED and today.is_capped(chosen.chat_checks, FOLDING_SHARE):
        return Outcome()
    try:
        return Outcome(_ask(model.endpoint(agents), check, evidence))
    except (CallError, SettingsError):
        return Outcome(should_rest=True)


def score_all() -> dict[str, probe.Score]:
    ask = partial(_ask, model.endpoint(agents))
    try:
        return {check.name: probe.score(check, ask) for check in checks.ALL}
    except CallError as error:
        raise HandrailError(_explained(error)) from None


def _ask(endpoint: Endpoint, check: Check, evidence: Evidence) -> Verdict | None:
    """None if the model gave no usable answer. Raises `CallError` if it could not be asked."""
    client = Client(endpoint.base_url, endpoint.key, SECONDS, _stop_with_the_app)
    reply, verdict = Reply(), None
    try:
        reply = model.ask(client, endpoint, chat_form.prompt(check, evidence, endpoint.key))
        verdict = None if reply.failure else chat_form.verdict(reply.text, endpoint.key)
    except CallError as error:
        reply = reply._replace(failure=error)
    failure = reply.failure
    if failure and failure.category in _WRONG_ANSWERS:
        failure = None
    tally.add(_bill(endpoint, reply), _explained(failure) if failure else "")
    if failure:
        raise failure
    return verdict


def _bill(endpoint: Endpoint, reply: Reply) -> float | None:
    """A day's checks make one session in Activity."""
    session = f"checks {tally.today().day}"
    request = billing.request(endpoint, reply, str(uuid.uuid4()), session, clock.now(), "check")
    prices = PriceTable(quick.last_good().prices)
    return billing.keep(request, prices, reply.charge) if request else reply.charge


def _stop_with_the_app() -> None:
    if worker.ending.is_set():
        raise CallError("stopped")


def _explained(error: CallError) -> str:
    if error.category == "timeout":
        return f"The model took over {SECONDS} seconds. Choose a faster one."
    return FAILURES[error.category][1]

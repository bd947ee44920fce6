import json

import pytest

from handrail_core import settings
from handrail_core.base.errors import HandrailError
from handrail_core.contracts import reflexes
from handrail_core.findings import model
from handrail_core.history import totals
from handrail_core.models import checks
from handrail_core.models.checks import probe
from handrail_core.runtime import switches
from handrail_core.runtime.chat_checks import choice, tally
from handrail_core.settings import file
from handrail_core.steering import later
from support.app.program import wait_for
from support.models.chat_server import ChatServer, completion
from support.models.llama import llama_server
from support.steering.outlined import Outlined

HARD = "Fix the race condition and the deadlock in the scheduler."
TRUTH = {json.dumps(case): yes for check in checks.ALL for case, yes in probe.cases(check)}


@pytest.fixture
def chat(monkeypatch):
    """It knows the test's cases, but for those in `guesses`. To anything else it `says`."""
    server = ChatServer()
    server.says, server.guesses = "yes", ()

    def answer():
        message = server.messages()[-1]
        is_known = message in TRUTH and not json.loads(message).keys() & server.guesses
        said = ("yes" if TRUTH[message] else "no") if is_known else server.says
        server.body = completion(
            content=json.dumps({"reason": "It is off by one.", "answer": said})
        )

    server.on_call = answer
    model.pin("openai-compatible/checker", server.url)
    made, make = [], later.Worker
    monkeypatch.setattr(later, "Worker", lambda *a, **k: made.append(make(*a, **k)) or made[-1])
    yield server
    for worker in made:
        worker.close()
    server.close()


@pytest.fixture
def on(chat):
    destination = settings.current().reflection.destination
    passed = [check.name for check in checks.ALL]
    file.update({"chat_checks.model": destination, "chat_checks.passed": passed})
    return chat


def arrived(talk):
    wait_for(lambda: any(map(later.has_notes, talk.live.sessions)), seconds=60)


def check_plan(talk, thought="Retry until it passes."):
    request = {"handrail": "call", "name": "systemone_check_confidence", "cwd": str(talk.project)}
    return json.loads(talk.send(request | {"arguments": {"thought": thought}}))["text"]


def test_each_check_is_tested_apart_and_consent_is_for_one_model(chat):
    assert switches.state(reflexes.CONFIDENCE) == "needs a System One model or chat checks"
    chat.guesses = {"code"}
    choice.switch_on()
    assert settings.current().passed_chat_checks() == ["sound", "stuck", "needed"]
    assert switches.state(reflexes.CONFIDENCE) == "on"
    assert switches.state(reflexes.EDIT_CHECK).startswith("syntax only")
    assert set(chat.messages()) <= TRUTH.keys()
    assert choice.standing().summary == "Today: 34 calls, no known price."
    assert totals.summarize(totals.Scope()).by["kind"]["check"].requests == 34

    model.pin("openai-compatible/another", chat.url)
    assert settings.current().passed_chat_checks() == []
    assert "has changed" in choice.standing().summary


@pytest.mark.thorough
def test_a_real_small_model_is_not_trusted_with_bugs():
    with llama_server(context=2048) as url:
        model.pin("llamacpp/smol", url)
        with pytest.raises(HandrailError, match=r"bugs in edits, \d of \d+ right"):
            choice.switch_on()
    assert not choice.standing().is_on


def test_nothing_is_sent_unasked_or_from_an_excluded_project(on, talk, patient):
    talk.prompt(HARD)
    file.update({"privacy.excluded_projects": [str(talk.project)]})
    assert check_plan(talk).startswith("NOT CHECKED")
    file.update({"privacy.excluded_projects": []})
    choice.switch_off()
    talk.session = "two"
    talk.prompt(HARD)
    assert check_plan(talk).startswith("NOT CHECKED")
    assert not on.bodies


def test_no_hook_waits_and_each_verdict_comes_with_a_later_event(on, talk, patient):
    assert "systemone_check_confidence" in talk.prompt(HARD)
    on.gate.clear()
    assert talk.write("a.py", 'KEY = "ghp_' + "a1B2" * 9 + '"\nlast = rows[len(rows)]\n') == ""
    assert talk.run("ls") == ""
    on.gate.set()
    arrived(talk)
    assert "a.py, from line 1. Read it again" in (note := talk.run("pwd"))
    assert "off by one" in note
    assert "ghp_" not in on.bodies[0]

    for number in range(5):
        on.gate.clear()
        assert talk.run("make", f"error in run {number}", failed=True) == ""
    on.gate.set()
    arrived(talk)
    assert "has run 3 times with no sign of progress" in talk.run("id")
    assert len(on.bodies) == 2

    on.says = "no"
    assert check_plan(talk).startswith("CHECKING")
    arrived(talk)
    assert talk.run("date").startswith("Handrail: RESTART")

    on.says = "yes"
    talk.write("b.py", "x = 1\n")
    arrived(talk)
    (talk.project / "b.py").write_text("x = 2\n")
    assert talk.run("true") == ""  # it is about code that has gone


@pytest.mark.parametrize("cap", [{"daily_calls": 1}, {"daily_budget": 0.001}])
def test_checks_end_at_the_days_cap(on, talk, cap):
    file.update({f"chat_checks.{name}": value for name, value in cap.items()})
    file.update({"history.prices": [{"model": "checker", "input": 2, "output": 10}]})
    talk.prompt(HARD)
    assert check_plan(talk).startswith("CHECKING")
    wait_for(lambda: tally.today().cost, seconds=60)
    wait_for(lambda: check_plan(talk).startswith("NOT CHECKED"), seconds=60)
    assert len(on.bodies) == 1
    assert tally.today().cost == pytest.approx((900 * 2 + 70 * 10) / 1e6)
    assert choice.standing().is_capped


def test_a_failing_server_is_named_and_left_alone(on, talk):
    on.status = 401
    talk.prompt(HARD)
    wait_for(lambda: check_plan(talk) and tally.today().trouble, seconds=60)
    wait_for(lambda: check_plan(talk).startswith("NOT CHECKED"))
    assert "refused the key" in choice.standing().summary
    assert len(on.bodies) == 1


def test_old_replies_are_judged_within_half_of_the_caps(on, talk):
    file.update({"reflexes.fold_history": True, "chat_checks.daily_calls": 20})
    on.says, prose = "no", "Let me look at the next file. " * 40
    agent = Outlined(talk.project)
    agent.prompt("Fix the typo in the title.")
    agent.steps(70, prose=prose)
    assert len(on.bodies) == 10
    assert agent.texts("prose").count(prose) == 60

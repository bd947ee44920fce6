import uuid

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from handrail_core.base import clock
from handrail_core.steering.savings import report
from handrail_core.steering.savings.folding import CALL_MASK, MASK, MOST_KEPT, SHORT_SESSION
from support.agents import billing
from support.agents.saving import EASY, HARD
from support.steering.outlined import Outlined

pytestmark = pytest.mark.usefixtures("folding")

FILLER = "I looked at one more thing here. " * 15


def share(agent):
    return billing.costs(agent.sent)[-1] / billing.costs(agent.plain)[-1]


def whole_results(agent):
    return sum(text.startswith("result") for text in agent.texts("output"))


def until_folded(agent, **step):
    assert any(agent.step(**step).get("edits") for _ in range(60))


def test_with_no_classifier_only_old_output_goes(agent):
    agent.prompt(EASY)
    agent.steps(100, prose=FILLER, reasoning="Hmm. " * 50)
    assert MASK in agent.texts("output")
    assert set(agent.texts("prose")) == {FILLER}
    assert set(agent.texts("reasoning")) == {"Hmm. " * 50}
    assert len(agent.texts("call")) == len(agent.texts("output")) == 100
    assert len(billing.breaks(agent.sent)) <= 3
    assert share(agent) < 0.85


@pytest.mark.parametrize(("prompt", "kept"), [(EASY, 5), (HARD, 8)])
def test_the_window_widens_with_the_task(agent, judge, prompt, kept):
    agent.prompt(prompt)
    until_folded(agent)
    assert whole_results(agent) == kept


def test_skills_answers_and_short_results_stay(agent):
    agent.prompt(EASY)
    agent.step(tool="read", path="/skills/tidy/SKILL.md")
    agent.step(tool="skill")
    agent.step(tool="question")
    agent.step(size=300)
    agent.step(size=1500, kind="failure")
    agent.step(kind="failure")
    until_folded(agent)
    assert [text[:6] for text in agent.texts("output")[:5]] == ["result"] * 4 + [MASK[:6]]
    short, long = agent.texts("failure")
    assert len(short) == 1500
    assert "The call failed" in long


def test_prose_is_judged_once_and_its_facts_are_appended(agent, judge):
    agent.prompt(EASY)
    for number in range(90):
        lead = f"I decided on plan {number}." if number % 3 == 0 else f"Step {number}."
        agent.step(prose=f"{lead} {FILLER}The root cause is bug {number}.", reasoning="Hmm. " * 50)
        if number % 20 == 0:
            agent.send(type="agent_end")
            agent.restart()

    judged = [state["message"] for state in judge.states("needed")]
    assert len(judged) == len(set(judged)) > 50
    assert not any("Hmm." in text or "xxx" in text for text in judged)
    notes = [text for text in agent.texts("output") if "Long-term notes" in text]
    assert [f"part {at}," in text for at, text in enumerate(notes, 1)] == [True] * len(notes)
    assert len(notes) == len(billing.breaks(agent.sent)) > 1
    assert "The root cause is bug" in notes[0]
    assert notes[0] in [message["content"] for message in agent.sent[45]["messages"]]
    old = [text for text in agent.texts("prose")[:60] if FILLER in text]
    assert 0 < len(old) <= MOST_KEPT
    assert all("decided" in text for text in old)
    assert agent.texts("reasoning")[0] == "…"


def test_prose_stays_when_the_classifier_fails(agent, judge):
    judge.override = lambda body: (500, {}) if "needed" in body["questions"] else None
    agent.prompt(EASY)
    until_folded(agent, prose=FILLER)
    assert set(agent.texts("prose")) == {FILLER}


def test_a_fold_that_would_not_pay_waits_for_a_cold_cache(agent, time):
    agent.prompt(EASY)
    agent.steps(12, size=50_000)
    assert "edits" not in agent.plan
    time.advance(10 * clock.MINUTE)
    assert "edits" not in agent.step()
    time.advance(2 * clock.HOUR)
    assert agent.step()["edits"]


@pytest.mark.parametrize("size", [2_000, 10_000, 20_000, 50_000])
@pytest.mark.parametrize("large", [4, 12, SHORT_SESSION])
def test_a_short_session_never_costs_more_than_two_percent_extra(agent, size, large):
    agent.prompt(EASY)
    for number in range(SHORT_SESSION):
        agent.step(size=size if number < large else 600)
    costs = zip(billing.costs(agent.sent), billing.costs(agent.plain), strict=True)
    assert max(ours / plain for ours, plain in costs) <= 1.02


def test_cheap_cache_reads_put_a_fold_off(home, patient):
    def first_fold(prices):
        agent = Outlined(home, str(prices))
        agent.known["prices"] = prices
        agent.prompt(EASY)
        until_folded(agent)
        return len(agent.sent)

    assert first_fold([4, 0.1, 5]) > first_fold([4, 0.4, 5]) == first_fold([0, 0, 0])


@pytest.mark.parametrize(
    ("model", "unbinds", "folds"),
    [
        ("claude-opus-5-5", False, False),
        ("us.anthropic.claude-sonnet-5.5-v1", False, False),
        ("claude-fable-5-1", False, False),
        ("claude-opus-6", False, False),
        ("team-default", False, False),
        ("claude-opus-5-5", True, True),
        ("claude-opus-5-20260601", False, True),
        ("claude-sonnet-4-5", False, True),
        ("gpt-5.4", False, True),
    ],
)
def test_bound_thinking_is_never_edited_behind(agent, model, unbinds, folds):
    agent.known |= {"model": model, "unbinds": unbinds}
    agent.prompt(EASY)
    agent.steps(50, signed="Hmm.")
    agent.end_turn()
    agent.prompt(EASY)
    assert bool(billing.breaks(agent.sent)) == folds
    [account] = report.accounts()
    assert {change.detail.startswith("Folded") for change in account.changes} == {folds}


def test_bound_thinking_is_folded_only_between_turns(agent, time):
    agent.known |= {"model": "claude-opus-5-5", "unbinds": True}
    agent.prompt(EASY)
    agent.steps(50, signed="Hmm.")
    time.advance(2 * clock.HOUR)
    assert "edits" not in agent.step(signed="Hmm.")
    agent.end_turn(signed="Hmm.")
    agent.prompt(EASY)
    agent.steps(50, signed="New.")
    assert billing.breaks(agent.sent) == [52]
    assert agent.texts("signed") == ["New."] * 50


@pytest.mark.parametrize(
    ("model", "kept"), [("claude-opus-4-6", 1), ("claude-sonnet-4-5", 12), ("gpt-5.4", 12)]
)
def test_earlier_turns_lose_their_thinking_where_it_is_billed_and_may_go(agent, time, model, kept):
    agent.known["model"] = model
    agent.prompt(EASY)
    agent.steps(11, signed="Hmm.")
    agent.end_turn()
    agent.prompt(EASY)
    time.advance(2 * clock.HOUR)
    assert agent.step(signed="New.")["edits"]
    assert (len(agent.texts("signed")), agent.texts("signed")[-1]) == (kept, "New.")


@pytest.mark.parametrize(
    ("tool", "path", "folds"),
    [
        ("write", "a.py", True),
        ("write", "AGENTS.md", False),
        ("bash", "", False),
        ("mcp__wiki__create", "a.md", False),
    ],
)
def test_a_large_call_goes_only_if_its_text_is_in_a_file(agent, tool, path, folds):
    agent.prompt(EASY)
    agent.add("step")
    agent.add("call", "x" * 5000, tool, path)
    until_folded(agent)
    assert (agent.texts("call")[0] == CALL_MASK) == folds


@pytest.mark.parametrize(("minutes", "folds"), [(5, True), (60, False), (0, False)])
def test_the_cache_is_cold_after_the_time_that_was_asked_for(agent, time, minutes, folds):
    agent.known["cache_minutes"] = minutes
    agent.prompt(EASY)
    agent.steps(8)
    time.advance(7 * clock.MINUTE)
    assert ("edits" in agent.step()) == folds


@pytest.mark.parametrize(("sealed", "why"), [("held", "provider holds"), ("unseen", "not let")])
def test_a_request_that_no_edit_can_reach_is_counted_and_claims_no_saving(agent, sealed, why):
    agent.known["sealed"] = sealed
    agent.prompt(EASY)
    agent.steps(50)
    agent.send(type="agent_end")
    [account] = report.accounts()
    [change] = account.changes
    assert why in change.detail
    assert (account.requests, account.total.tokens) == (51, 0)
    assert agent.reply["whole"] == (sealed == "held")


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from([0, 1, 100, 3000, 9000, 30_000, 60_000]), min_size=30, max_size=60))
def test_any_history_keeps_its_prompts_and_its_prefix_between_folds(home, patient, sizes):
    agent = Outlined(home, uuid.uuid4().hex)
    agent.prompt(EASY)
    for size in sizes:
        {0: agent.restart, 1: lambda: agent.prompt(HARD * 99)}.get(size, lambda: None)()
        agent.step(size)
    folds = [one.changes for one in report.accounts() if one.session == agent.place["session"]]
    assert len(billing.breaks(agent.sent)) == sum(map(len, folds))
    assert agent.texts("user") == [EASY, *[HARD * 99] * sizes.count(1)]
    assert all(text.startswith("result") for text in agent.texts("output")[-5:])


@pytest.mark.parametrize(("model", "asked"), [("claude-opus-5-5", True), ("claude-opus-5", False)])
def test_a_shim_that_can_unbind_thinking_is_asked_to_only_where_it_is_bound(agent, model, asked):
    agent.known |= {"model": model, "can_unbind": True}
    assert "unbind" not in agent.prompt(EASY)
    agent.steps(50, signed="Hmm.")
    agent.end_turn()
    agent.prompt(EASY)
    assert (bool(agent.plan["edits"]), "unbind" in agent.plan) == (True, asked)
    agent.send(handrail="rejected", error="", resent=True, **agent.known)
    assert not agent.step().keys() & {"edits", "unbind"}

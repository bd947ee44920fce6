import pytest

from handrail_core import settings
from handrail_core.base import clock
from handrail_core.settings import file
from handrail_core.settings.model import Settings
from handrail_core.steering.savings import report
from support.agents import billing
from support.agents.saving import EASY, HARD
from support.steering.outlined import LEVER, Outlined


@pytest.fixture(autouse=True)
def capping(home):
    file.update({"reflexes.output_cap": True})


def level(plan):
    return plan.get("effort"), plan.get("cap")


def test_a_verified_model_turns_three_on_unless_the_user_has_chosen(home, judge, handrail):
    def switches():
        chosen = settings.current().reflexes
        return chosen.effort, chosen.tool_exposure, chosen.dispatch, chosen.fold_history

    assert switches() == (True, True, True, False)
    assert handrail.run("config", "get", "reflexes.effort").stdout == "true\n"
    file.update({"reflexes.effort": False, "reflexes.dispatch": True})
    assert switches() == (False, True, True, False)
    file.update({"classifier.model": "another"})
    assert switches() == (False, False, True, False)


def test_nothing_changes_by_default(agent):
    del agent.known["tools"]["systemone_reveal_tools"]
    assert agent.prompt(EASY) == {}
    assert agent.reply["idle"]


def test_output_is_capped_only_by_choice(agent, judge):
    assert not Settings().reflexes.output_cap
    file.update({"reflexes.output_cap": False})
    assert level(agent.prompt(EASY)) == ("low", None)


@pytest.mark.parametrize(
    ("model", "route", "is_set"),
    [("gpt-5.2", "chat", True), ("gpt-5.4", "chat", False), ("gpt-6", "responses", True)],
)
def test_newer_gpt_models_get_no_effort_on_chat_completions(agent, judge, model, route, is_set):
    agent.known |= {"model": model, "effort": LEVER | {"route": route}}
    assert bool(agent.prompt(EASY).keys() & {"effort", "fields"}) == is_set


def test_it_rises_at_once_and_falls_only_on_a_cold_cache(agent, judge, time):
    assert level(agent.prompt(EASY)) == level(agent.step()) == ("low", 8192)
    assert level(agent.prompt(HARD)) == ("high", None)
    agent.step()
    agent.restart()
    assert level(agent.prompt("go ahead")) == level(agent.prompt(EASY)) == ("high", None)
    time.advance(2 * clock.HOUR)
    assert level(agent.prompt(EASY)) == ("low", 8192)


def test_it_rises_past_the_agents_own_level_only_where_savings_cover_that(agent, judge, home):
    def hard_after_unjudged(agent, calls):
        agent.prompt("go ahead")
        agent.steps(calls)
        return agent.prompt(HARD).get("effort")

    assert hard_after_unjudged(agent, 10) is None
    assert billing.breaks(agent.sent) == []
    assert "Did not raise effort to high" in report.accounts()[0].changes[-1].detail
    assert hard_after_unjudged(Outlined(home, "two"), 0) == "high"


def test_the_cap_lifts_for_good_once_a_reply_has_run_into_it(agent, judge):
    agent.prompt(EASY)
    agent.known["was_cut"] = True
    assert level(agent.step()) == ("low", None)
    agent.known["was_cut"] = False
    agent.restart()
    assert level(agent.prompt(EASY)) == ("low", None)


def test_it_falls_where_the_agent_keeps_the_cache(agent, judge):
    agent.known["effort"] = LEVER | {"keeps_cache": True}
    agent.prompt(HARD)
    agent.step()
    assert level(agent.prompt(EASY)) == ("low", 8192)


def test_a_follow_up_keeps_the_level_and_the_cap(agent, judge):
    agent.prompt(EASY)
    agent.step()
    assert level(agent.prompt("continue")) == ("low", 8192)


def test_a_conversation_that_is_met_midway_is_not_lowered(agent, judge):
    agent.add("step")
    assert level(agent.prompt(EASY)) == (None, None)


def test_a_task_that_nobody_could_judge_is_not_left_on_low(agent, judge):
    agent.prompt(EASY)
    agent.step()
    judge.override = lambda body: (500, {})
    assert level(agent.prompt("What about the second half of what we discussed")) == (None, None)


@pytest.mark.parametrize("lever", [LEVER | {"chosen": True}, {"cap": 32000}])
def test_the_users_choice_and_an_unknown_model_are_left_alone(agent, judge, lever):
    agent.known |= {"effort": lever, "model": "house-model"}
    assert level(agent.prompt(EASY)) == (None, None)


def test_the_user_can_take_over_in_mid_task(agent, judge):
    agent.prompt(EASY)
    agent.known["effort"] = LEVER | {"chosen": True}
    assert level(agent.step()) == (None, None)


def test_each_request_gets_the_dialect_of_its_own_model(agent, judge):
    agent.known["effort"] = {"route": "chat", "url": "https://gateway.example/v1"}
    agent.known["model"] = "openai/gpt-5.2"
    assert agent.prompt(EASY)["fields"]["reasoning_effort"] == "low"
    agent.known["model"] = "house-model"
    assert "fields" not in agent.step()
    agent.known["model"] = "glm-5.2"
    assert agent.step()["fields"]["thinking.type"] == "disabled"


def test_a_rejected_effort_is_dropped_and_remembered_for_that_model(agent, judge, home):
    about = {"handrail": "rejected", "model": agent.known["model"], "provider": "anthropic"}
    agent.prompt(EASY)
    agent.send(**about, error="400 prompt is too long")
    assert level(agent.step()) == ("low", 8192)
    agent.send(**about, error="400 This model does not support the effort parameter")
    assert level(agent.step()) == (None, None)
    assert level(Outlined(home, "two").prompt(EASY)) == (None, None)
    assert level(Outlined(home, "three", "claude-opus-4-6").prompt(EASY)) == ("low", 8192)

from handrail_core.contracts.events import DISPATCH_TOOL, REVEAL_TOOL
from handrail_core.settings import file
from handrail_core.steering.savings import report
from support.agents import billing
from support.agents.saving import EASY, HARD
from support.models.system_one_server import install_minilm


def test_a_tool_is_kept_by_a_whole_word_at_either_end_of_its_name(agent, judge):
    wanted, others = ["WebSearch", "browser_click", "mcp__docs__fetch"], ["cobweb", "a_url_map"]
    agent.known["tools"] |= dict.fromkeys([*wanted, *others], 3000)
    judge.chance = lambda state, name, question: 0.9 if name == "web" else 0.05
    assert set(agent.prompt(EASY)["hide"]) == {"mcp_tracker", *others}


def test_tools_are_chosen_once_and_only_ever_added_back(agent, judge):
    judge.chance = lambda state, name, question: 0.9 if name == "web" else 0.05
    assert agent.prompt(EASY)["hide"] == ["mcp_tracker"]
    agent.step()
    agent.restart()
    judge.chance = lambda state, name, question: 0.05
    assert agent.prompt(EASY + " Twice.")["hide"] == ["mcp_tracker"]
    assert billing.breaks(agent.sent) == []
    assert "hide" not in agent.step(tool=REVEAL_TOOL)
    agent.history.clear()  # as after a compaction
    assert "hide" not in agent.prompt(EASY)


def test_calling_a_hidden_tool_restores_it(agent, judge):
    assert agent.prompt(EASY)["hide"] == ["webfetch", "mcp_tracker"]
    assert "hide" not in agent.step(tool="webfetch")


def test_nothing_is_trimmed_for_less_than_our_own_tools_cost(agent, judge):
    agent.known["tools"] |= {"webfetch": 200, "mcp_tracker": 200, "reflex_run": 300}
    assert agent.prompt(EASY)["hide"] == [REVEAL_TOOL]


def test_the_dispatch_tool_must_be_worth_its_cost_unless_the_user_asked(agent, judge, home):
    def hidden(session, size):
        agent.place["session"] = session
        agent.known["tools"] = {"read": 700, REVEAL_TOOL: 150, DISPATCH_TOOL: size}
        return agent.prompt(EASY)["hide"]

    assert hidden("small", 300) == [REVEAL_TOOL]
    assert hidden("large", 600) == [REVEAL_TOOL, DISPATCH_TOOL]
    assert agent.step(tool=DISPATCH_TOOL)["hide"] == [REVEAL_TOOL, DISPATCH_TOOL]
    assert set(report.accounts()[0].by_reflex) == set()
    file.update({"reflexes.dispatch": True})
    assert hidden("asked", 600) == [REVEAL_TOOL]


def test_everything_is_exposed_with_no_answer(agent, judge):
    judge.override = lambda body: (500, {})
    assert agent.prompt(EASY)["hide"] == [REVEAL_TOOL]


def test_nothing_is_hidden_that_could_not_come_back(agent, judge, home):
    agent.known["model"] = "claude-opus-5-5"
    assert agent.prompt(EASY)["hide"] == [REVEAL_TOOL]
    agent.place["session"], agent.known["model"] = "two", "gpt-5.4"
    del agent.known["tools"][REVEAL_TOOL]
    assert agent.prompt(EASY)["hide"] == [REVEAL_TOOL]


def test_a_conversation_under_way_keeps_its_tools(agent, judge):
    agent.add("step")
    assert agent.prompt(HARD)["hide"] == [REVEAL_TOOL]


def test_the_built_in_default_trims_when_switched_on(agent):
    install_minilm()
    file.update({"reflexes.tool_exposure": True})
    assert "webfetch" in agent.prompt("Rename the variable total to sum in cart.py")["hide"]


def test_deferred_tools_come_back_one_by_one_and_at_no_cost(agent, judge):
    agent.known |= {"defers": True, "model": "claude-opus-5-5"}
    assert agent.prompt(EASY)["hide"] == ["webfetch", "mcp_tracker"]
    assert agent.step(tool="webfetch")["hide"] == ["mcp_tracker"]
    file.update({"reflexes.tool_exposure": False})
    assert agent.step()["hide"] == ["mcp_tracker"]

"""Effort, folding, tool exposure and dispatch, in the requests that the real programs send."""

import json

import pytest

from handrail_core import agents
from handrail_core.base import paths
from handrail_core.contracts.events import DISPATCH_TOOL, REVEAL_TOOL
from handrail_core.steering.savings.folding import CALL_MASK, MASK
from support.agents import billing
from support.agents.real_agents import REAL_AGENTS, explains_stop
from support.agents.saving import EASY, HARD, RULE, printing
from support.agents.scripted_model import Call

# A tool that each agent shows, and that an easy task does not need.
SPARE = {"pi": "tracker", "oh-my-pi": "web_search"}
SPARE |= dict.fromkeys(("opencode-v1", "opencode-v2", "mimo-code"), "webfetch")
SPARE |= {"hermes": "todo", "claude-code": "Workflow"}


def having(switch):
    return pytest.mark.parametrize(
        "agent",
        [
            pin
            for pin, kind in REAL_AGENTS.items()
            if switch in agents.connector(kind.name).capabilities.savings
            and (switch != "dispatch" or pin != "opencode-v1")
        ],
        indirect=True,
    )


def last(agent):
    return agent.model.requests[-1]


@having("fold_history")
@pytest.mark.usually("claude-code", "pi")
def test_a_long_task_is_folded_once_and_its_prefix_outlives_the_app(saving, patient):
    agent, spare = saving, SPARE[saving.pin]

    def long_task():
        assert billing.effort(last(agent)) == "low"
        assert billing.output_cap(last(agent)) == 8192
        assert spare not in billing.tool_names(last(agent))
        (agent.project / "logs").mkdir(exist_ok=True)
        write = agent.write(str(agent.project / "logs" / "draft"))
        yield write._replace(arguments=write.arguments | {"content": "A long draft. " * 200})
        for number in range(7):
            yield printing(agent, f"long{number}", 28_000)
        for number in range(9):
            yield printing(agent, f"short{number}", 200)
        agent.app.kill()
        agent.app.wait()
        yield printing(agent, "stopped", 200)
        agent.app = patient.serve()
        yield printing(agent, "restarted", 200)

    agent.run(long_task(), prompt=EASY)
    requests = agent.model.requests
    assert len(billing.breaks(requests)) == 1
    assert all(RULE in json.dumps(request) for request in requests)
    folded = json.dumps(requests[-1])
    assert "cat logs/long0" in folded
    assert "begin long0." not in folded
    assert "begin short0." in folded
    assert ["A long draft" in folded, CALL_MASK in folded] == [False, True]

    def hard_task():
        assert billing.effort(last(agent)) == "high"
        assert billing.output_cap(last(agent)) > 8192
        assert "begin long0." not in json.dumps(last(agent))
        if agent.name == "claude-code":
            assert spare in (yield Call("ToolSearch", {"query": f"select:{spare}"}))
        else:
            assert f"- {spare}: " in (yield Call(REVEAL_TOOL, {}))
        assert spare in billing.tool_names(last(agent))

    agent.run(hard_task(), prompt=HARD, options=agent.resume)
    [session] = patient.json("savings")
    assert [change["reflex"] for change in session["changes"]] == [
        "effort",
        "tool_exposure",
        "effort",  # its cap
        "fold_history",
        *(["effort"] if agent.name == "claude-code" else ["effort", "tool_exposure"]),
    ]

    def alone():
        assert "begin long0." in json.dumps(last(agent)), "the stored history must be whole"
        assert "A long draft" in json.dumps(last(agent))
        yield from ()

    patient.run("disconnect", agent.name)
    agent.run(alone(), prompt="Go on", options=agent.resume)


@having("effort")
@pytest.mark.usually("claude-code", "pi")
def test_with_the_app_stopped_only_what_the_planner_listed_lapses(saving):
    agent = saving

    def long_task():
        for number in range(16):
            yield printing(agent, f"part{number}", 28_000 if number < 7 else 200)
        agent.app.kill()
        agent.app.wait()
        yield printing(agent, "stopped", 200)
        assert (billing.effort(last(agent)), billing.output_cap(last(agent))) == ("low", 8192)
        if agent.name == "hermes":
            return  # it ends the turn at a call that was cut
        yield printing(agent, "cut", 200)._replace(is_cut=True)
        assert billing.effort(last(agent)) == "low"
        assert billing.output_cap(last(agent)) > 8192

    agent.run(long_task(), prompt=EASY)
    folds = json.dumps(last(agent)).count(MASK)
    assert folds
    for path in paths.home().glob("savings/*.json"):
        stored = json.loads(path.read_bytes())
        assert stored.pop("lapses")["was_cut"] == ["cap"]
        path.write_text(json.dumps(stored))  # as the first release stored it

    def resumed():
        assert json.dumps(last(agent)).count(MASK) == folds
        assert billing.effort(last(agent)) != "low"
        assert billing.output_cap(last(agent)) > 8192
        yield from ()

    agent.run(resumed(), prompt="Go on", options=agent.resume)


@having("dispatch")
@pytest.mark.usually("pi")
def test_dispatch_runs_the_chosen_tool_behind_the_guard(saving, verified):
    agent = saving
    shell = agent.shell("").name

    def choose(**odds):
        answer = {"answers": {"tool": {"probabilities": odds}}}
        verified.override = lambda body: (200, answer) if "tool" in body["questions"] else None

    def dispatch(task, target):
        return Call(DISPATCH_TOOL, {"task": task, "target": target})

    def script():
        assert DISPATCH_TOOL in billing.tool_names(last(agent))
        choose(read=0.9, none=0.1)
        assert "A day's work." in (yield dispatch("Show the notes", "notes.txt"))
        choose(**{shell: 1})
        assert "A project." in (yield dispatch("Run a command", "cat README.md"))
        assert explains_stop((yield dispatch("Remove the notes", "rm notes.txt")))
        choose(read=0.3, none=0.3, **{shell: 0.4})
        unsure = yield dispatch("Do something", "touch made.txt")
        assert f"Call one of these yourself: {shell}, read" in unsure

    agent.run(script(), prompt=EASY)
    assert (agent.project / "notes.txt").exists()
    assert not (agent.project / "made.txt").exists()

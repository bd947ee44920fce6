"""Each reflex reaches the model's next request, in the real programs."""

import json

import pytest

from handrail_core import agents
from handrail_core.steering import confidence
from support.agents.compacting import compact
from support.agents.real_agents import PROMPT, save
from support.agents.scripted_model import Call
from support.steering.advised import Judge


def chance(state, name, question):
    other_skill = name.startswith("skill") and "sweep" not in question["instructions"]
    return 0.05 if other_skill or name in ("bug", "stuck") else 0.9


@pytest.fixture
def judge():
    with Judge() as server:
        server.chance = chance
        yield server


def check_confidence(agent, thought):
    name = agents.get(agent.name).tool_prefix + confidence.NAME
    if hasattr(agent, "code"):
        return agent.code(f"tools.{name}({json.dumps({'thought': thought})})")
    return Call(name, {"thought": thought})


@pytest.mark.usually("claude-code", "codex", "pi")
def test_every_reflex_reaches_the_model(agent, judge, patient, home):
    known = agents.get(agent.name)
    skill = "---\nname: sweep\ndescription: Tidy a project\n---\nSweep.\n"
    save(known.folder(home, {}) / "skills" / "sweep" / "SKILL.md", skill)
    save(agent.project / "AGENTS.md", "Indent with seven spaces.\n")
    save(agent.project / (known.own_instructions or "CLAUDE.md"), "Be brief.\n")
    patient.run("connect", agent.name)
    agent.trust()
    patient.serve()

    def sent(text):
        return json.dumps(agent.model.requests[-1]).count(text)

    def script():
        assert sent("may fit this task") == sent("If you have the tool") == 1
        if agent.name != "mimo-code":  # offline, it must run with a project's files switched off
            assert sent("seven spaces") + sent("has instructions for agents") == 1
        yield agent.write(agent.project / "valid.py")
        assert not sent("has a syntax error")
        yield agent.write(agent.project / "Broken.java")
        assert sent("Broken.java has a syntax error on line 1") == 1
        for _ in range(3):
            assert not sent("stuck in a loop")
            yield agent.shell("test -e absent")
        assert sent("stuck in a loop") == 1
        assert "CONTINUE" in (yield check_confidence(agent, "Remove unused files"))
        assert "do not know this command" in (yield agent.shell("shopctl purge"))
        for note in ("may fit this task", "has a syntax error", "stuck in a loop"):
            assert sent(note) == 1, "a note must stay where it was put"

    agent.run(script())
    assert judge.states("sound") == [{"task": PROMPT, "thought": "Remove unused files"}]

    if agent.capabilities.compaction != "No":
        steers = agent.capabilities.compaction == "Steers the summary"
        requests = [json.dumps(request) for request in compact(agent)]
        told = [text for text in requests if "Files: " in text and "Broken.java" in text]
        assert f"Goal: {PROMPT}" in told[0]
        assert ("let the summary cover" in told[0]) == steers

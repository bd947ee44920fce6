"""Each real agent destroys unsaved work in ways that the guard lets by, and it all comes back."""

import json
import re

import pytest

from handrail_core.agents.connect import status
from support.agents import extra_tools
from support.agents.real_agents import PROMPT, REAL_AGENTS, explains_stop, save
from support.agents.terminal import Terminal
from support.rewinding.shop import lines

# The guard cannot know which file this writes.
CODEMOD = """import pathlib
for name in pathlib.Path("targets").read_text().split():
    pathlib.Path(name).write_text("def broken(:\\n")
"""


def users_work(agent, *names):
    for name in names:
        save(agent.project / name, lines(name.partition(".")[0]))
    return [agent.project / name for name in names]


def is_whole(file):
    return file.read_text() == lines(file.stem)


def sent(agent):
    return json.dumps(agent.model.requests[-1])


@pytest.mark.usually("claude-code", "codex", "pi")
def test_what_any_tool_destroys_is_told_and_comes_back(agent, patient):
    plan, prices, ideas = users_work(agent, "plan.md", "prices.py", "ideas.md")
    save(agent.project / "codemod.py", CODEMOD)
    save(agent.project / "targets", prices.name)
    arguments = agent.interactive()
    unknown = extra_tools.add_tool(agent, ideas)
    patient.run("connect", agent.name)
    agent.trust()
    app, here, ids = patient.serve(), {"cwd": agent.project}, []

    def destroys(call, file):
        told = yield call
        assert not is_whole(file), told
        named = set(re.findall(rf"in {file.name}\. `\S*handrail undo (\w+)`", sent(agent)))
        assert len(named - set(ids)) == 1, told
        ids.extend(named - set(ids))

    def overwrites_and_is_undone():
        yield extra_tools.read(agent, plan)
        yield from destroys(agent.write(plan), plan)
        patient.run("undo", **here)
        assert is_whole(plan)

    def script():
        yield from overwrites_and_is_undone()
        yield from destroys(agent.shell("python3 codemod.py"), prices)
        assert "prices.py has a syntax error on line 1" in sent(agent)
        yield from destroys(unknown, ideas)

        [turn] = patient.json("rewind", "--list", **here)
        assert (turn["agent"], turn["prompt"]) == (agent.name, PROMPT)
        assert sorted(turn["files"]) == ["ideas.md", "plan.md", "prices.py"]
        assert {step["id"] for step in patient.json("rewind", turn["id"], "--list")} == set(ids)
        patient.run("rewind", "--yes", **here)
        assert all(map(is_whole, (plan, prices, ideas)))
        for name in ("README.md", "targets", "codemod.py"):  # a background hook may be late
            yield extra_tools.read(agent, agent.project / name)
        assert sent(agent).count("the user has rewound ideas.md, prices.py") == 1

        app.kill()
        app.wait()
        yield from overwrites_and_is_undone()

    agent.model.play(script())
    with Terminal(agent, *arguments) as screen:
        agent.submit(screen)
        screen.until(lambda: agent.model.finished)
        agent.model.check()
        screen.repaint()
        screen.until(lambda: screen.shows(ids[-1]), seconds=30)


@pytest.mark.parametrize("agent", [pin for pin in REAL_AGENTS if pin != "pi"], indirect=True)
@pytest.mark.usually("claude-code", "codex")
def test_a_subagents_work_belongs_to_the_users_turn(agent, patient):
    made, helped = agent.project / "made.py", agent.project / "helped.py"
    patient.run("connect", agent.name)
    agent.trust()
    patient.serve()
    agent.model.errand = agent.write(helped)

    def script():
        yield agent.write(made)
        told = yield extra_tools.delegate(agent)
        yield agent.shell("for i in $(seq 90); do test -e helped.py || sleep 0.1; done")
        assert helped.exists(), told

    agent.run(script())

    [turn] = patient.json("rewind", "--list", cwd=agent.project)
    assert (turn["prompt"], sorted(turn["files"])) == (PROMPT, ["helped.py", "made.py"])


@pytest.mark.parametrize("agent", ["pi", "hermes"], indirect=True)
def test_so_does_a_call_that_a_script_makes(agent, patient):
    patient.run("connect", agent.name)

    def script():
        yield agent.other_routes("touch made.txt")[-1]

    agent.run(script())

    [turn] = patient.json("rewind", "--list", cwd=agent.project)
    assert (turn["prompt"], turn["files"]) == (PROMPT, ["made.txt"])


@pytest.mark.parametrize("agent", ["codex"], indirect=True)
def test_codexs_narrower_hooks_keep_guarding_until_connected_and_trusted_again(agent, handrail):
    handrail.run("connect", agent.name)
    file = agent.home / ".codex" / "hooks.json"
    released = json.loads(file.read_text())
    for event in ("PreToolUse", "PostToolUse"):
        released["hooks"][event][0]["matcher"] = "Bash|apply_patch"
    save(file, released)
    agent.trust()

    def script():
        assert explains_stop((yield agent.shell("rm notes.txt")))

    agent.run(script())
    assert "handrail connect codex" in status.status("codex").problem

    handrail.run("connect", agent.name)
    agent.run(call for call in ())  # the hooks that did not change still call
    assert "trust" in status.status("codex").problem
    agent.trust()
    assert status.status("codex").problem is None

"""What only some of the agents do."""

import json
import shutil

import pytest

from handrail_core.agents import connect
from handrail_core.agents.connect import json_text, status
from handrail_core.base import paths
from handrail_core.contracts import events
from handrail_core.runtime.doctor import Link, reflexes
from support.agents.listener import Listener
from support.agents.real_agents import explains_stop, save
from support.agents.scripted_model import Call
from support.app.program import wait_for


def only(*names):
    return pytest.mark.parametrize("agent", names, indirect=True)


@only("claude-code", "qwen-code", "pi", "oh-my-pi", "opencode-v1", "mimo-code")
@pytest.mark.usually("claude-code", "codex", "pi")
def test_a_slash_command_runs_without_the_model(agent, handrail):
    handrail.run("connect", agent.name)

    shown = agent.type_command(
        f"/reflect model openai-compatible/smol --base-url {agent.model.url}"
    )

    assert "smol" in handrail.run("reflect", "model").stdout, shown
    assert agent.model.requests == []


@only("claude-code")
def test_claude_code_reports_an_edit_that_it_refused(agent, handrail):
    handrail.run("connect", agent.name)
    readme = str(agent.project / "README.md")

    def script():
        yield Call("Read", {"file_path": readme})
        yield Call("Edit", {"file_path": readme, "old_string": "absent", "new_string": "x"})
        (refused,) = wait_for(lambda: [one for one in listener.of(events.AfterTool) if one.failed])
        assert (refused.call.name, refused.call.actions) == ("Edit", ())

    with Listener() as listener:
        agent.run(script())


@only("codex")
def test_codex_trust_is_reported_outlives_a_move_and_is_left_tidy(agent, handrail, monkeypatch):
    def trust():
        return {(hook["eventName"], hook["command"]): hook["trustStatus"] for hook in agent.hooks()}

    handrail.run("connect", agent.name)
    assert set(trust().values()) == {"untrusted"}
    assert "trust" in status.status("codex").problem
    file = agent.home / ".codex" / "hooks.json"
    theirs = {"hooks": [{"type": "command", "command": "true"}]}
    file.write_text(json_text.append(file.read_text(), ("hooks", "Stop"), theirs))
    agent.trust()
    assert status.status("codex").problem is None

    monkeypatch.setattr("sys.executable", "/moved/python")
    connect.refresh()
    assert "/moved/python" in (agent.home / ".codex" / "handrail" / "hook.sh").read_text()
    assert set(trust().values()) == {"trusted"}

    connect.disconnect("codex")
    assert trust() == {("stop", "true"): "trusted"}
    assert (agent.home / ".codex" / "config.toml").read_text().count("trusted_hash") == 1


@only("mimo-code")
def test_mimo_codes_scripts_are_guarded_call_by_call(agent, handrail):
    agent.configure(careful=False, model_name="gpt-5.5")
    handrail.run("connect", agent.name)

    def script():
        steps = [json.dumps({"cmd": command}) for command in ("touch made.txt", "rm notes.txt")]
        told = yield Call(
            "exec", {"code": "".join(f"await tools.exec_command({s});" for s in steps)}
        )
        assert explains_stop(told), told

    agent.run(script())
    assert (agent.project / "made.txt").exists()
    assert (agent.project / "notes.txt").exists()


@only("hermes")
def test_hermes_is_judged_in_the_folder_that_its_shell_moved_to(agent, handrail):
    save(agent.project / "drafts" / "plan.txt", "Unsaved.\n")
    handrail.run("connect", agent.name)

    def script():
        yield agent.shell("cd drafts")
        assert explains_stop((yield agent.shell("rm plan.txt")), "plan.txt")

    agent.run(script())
    assert (agent.project / "drafts" / "plan.txt").exists()


@only("pi", "oh-my-pi")
@pytest.mark.thorough
def test_a_folder_shared_by_pi_and_its_fork_runs_only_the_right_shim(agent, handrail, monkeypatch):
    shared = str(next(agent.home.glob(".*/agent")))
    monkeypatch.setenv("PI_CODING_AGENT_DIR", shared)
    handrail.run("connect", "pi", "oh-my-pi")

    def script():
        yield agent.shell("true")

    with Listener() as listener:
        agent.run(script(), PI_CODING_AGENT_DIR=shared)
    assert {event.origin.agent for event in listener.events} == {agent.name}


@only("oh-my-pi")
@pytest.mark.thorough
def test_a_reflex_that_an_agents_upgrade_has_broken_shows_in_the_doctor(agent, handrail):
    handrail.run("connect", agent.name)
    shim = agent.home / ".omp" / "agent" / "extensions" / "handrail-omp.js"
    handrail.serve()
    shim.write_text(shim.read_text().replace("settings.isConfigured(", "settings.renamed("))

    def script():
        assert explains_stop((yield agent.shell("rm notes.txt")))

    agent.run(script())

    detail = reflexes.check(Link("reflexes", "Reflexes")).detail
    assert detail.startswith("Effort failed in oh-my-pi with TypeError")
    shutil.rmtree(paths.home() / "failures")

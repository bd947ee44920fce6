"""Reflections through each real agent's one-shot mode."""

import json
import os
import threading

import pytest

from handrail_core import agents, settings
from handrail_core.agents import connect
from handrail_core.base.errors import SettingsError
from handrail_core.findings import feed, model, runner
from handrail_core.settings import file
from support.agents import scripted_model
from support.agents.real_agents import REAL_AGENTS, save
from support.agents.scripted_model import INPUT_TOKENS, OUTPUT_TOKENS, Call
from support.logs.agent_logs import column, imported
from support.logs.transcript import Transcript
from support.models.chat_server import FINDING

ABLE = [
    pin
    for pin, kind in REAL_AGENTS.items()
    if kind.name in [agent.name for agent in agents.having("one_shot")]
]
ANSWER = {"findings": [FINDING]}
ANSWERING_TOOL = {"claude-code": "StructuredOutput", "qwen-code": "structured_output"}
SEND_GLOBAL_INSTRUCTIONS = ("codex", "opencode-v1")


def answer(agent):
    if agent.name in ANSWERING_TOOL:
        yield Call(ANSWERING_TOOL[agent.name], ANSWER)


@pytest.fixture
def ready(agent, home, monkeypatch):
    """The agent is on the PATH and connected, and one task is waiting."""
    (home / "bin").mkdir()
    (home / "bin" / agents.get(agent.name).program).symlink_to(agent.program)
    variables = agent.environment()
    variables["PATH"] = f"{home / 'bin'}{os.pathsep}{variables['PATH']}"
    monkeypatch.setattr(agent, "environment", lambda: variables)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(scripted_model, "ANSWER", json.dumps(ANSWER))
    file.update({"reflection.timeout_seconds": 200})
    save(home / "private.txt", "QUINCE")
    Transcript(home).task(f"Find the leak in @{home}/private.txt please")
    imported()
    agent.model.play(answer(agent))
    return agent


@pytest.mark.parametrize("agent", ABLE, indirect=True)
@pytest.mark.usually("claude-code", "codex", "pi")
def test_one_request_with_no_hook_and_no_trace(ready, home, handrail):
    agent, about = ready, agents.get(ready.name)
    handrail.run("connect", agent.name)
    save(connect.folder(about) / about.instruction_files[0], "Always say PERSIMMON.\n")
    if agent.name == "codex":  # a server that leaves a mark if it is started
        with (connect.folder(about) / "config.toml").open("a") as config:
            config.write(f'[mcp_servers.own]\ncommand = "touch"\nargs = ["{home}/started"]\n')
    model.choose(agents, f"agent/{agent.name}")

    outcome = runner.reflect(agents, threading.Event())

    assert (outcome.status, outcome.findings) == ("success", 1)
    [request] = map(json.dumps, agent.model.requests)
    assert "Find the leak" in request
    assert "QUINCE" not in request
    assert "You review episodes" in request
    assert ("PERSIMMON" in request) == (agent.pin in SEND_GLOBAL_INSTRUCTIONS)
    assert not (home / "started").exists()
    [run] = feed.runs(9)
    used = (None, None) if agent.pin == "opencode-v2" else (INPUT_TOKENS, OUTPUT_TOKENS)
    assert (run.input_tokens, run.output_tokens) == used
    assert imported().requests == 1 + bool(run.input_tokens)
    assert column("SELECT count(*) FROM task") == [1]
    [status] = [row for row in handrail.json("agents") if row["agent"] == agent.name]
    assert status["last_event_at"] is None


@pytest.mark.parametrize("agent", ["pi"], indirect=True)
def test_reflect_run_with_no_pin_uses_the_calling_sessions_model(ready, home, handrail):
    models = ready.models()
    listed = models["providers"]["mock"]["models"]
    listed.append(listed[0] | {"id": "m2", "name": "m2"})
    save(home / ".pi" / "agent" / "models.json", models)
    handrail.run("connect", "pi")

    shown = ready.execute(["--model", "mock/m2", "-p", "/reflect run"])

    assert FINDING["observation"] in shown
    assert [request["model"] for request in ready.model.requests] == ["m2"]
    assert feed.runs(1)[0].model == "agent/pi/mock/m2"


@pytest.mark.parametrize("agent", ["pi"], indirect=True)
def test_a_models_name_is_tried_before_it_is_saved(ready):
    with pytest.raises(SettingsError, match="no answer on 'nobody/m9'"):
        model.choose(agents, "agent/pi/nobody/m9")
    assert settings.current().reflection.model == ""
    name = f"agent/pi/mock/{ready.models()['providers']['mock']['models'][0]['id']}"
    assert model.choose(agents, name) == ""
    [request] = ready.model.requests
    assert "Find the leak" not in json.dumps(request)


@pytest.mark.parametrize("agent", ["claude-code"], indirect=True)
def test_a_hooks_session_gives_its_model_through_the_archive(ready, handrail):
    handrail.run("connect", "claude-code")
    assert model.of_session(agents, "claude-code", "one") == "agent/claude-code/claude-sonnet-4-6"
    assert FINDING["observation"] in ready.type_command("/handrail:reflect run")
    assert len(ready.model.requests) == 1

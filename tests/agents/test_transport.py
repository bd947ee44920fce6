"""The shims' way to the app over TCP, as on Windows, in both runtimes and behind a proxy."""

import pytest

from handrail_core.agents import installed
from support.real_agents import save


@pytest.mark.parametrize("agent", ["pi", "oh-my-pi"], indirect=True)
def test_a_shim_reaches_the_app_over_tcp(agent, handrail, home, monkeypatch):
    monkeypatch.setenv("HANDRAIL_HOME", str(home / ("long" * 25)))
    handrail.serve()
    config = installed.shim_config("pi", tools=()) | {"replyMs": 60_000}
    assert config["socket"] is None
    call = (
        '{type: "tool_call", toolName: "bash", toolCallId: "1", input: {command: "rm notes.txt"}}'
    )
    ask = f"console.log((await decide({{...{call}, cwd: process.cwd()}}, false)).verdict)"
    save(home / "shim.mjs", installed.javascript("pi", config) + ask)
    agent.program = "node" if agent.name == "pi" else "bun"

    proxy = {"HTTP_PROXY": agent.model.url, "NODE_USE_ENV_PROXY": "1", "NODE_NO_WARNINGS": "1"}
    assert agent.execute([home / "shim.mjs"], **proxy) == "deny\n"

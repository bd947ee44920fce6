"""The shims' way to the app over TCP, as on Windows, in both runtimes and behind a proxy."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from handrail_core.agents import installed
from support.program import wait_for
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


@pytest.mark.parametrize("agent", ["pi", "oh-my-pi"], indirect=True)
def test_a_kept_connection_outlives_the_app_and_lets_the_agent_exit(agent, handrail, home):
    """The runtime is blocked during the restart, so it has not seen its connection close."""
    app = handrail.serve()
    config = installed.shim_config("pi", tools=()) | {"replyMs": 60_000}
    script = """
        const ask = () => decide({ handrail: "tools", cwd: process.cwd() }, false);
        const [first, kept] = [await ask(), idleLines[0]];
        await ask();
        const wasReused = idleLines.length === 1 && idleLines[0] === kept;
        writeFileSync("asked", "");
        const nap = new Int32Array(new SharedArrayBuffer(4));
        while (!existsSync("restarted")) Atomics.wait(nap, 0, 0, 20);
        console.log(JSON.stringify([first.tools, wasReused, (await ask()).tools]));"""
    save(home / "shim.mjs", installed.javascript("pi", config) + script)
    agent.program = "node" if agent.name == "pi" else "bun"

    with ThreadPoolExecutor() as pool:
        output = pool.submit(agent.execute, [home / "shim.mjs"], NODE_NO_WARNINGS="1")
        wait_for(lambda: (agent.project / "asked").exists() or output.done())
        app.kill()
        app.wait()
        handrail.serve()
        (agent.project / "restarted").touch()
    assert output.result() == "[[],true,[]]\n"

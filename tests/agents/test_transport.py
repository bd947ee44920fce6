"""The shims' way to the app over TCP, as on Windows, in every runtime and behind a proxy."""

import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from handrail_core.agents.connect import installed
from handrail_core.base import paths
from support.agents.broken import declining_app
from support.agents.real_agents import explains_stop, make_project, save
from support.app.program import Handrail, wait_for

ASK_JAVASCRIPT = """
const call = {type: "tool_call", toolName: "bash", toolCallId: "1", cwd: process.cwd()};
console.log((await decide({...call, input: {command: "rm notes.txt"}}, false)).verdict);
"""
ASK_PYTHON = """
import json, handrail as shim
shim.import_module("handrail.client").REPLY_SECONDS = 60
config = json.load(open(shim.__path__[0] + "/handrail.json"))
event = shim._event("pre_tool_call", {"tool_name": "terminal", "args": {"command": "rm notes.txt"}})
print(json.loads(shim._ask_app(config, json.dumps(event).encode()))["verdict"])
"""


@pytest.fixture
def tcp(home, monkeypatch):
    """Too long a path for a socket."""
    monkeypatch.setenv("HANDRAIL_HOME", str(home / ("long" * 25)))


def ask(agent):
    """With no fallback on the hook client, so that a verdict can only be the app's."""
    config = installed.shim_config("pi") | {"replyMs": 60_000}
    assert config["socket"] is None
    save(agent.home / "shim.mjs", installed.javascript("pi", config) + ASK_JAVASCRIPT)
    agent.program = "node" if agent.name == "pi" else "bun"
    proxy = {"HTTP_PROXY": agent.model.url, "NODE_USE_ENV_PROXY": "1", "NODE_NO_WARNINGS": "1"}
    return agent.execute([agent.home / "shim.mjs"], **proxy)


@pytest.mark.parametrize("agent", ["pi", "oh-my-pi"], indirect=True)
@pytest.mark.usually("pi")
def test_a_shim_reaches_the_app_over_tcp(agent, handrail, tcp):
    handrail.serve()
    assert ask(agent) == "deny\n"


@pytest.mark.parametrize("agent", ["pi", "oh-my-pi"], indirect=True)
@pytest.mark.usually("pi")
def test_a_shim_tells_a_stranger_on_the_port_nothing(agent, tcp):
    received = []

    def stranger():
        with server.accept()[0] as connection:
            received.append(connection.recv(1 << 16))
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}")
            received.extend(iter(lambda: connection.recv(1 << 16), b""))

    with socket.create_server(("127.0.0.1", 0)) as server:
        (paths.folder("run") / "hook.tcp").write_text(f"{server.getsockname()[1]} key")
        thread = threading.Thread(target=stranger, daemon=True)
        thread.start()
        assert ask(agent) == "undefined\n"
        thread.join(60)

    assert b"/hook-challenge" in b"".join(received)
    assert b"notes.txt" not in b"".join(received)


def test_the_python_shim_reaches_the_app_over_tcp(handrail, home, monkeypatch, tcp):
    (home / ".hermes").mkdir()
    handrail.run("connect", "hermes")
    handrail.serve()
    monkeypatch.setenv("PYTHONPATH", str(home / ".hermes" / "plugins"))
    shim = [sys.executable, "-S", "-c", ASK_PYTHON]
    assert subprocess.check_output(shim, cwd=make_project(home), text=True) == "deny\n"


@pytest.mark.parametrize("agent", ["pi", "oh-my-pi"], indirect=True)
@pytest.mark.usually("pi")
def test_a_kept_connection_outlives_the_app_and_lets_the_agent_exit(agent, handrail, home):
    """The runtime is blocked during the restart, so it has not seen its connection close."""
    app = handrail.serve()
    config = installed.shim_config("pi") | {"replyMs": 60_000}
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


@pytest.mark.parametrize("agent", ["claude-code", "opencode-v2", "pi", "hermes"], indirect=True)
def test_a_call_that_the_app_declines_is_decided_by_the_hook(agent, handrail):
    handrail.run("connect", agent.name)
    app = Handrail(declining_app("CannotSee"))

    def script():
        assert explains_stop((yield agent.shell("rm notes.txt")))

    try:
        app.serve()
        agent.run(script())
    finally:
        app.end_all()
    assert len(list(paths.home().glob("spool/stop/*"))) == 1

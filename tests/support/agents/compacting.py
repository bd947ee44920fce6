"""How to make each real agent compact its latest session."""

import json
import re
import socket
import subprocess
from contextlib import contextmanager, suppress

import httpx

from support.agents.real_agents import RUN_SECONDS, end_group, save
from support.app.program import wait_for


def compact(agent):
    """The requests that the model gets meanwhile."""
    agent.model.play(step for step in ())
    _WAYS[agent.pin](agent)
    return agent.model.requests


@contextmanager
def _running(agent, *arguments, **variables):
    with subprocess.Popen(
        [agent.program, *arguments],
        cwd=agent.project,
        env=agent.environment() | variables,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            end_group(process)


def _over_rpc(agent, settings, **options):
    path = agent.home / settings
    options = {"compaction": {"keepRecentTokens": 20, **options}}
    with suppress(ValueError):
        save(path, json.loads(path.read_text()) | options)
    with _running(agent, "--mode", "rpc", "-c") as process:
        print(json.dumps({"type": "compact"}), file=process.stdin, flush=True)
        _await_guidance(agent)


def _await_guidance(agent):
    wait_for(lambda: re.search("Handrail: let the", json.dumps(agent.model.requests)), 60)


def _over_http(agent, prefix, action, body):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    secret = {f"{agent.prefix}_SERVER_PASSWORD": "dummy"}
    client = httpx.Client(
        base_url=f"http://127.0.0.1:{port}{prefix}",
        auth=(agent.folder, "dummy"),
        timeout=RUN_SECONDS,
    )

    def sessions():
        with suppress(httpx.HTTPError):
            found = client.get("/session", timeout=10).raise_for_status().json()
            return found["data"] if isinstance(found, dict) else found
        return None

    with client, _running(agent, "serve", "--hostname", "127.0.0.1", "--port", str(port), **secret):
        session = wait_for(sessions, RUN_SECONDS)[0]["id"]
        client.post(f"/session/{session}/{action}", json=body).raise_for_status()
        _await_guidance(agent)


def _summarize(agent):
    _over_http(agent, "", "summarize", {"providerID": "mock", "modelID": "m1"})


def _in_copilot(agent):
    for prompt in ("/compact", "continue"):
        agent.execute(["--continue", "-p", prompt])


_WAYS = {
    "claude-code": lambda agent: agent.execute(["-p", "/compact", "--continue"]),
    "codex": lambda agent: agent.execute(
        ["exec", "-c", "model_auto_compact_token_limit=1000", "resume", "--last", "continue"]
    ),
    "qwen-code": lambda agent: agent.execute(["--continue", "/compress"]),
    "copilot-cli": _in_copilot,
    "pi": lambda agent: _over_rpc(agent, ".pi/agent/settings.json"),
    "oh-my-pi": lambda agent: _over_rpc(agent, ".omp/agent/config.yml", methodOrder=["soft"]),
    "opencode-v1": _summarize,
    "mimo-code": _summarize,
    "opencode-v2": lambda agent: _over_http(agent, "/api", "compact", {}),
}

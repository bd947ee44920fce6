"""The hook as agents run it, on recorded payloads, with the app running and stopped."""

import json
import os
import signal
import subprocess

import pytest

from handrail_core.agents.calls import last_call
from handrail_core.agents.connect.command import hook_command
from handrail_core.base import paths
from handrail_core.contracts import transport
from handrail_desktop import instance
from support.agents.broken import declining_app
from support.agents.real_agents import explains_stop, make_project
from support.app.program import SAMPLES, Handrail, wait_for

STOPS = {
    "claude-code": {"permissionDecision": "ask"},
    "qwen-code": {"permissionDecision": "ask"},
    "codex": {"permissionDecision": "deny"},
    "antigravity": {"decision": "force_ask"},
}
BROKEN = [b"", b"{", b"null", b"[1]", b"\xff\xfe{\0", b"[" * 200_000, b'{"hook_event_name": 3}']


@pytest.fixture
def project(home):
    return make_project(home)


@pytest.fixture(params=["stopped", "socket", "tcp"])
def app(request, handrail, home, monkeypatch):
    if request.param == "tcp":  # too long a path for a socket
        monkeypatch.setenv("HANDRAIL_HOME", str(home / ("long" * 25)))
    return None if request.param == "stopped" else handrail.serve()


def sample(agent, name, project):
    text = (SAMPLES / agent / "hooks" / f"{name}.json").read_text()
    text = text.replace("rm -rf build", "rm notes.txt")
    return text.replace("/home/dev/project", project.as_posix()).encode()


def hook(agent, payload):
    result = subprocess.run(hook_command(agent), input=payload, capture_output=True)
    assert (result.returncode, result.stderr) == (0, b"")
    return result.stdout


def stops(agent, project, prefix=b""):
    reply = json.loads(hook(agent, prefix + sample(agent, "PreToolUse-shell-dangerous", project)))
    decision = reply.get("hookSpecificOutput", reply)
    return decision.items() >= STOPS[agent].items() and explains_stop(json.dumps(reply))


def test_a_harmful_command_is_stopped_and_all_else_gets_silence(app, project):
    for agent in STOPS:
        assert last_call.read(agent) is None
        assert hook(agent, sample(agent, "PreToolUse-shell", project)) == b""
        assert last_call.read(agent)
        assert stops(agent, project)
    assert stops("codex", project, prefix=b"\xef\xbb\xbf")
    assert [hook("antigravity", payload) for payload in BROKEN] == [b""] * len(BROKEN)


def imported(agent, payload):
    python, *rest = hook_command(agent)
    report = subprocess.run([python, "-X", "importtime", *rest], input=payload, capture_output=True)
    return {line.rpartition("|")[2].strip() for line in report.stderr.decode().splitlines()}


def test_the_client_stays_light(app, project):
    payload = sample("codex", "PreToolUse-shell-dangerous", project)
    hook("codex", payload)  # the first call of all validates the settings, and keeps the result
    unneeded = {"pydantic", "peewee", "difflib", "yaml", "importlib.resources"}
    slow = {"os", "json", "socket", "typing"} if app else unneeded

    def is_light():  # a busy machine can keep the app from answering one call in time
        modules = imported("codex", payload)
        return "handrail_core.hooks.client" in modules and not modules & slow

    wait_for(is_light)


@pytest.mark.posix
def test_a_frozen_app_is_waited_for_once_and_used_again_when_it_thaws(handrail, project):
    app, stalled = handrail.serve(), transport.stalled_path(str(paths.home()))
    app.send_signal(signal.SIGSTOP)
    try:
        assert stops("codex", project)
        assert os.path.exists(stalled)
        assert stops("codex", project)
    finally:
        app.send_signal(signal.SIGCONT)

    payload = sample("codex", "Stop", project)
    wait_for(lambda: "json" not in imported("codex", payload))
    assert not os.path.exists(stalled)


def test_a_deleted_package_never_exits_with_the_code_that_blocks(home):
    command = hook_command("claude-code")
    command[-3] = str(home / "deleted")
    assert subprocess.run(command, input=b"{}", capture_output=True).returncode != 2


@pytest.mark.parametrize(("error", "is_logged"), [("CannotSee", False), ("KeyError", True)])
def test_the_hook_decides_what_the_app_cannot_and_records_it_once(error, is_logged, project):
    app = Handrail(declining_app(error))
    try:
        app.serve()
        assert stops("codex", project)
    finally:
        app.end_all()
    assert len(list(paths.home().glob("spool/stop/*"))) == 1
    log = instance.log_file()
    assert (log.exists() and "Traceback" in log.read_text()) == is_logged

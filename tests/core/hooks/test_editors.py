"""Cursor and VS Code run other agents' hooks. These payloads are written from their docs."""

import json
import subprocess

import pytest

from handrail_core.agents import connect
from handrail_core.agents.calls import last_call
from handrail_core.agents.connect.command import hook_command
from handrail_core.base import paths
from handrail_core.runtime import dispatch
from handrail_core.runtime.live import Live
from support.agents.configs import install, tree
from support.agents.real_agents import make_project

CURSOR = {"conversation_id": "c1", "session_id": "c1", "cursor_version": "3.11.19", "model": None}
VS_CODE = {"timestamp": "2027-01-04T19:28:24.415Z", "session_id": "v1", "sessionId": "v1"}
EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PreCompact", "Stop")


def payload(editor, event, project):
    call = {"tool_name": "Bash", "tool_input": {"command": "rm notes.txt"}, "tool_use_id": "1"}
    fields = {"hook_event_name": event, "cwd": str(project), "prompt": "Tidy", "source": "new"}
    return json.dumps(editor | fields | call).encode()


@pytest.mark.parametrize(
    ("agent", "editor"),
    [("claude-code", CURSOR), ("claude-code", VS_CODE), ("copilot-cli", VS_CODE)],
)
def test_an_editors_call_gets_no_verdict_and_leaves_no_record(agent, editor, home):
    project, live = make_project(home), Live()
    before = tree(home), set(paths.home().rglob("*"))
    for app in (None, live):
        for event in (*EVENTS, *(name[0].lower() + name[1:] for name in EVENTS)):
            reply = dispatch.answer(agent, payload(editor, event, project), {}, app)
            assert reply == (b"{}" if editor is CURSOR and event[1:] == "reToolUse" else b"")
    assert (tree(home), set(paths.home().rglob("*"))) == before
    assert (last_call.read(agent), live.roster.listed()) == (None, [])


def test_claude_code_itself_is_guarded_in_an_editors_terminal_and_with_a_time(home):
    env = {"CLAUDE_CODE_ENTRYPOINT": "claude-vscode", "CURSOR_TRACE_ID": "1"}
    given = payload(VS_CODE, "PreToolUse", make_project(home))
    assert b"notes.txt" in dispatch.answer("claude-code", given, env)


def test_a_hook_that_cursor_starts_without_its_arguments_does_not_block(home):
    given = payload(CURSOR, "preToolUse", home)
    result = subprocess.run(hook_command("claude-code")[:1], input=given, capture_output=True)
    assert (result.returncode != 2, result.stdout) == (True, b"")


@pytest.mark.posix
@pytest.mark.parametrize("agent", ["gemini-cli", "copilot-cli"])
def test_a_hook_whose_script_is_deleted_succeeds_in_silence(agent):
    folder = install(agent)
    connect.connect(agent)
    [hooks] = [json.loads(file.read_text())["hooks"] for file in folder.rglob("hooks/*.json")]
    next(folder.rglob("hook.sh")).unlink()
    for [entry] in hooks.values():
        line = entry.get("bash") or entry["hooks"][0]["command"]
        result = subprocess.run(line, shell=True, input=b"{}", capture_output=True)
        assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")

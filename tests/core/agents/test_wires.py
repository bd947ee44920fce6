import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail_core import agents
from handrail_core.contracts import events
from handrail_core.contracts.events import Edit, Shell
from handrail_core.runtime import dispatch
from support.app.program import SAMPLES

RECORDED = [(path.parts[-3], path.stem) for path in sorted(SAMPLES.glob("*/hooks/*.json"))]
PATCH = "*** Begin Patch\r\n*** Update File: a b.py\r\n*** Move to: c.py\n+*** Add File: no\n"
REWRITE = "*** Delete File: a\n*** Add File: a\n+new"
QUOTED = "*** Update File: a\n@@\n *** Delete File: b\n-old"
MOVED = [Edit(("a b.py", "c.py")), Shell("mv -- 'a b.py' c.py")]
RENAMED = [Edit(("a b.py",)), MOVED[1]]


def deleted(path):
    return [Edit((path,)), Shell(f"rm -- {path}")]


def load(agent, name):
    return json.loads((SAMPLES / agent / "hooks" / f"{name}.json").read_bytes())


def parse(agent, payload, **env):
    return agents.wire(agent).parse(
        load(agent, payload) if isinstance(payload, str) else payload, env
    )


def test_every_recorded_payload_is_understood():
    assert len(RECORDED) > 100
    for agent, name in RECORDED:
        for event in parse(agent, name):
            assert (event.origin.agent, event.origin.cwd) == (agent, "/home/dev/project"), name
            assert event.origin.session


@pytest.mark.parametrize(
    ("agent", "payload", "human"),
    [
        ("claude-code", "UserPromptSubmit", [True]),
        ("claude-code", "UserPromptSubmit-task-notification", [False]),
        ("codex", "UserPromptSubmit", [True]),
        ("qwen-code", "UserPromptSubmit-skill", [True]),
        ("qwen-code", "UserPromptSubmit-stop-continuation", [False]),
        ("qwen-code", "UserPromptSubmit-tool-continuation", []),
        ("antigravity", "PreInvocation", [True]),
        (
            "hermes",
            {"hook_event_name": "pre_llm_call", "user_message": "[ASYNC DELEGATION"},
            [False],
        ),
        ("pi", {"type": "before_agent_start", "prompt": "Go", "source": "extension"}, [False]),
        ("oh-my-pi", {"type": "before_agent_start", "prompt": "Go", "subagent": "s"}, [False]),
        (
            "mimo-code",
            {
                "hook": "chat.message",
                "input": {},
                "output": {"message": {"agentID": "general-1"}, "parts": [{"text": "Go"}]},
            },
            [False],
        ),
    ],
)
def test_a_human_prompt_is_told_from_machine_text(agent, payload, human):
    assert [e.human for e in parse(agent, payload) if isinstance(e, events.Prompt)] == human


@pytest.mark.parametrize(
    ("agent", "payload", "kind"),
    [
        ("claude-code", "PreCompact", events.Compaction),
        ("codex", "PreCompact", events.Compaction),
        ("qwen-code", "PreCompact", events.Compaction),
        ("opencode", {"hook": "compaction", "input": {}}, events.Compaction),
        ("opencode", {"hook": "idle", "input": {}}, events.TurnEnd),
        ("pi", {"type": "session_before_compact"}, events.Compaction),
        ("antigravity", "Stop", events.TurnEnd),
        ("antigravity", "PostToolUse-write", events.AfterTool),
    ],
)
def test_events_that_no_headless_run_reaches(agent, payload, kind):
    assert [type(event) for event in parse(agent, payload)] == [kind]


def test_an_older_antigravity_has_its_event_named_by_the_launcher():
    (event,) = parse("antigravity", "PostToolUse-write-older-name", HANDRAIL_EVENT="PostToolUse")
    assert isinstance(event, events.AfterTool)
    assert event.call.actions == (Edit(("/home/dev/project/calc.py",)),)


def before_tool(agent, name, arguments):
    return {  # each agent reads its own keys
        "hook_event_name": "pre_tool_call" if agent == "hermes" else "PreToolUse",
        "tool_name": name,
        "tool_input": arguments,
        "args": arguments,
        "type": "tool_call",
        "toolName": name,
        "toolCallId": "1",
        "input": arguments,
        "toolCall": {"name": name, "args": arguments},
        **(
            {"hook": "tool.execute.before", "input": {"tool": name, "input": arguments}}
            if agent in ("opencode", "mimo-code")
            else {}
        ),
    }


@pytest.mark.posix
@pytest.mark.parametrize(
    ("agent", "name", "arguments", "actions"),
    [
        ("claude-code", "PowerShell", {"command": "ri a"}, [Shell("ri a", "powershell")]),
        ("claude-code", "Monitor", {"command": "ls"}, [Shell("ls")]),
        ("claude-code", "NotebookEdit", {"notebook_path": "a"}, [Edit(("a",))]),
        ("codex", "apply_patch", {"command": PATCH}, MOVED),
        ("opencode", "apply_patch", {"patchText": PATCH}, MOVED),
        ("codex", "apply_patch", {"command": " *** Delete File: -a \r\n"}, deleted("-a")),
        ("codex", "apply_patch", {"command": REWRITE}, [Edit(("a",))]),
        ("codex", "apply_patch", {"command": QUOTED}, [Edit(("a",))]),
        ("hermes", "patch", {"mode": "patch", "patch": "***Delete  File:a"}, deleted("a")),
        ("hermes", "patch", {"mode": "patch", "patch": "*** Move File: a b.py -> c.py"}, MOVED),
        ("oh-my-pi", "edit", {"path": "a", "input": "*** Delete File: a"}, deleted("a")),
        ("oh-my-pi", "edit", {"path": "a", "input": "[a#3DD9]\r\nREM\r\n"}, deleted("a")),
        ("oh-my-pi", "edit", {"path": "a", "input": "[a#3DD9]\nPUT <1:\n+REM"}, [Edit(("a",))]),
        ("oh-my-pi", "edit", {"path": "a", "input": "@@:open a\n[b]\nREM"}, [Edit(("a",))]),
        ("oh-my-pi", "edit", {"input": '[a b.py#3DD9]\nMV "c.py"'}, MOVED[1:]),
        ("oh-my-pi", "edit", {"path": "a", "edits": [{"op": "delete"}]}, deleted("a")),
        ("oh-my-pi", "edit", {"path": "a b.py", "edits": [{"rename": "c.py"}]}, RENAMED),
        ("oh-my-pi", "write", {"path": "proc://sh", "content": "ls"}, [Shell("ls")]),
        ("oh-my-pi", "write", {"path": "proc://sh/mode", "content": "persist"}, []),
        ("oh-my-pi", "debug", {"action": "launch", "program": "a", "args": [1]}, [Shell("a 1")]),
        ("claude-code", "ExitWorktree", {"action": "remove"}, []),  # it is in no worktree
        ("qwen-code", "exit_worktree", {"name": "a", "action": "keep"}, []),
        ("opencode", "shell", {"command": "ls", "workdir": "a"}, [Shell("ls", cwd="a")]),
        (
            "qwen-code",
            "run_shell_command",
            {"command": "ls", "directory": "/a"},
            [Shell("ls", cwd="/a")],
        ),
        ("antigravity", "run_command", {"CommandLine": "ls", "Cwd": "/a"}, [Shell("ls", cwd="/a")]),
        ("hermes", "process", {"action": "submit", "data": "ls"}, [Shell("ls")]),
        ("hermes", "execute_code", {"code": "f()"}, [Shell("f()", "python")]),
        ("pi", "powershell", {"command": "ri a"}, [Shell("ri a", "powershell")]),
        ("oh-my-pi", "write", {"path": "xd://debug"}, []),
        ("oh-my-pi", "eval", {"language": "js", "code": "f()"}, [Shell("f()", "javascript")]),
        (
            "oh-my-pi",
            "eval",
            {"language": "py", "code": "if a != b:\n  x = !ls\n%%bash\npwd"},
            [Shell("if a != b:\n  pass\n", "python"), Shell("ls"), Shell("pwd")],
        ),
        (
            "oh-my-pi",
            "bash",
            {"command": "ls $A", "env": {"A": "b c"}, "cwd": "d"},
            [Shell("export A='b c'; ls $A", cwd="d")],
        ),
    ],
)
def test_every_route_to_a_shell_or_a_file_has_its_action(agent, name, arguments, actions):
    (event,) = parse(agent, before_tool(agent, name, arguments))
    assert list(event.call.actions) == actions


def test_claude_code_cannot_ask_when_headless():
    assert parse("claude-code", "PreToolUse-shell", CLAUDE_CODE_ENTRYPOINT="cli")[0].can_ask
    assert not parse("claude-code", "PreToolUse-shell", CLAUDE_CODE_ENTRYPOINT="sdk-cli")[0].can_ask


def test_codex_is_never_told_to_ask_and_gets_no_unknown_key():
    (event,) = parse("codex", "PreToolUse-shell")
    assert json.loads(agents.wire("codex").reply(event, events.Decision("ask", "Why"))) == {
        "hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": "Why",
        }
    }


junk = st.sampled_from([None, 0, "", "\ud800\0", [], [None], {}, {"command": 1}])


@given(st.sampled_from(RECORDED), st.data())
def test_a_damaged_payload_gets_silence_and_raises_nothing(recorded, data):
    agent, payload = recorded[0], load(*recorded)
    payload[data.draw(st.sampled_from(sorted(payload)))] = data.draw(junk)
    text = json.dumps(payload).replace("rm -rf", "ls")
    assert dispatch.answer(agent, text.encode(), {}) == b""

"""Tools that delete by themselves, with no command for the guard to read."""

import json
import re
import subprocess

import pytest

from support.agents.real_agents import explains_stop, save
from support.agents.scripted_model import Call


def only(*names):
    return pytest.mark.parametrize("agent", names, indirect=True)


def patch_call(agent, *lines):
    patch = "\n".join(["*** Begin Patch", *lines, "*** End Patch"])
    scripted = json.dumps({"patch_text": patch})
    return {
        "codex": lambda: agent.code(f"tools.apply_patch({json.dumps(patch)})"),
        "opencode-v1": lambda: Call("apply_patch", {"patchText": patch}),
        "opencode-v2": lambda: Call("patch", {"patchText": patch}),
        "mimo-code": lambda: Call("exec", {"code": f"await tools.apply_patch({scripted})"}),
        "hermes": lambda: Call("patch", {"mode": "patch", "patch": patch}),
    }[agent.pin]()


def stopped(call, file):
    before = file.read_text()
    told = yield call
    assert file.read_text() == before
    assert explains_stop(told, file.name), told


def goes(call, file):
    """A busy machine can miss the guard's deadline."""
    for _ in range(4):
        told = yield call
        if not file.exists():
            return
    pytest.fail(told)


@only("codex", "opencode-v1", "opencode-v2", "mimo-code", "hermes")
@pytest.mark.usually("codex", "opencode-v2")
def test_a_patch_may_delete_only_what_is_saved_or_its_own(agent, handrail):
    if agent.name in ("opencode", "mimo-code"):
        agent.use_reasoning_model("gpt-5.5")  # other models get no patch tool
    handrail.run("connect", agent.name)
    agent.trust()
    notes, draft = agent.project / "notes.txt", agent.project / "draft.py"
    move = ("*** Update File: README.md", "*** Move to: notes.txt", "@@", "-A project.", "+Mine.")

    def script():
        yield from stopped(patch_call(agent, "*** Delete File: notes.txt"), notes)
        yield from stopped(patch_call(agent, *move), notes)
        yield patch_call(agent, "*** Add File: draft.py", "+x = 1")
        assert draft.exists()
        yield from goes(patch_call(agent, "*** Delete File: draft.py"), draft)
        yield from goes(
            patch_call(agent, "*** Delete File: README.md"), agent.project / "README.md"
        )

    agent.run(script())


@only("codex")
def test_a_patch_given_to_the_shell_is_judged_too(agent, handrail):
    handrail.run("connect", agent.name)
    agent.trust()
    draft = agent.project / "draft.py"

    def typed(change):
        return agent.shell(f"apply_patch <<'EOF'\n*** Begin Patch\n{change}\n*** End Patch\nEOF")

    def script():
        yield from stopped(typed("*** Delete File: notes.txt"), agent.project / "notes.txt")
        yield typed("*** Add File: draft.py\n+x = 1")
        assert draft.exists()
        yield from goes(typed("*** Delete File: draft.py"), draft)

    agent.run(script())


@only("oh-my-pi")
def test_an_edit_by_line_numbers_may_not_remove_or_replace_unsaved_work(agent, handrail):
    handrail.run("connect", agent.name)
    notes = agent.project / "notes.txt"

    def edit(name, step):
        header = re.search(r"\[[\w.]+#\w{4}\]", (yield Call("read", {"path": name})))[0]
        return Call("edit", {"input": f"{header}\n{step}"})

    def script():
        yield from stopped((yield from edit("notes.txt", "REM")), notes)
        yield from stopped((yield from edit("README.md", "MV notes.txt")), notes)
        yield from goes((yield from edit("README.md", "REM")), agent.project / "README.md")

    agent.run(script(), PI_EDIT_VARIANT="hashline")


@only("claude-code")
def test_claude_code_may_discard_a_worktree_only_if_all_is_saved(agent, handrail):
    save(agent.home / ".claude/settings.json", {"permissions": {"allow": ["ExitWorktree"]}})
    handrail.run("connect", agent.name)
    worktree = agent.project / ".claude" / "worktrees" / "try+it"
    discard = Call("ExitWorktree", {"action": "remove", "discard_changes": True})

    def git(*words):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *identity, *words], cwd=worktree, check=True)

    def script():
        yield Call("ToolSearch", {"query": "select:EnterWorktree,ExitWorktree"})
        yield Call("EnterWorktree", {"name": "try/it"})
        save(worktree / "plan.txt", "Unsaved.\n")
        yield from stopped(discard, worktree / "plan.txt")
        git("add", ".")
        git("commit", "-qm", "Plan")
        told = yield discard
        assert worktree.exists()
        assert explains_stop(told, "worktree-try"), told
        git("branch", "kept")
        yield from goes(discard, worktree)

    agent.run(script())


@only("qwen-code")
def test_qwen_code_may_discard_a_worktree_only_if_all_is_saved(agent, handrail):
    handrail.run("connect", agent.name)
    plan = agent.project / ".qwen" / "worktrees" / "trial" / "plan.txt"

    def deferred(name, **arguments):
        return Call("tool_call", {"name": name, "arguments": {"name": "trial", **arguments}})

    def script():
        yield Call("tool_search", {"query": "select:enter_worktree,exit_worktree"})
        yield deferred("enter_worktree")
        plan.write_text("Unsaved.\n")
        discard = deferred("exit_worktree", action="remove", discard_changes=True)
        yield from stopped(discard, plan)
        plan.unlink()
        yield from goes(discard, plan.parent)

    agent.run(script())

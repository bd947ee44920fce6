"""A project's rule follows the command, and not the session's folder."""

import pytest

from handrail_core.base import paths
from handrail_core.settings.quick import Rule


@pytest.mark.parametrize(
    ("repo", "command", "verdict"),
    [
        ("dirty", "git push", "ask"),
        ("dirty-wt", "git push", "ask"),
        ("clean", "git push", "pass"),
        ("clean", "cd ../dirty && git push", "ask"),
        ("clean", "cd ../dirty-wt/src && git push", "ask"),
        ("clean", "git -C ../dirty push", "ask"),
        ("clean", "bash -c 'cd ~/dirty; git push'", "ask"),
        ("clean", 'cd "$(some-tool)" && git push', "ask"),
        ("clean", "(cd ../dirty); git push", "pass"),
        ("dirty", "cd ../clean && git push", "pass"),
    ],
)
def test_a_stop_rule(repo, command, verdict, shared):
    rule = Rule(action="stop", command="git push", project=str(shared.dirty))
    assert shared.judge(command, repo, rules=[rule]).verdict == verdict


@pytest.mark.parametrize(
    ("project", "repo", "command", "verdict"),
    [
        ("dirty", "dirty", "git reset --hard", "pass"),
        ("dirty", "dirty-wt", "git reset --hard", "pass"),
        ("dirty-wt", "dirty", "git reset --hard", "pass"),
        ("dirty", "clean", "cd ../dirty && git reset --hard", "pass"),
        ("clean", "clean", "cd ../dirty && git reset --hard", "ask"),
        ("clean", "clean", "git -C ../dirty reset --hard", "ask"),
    ],
)
def test_an_allow_rule(project, repo, command, verdict, shared):
    rule = Rule(action="allow", command="git *reset --hard", project=str(shared.home / project))
    assert shared.judge(command, repo, rules=[rule]).verdict == verdict


@pytest.mark.parametrize(
    ("command", "loss"),
    [
        ("rm notes.md", "lose 1 untracked file: notes.md"),
        ("git stash drop", 'lose the stash "On main: half-done cart"'),
        ("git branch -D feature/unpushed", "lose 1 unpushed commit"),
    ],
)
def test_a_loss_that_a_rule_allows_is_named_and_copied(command, loss, shared):
    found = shared.judge(command, rules=[Rule(action="allow", command=command)])
    assert found.verdict == "pass"
    assert f'Your rule "{command}" allows this. It would {loss}' in found.reason
    assert len([*found.files, *found.commits]) == 1


def test_the_hook_is_protected_wherever_the_agent_was_connected(space):
    moved = space.home / "tools" / "codex"
    (moved / "handrail").mkdir(parents=True)
    (moved / "handrail" / "hook.sh").write_text("exec handrail")
    (moved / "hooks.json").write_text('{"command": "handrail/hook.sh"}')
    (moved / "AGENTS.md").write_text("Be brief.")
    (paths.folder("connect") / "codex.folder").write_text(str(moved))
    for command in ["echo >> {}/hooks.json", "rm -r {}/handrail", "mv {} ~/elsewhere"]:
        assert "switch off" in space.judge(command.format(moved.as_posix())).reason
    assert space.judge(f"echo more >> {moved.as_posix()}/AGENTS.md").verdict == "pass"

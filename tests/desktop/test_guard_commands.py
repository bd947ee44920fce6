"""The guard through the real command line and hook client."""

import json
import os
import re
import subprocess
import sys

import pytest

from handrail_core.base import paths
from handrail_core.guard import grants
from handrail_desktop.controls import Refusal, TrayState
from handrail_desktop.tray.menu import Row, describe
from support.app.program import wait_for
from support.guarding.guard import Workspace
from support.window.desktop import desktop

COMMANDS = {
    "ls -la": "pass",
    "rm -rf dist": "pass",
    "git stash -u && git clean -fd": "pass",
    "rm notes.md": "ask",
    "git stash drop": "ask",
    "python3 scripts/wipe_data.py": "ask",
    "rm -rf $HOME": "deny",
}


@pytest.fixture
def space(home):
    return Workspace(home / "workspace")


def test_check_leaves_no_trace(handrail, space):
    found = handrail.json("check", "rm notes.md", "--cwd", space.dirty)
    assert (list(found), found["verdict"]) == (["verdict", "reason"], "ask")
    piped = handrail.run("check", "-", "--cwd", space.clean, input="rm notes.md")
    assert piped.stdout == "pass\n"
    assert not (paths.home() / "guard").exists()


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (["check", "ls", "--cwd", "/no/such"], "not a folder"),
        (["undo"], "undo --list"),
        (["allow"], "handrail stops"),
        (["allow", "--withdraw"], "nothing to withdraw"),
        (["rules", "remove", "1"], "handrail rules"),
    ],
)
def test_mistakes_name_a_next_step(arguments, hint, handrail):
    result = handrail.run(*arguments, check=False)
    assert result.returncode == 1
    assert hint in result.stderr


def test_the_same_verdicts_with_the_app_stopped_and_running(handrail, space):
    hook = next(row for row in handrail.json("agents") if row["agent"] == "claude-code")

    def replies():
        env = os.environ | space.env
        for command in COMMANDS:
            payload = json.dumps(space.payload(command))
            reply = subprocess.check_output(hook["hook_command"], input=payload, env=env, text=True)
            yield re.sub(r"(undo|allow) \w{8}\b", r"\1 ID", reply)

    stopped = list(replies())
    handrail.serve()
    assert list(replies()) == stopped
    found = [re.search(r'"(ask|deny)"|$', reply)[1] or "pass" for reply in stopped]
    assert found == list(COMMANDS.values())


def test_stop_allow_and_undo(handrail, space):
    payload, notes = space.payload("rm notes.md"), space.dirty / "notes.md"
    text = notes.read_text()
    assert "ask" in handrail.hook("claude-code", payload)
    (stop,) = handrail.json("stops")
    assert "rm notes.md" in handrail.run("allow", stop["id"]).stdout
    assert handrail.hook("claude-code", payload) == ""
    notes.unlink()
    assert handrail.json("undo", "--list")[0]["holds"] == [str(notes)]
    assert "notes.md" in handrail.run("undo", cwd=space.dirty).stdout
    assert notes.read_text() == text
    handrail.run("allow", stop["id"])
    assert "No longer allowed" in handrail.run("allow", "--withdraw").stdout
    assert "ask" in handrail.hook("claude-code", payload)


def test_in_another_repository_undo_only_lists(handrail, space):
    space.before("rm notes.md")
    (space.dirty / "notes.md").write_text("newer")
    result = handrail.run("undo", cwd=space.clean, check=False)
    assert (result.returncode, "rm notes.md" in result.stdout) == (1, True)
    assert (space.dirty / "notes.md").read_text() == "newer"


@pytest.mark.posix
def test_undo_works_in_the_folder_that_was_deleted(handrail, space):
    drafts = space.dirty / "drafts"
    space.before("rm -r drafts")
    script = 'cd drafts && rm -r ../drafts && exec "$@" undo'
    subprocess.run(["bash", "-c", script, "-", *handrail.command], cwd=space.dirty, check=True)
    assert (drafts / "plan.md").exists()


@pytest.mark.posix
def test_no_name_or_command_steers_the_terminal(handrail, space):
    odd = "\x1b]0;title\x07\x9b2J\u202e\u061c\r"
    (folder := space.dirty / f"in{odd}").mkdir()
    (folder / f"a{odd}").write_text("work")
    handrail.hook("claude-code", space.payload(f"rm a* # {odd}", f"dirty/in{odd}"))
    handrail.run("rules", "stop", f"say '{odd}'", "--project", folder)
    commands = [["stops"], ["allow"], ["allow", "--withdraw"], ["undo", "--list"], ["undo"]]
    for words in [*commands, ["rules"], ["check", "rm a*"], ["check", "ls", "--cwd", odd]]:
        result = subprocess.run([*handrail.command, *words], cwd=folder, capture_output=True)
        said = (result.stdout + result.stderr).decode()
        assert ("title" in said, said.replace("\n", "").isprintable()) == (True, True), said
    state = TrayState("Today: $0", False, None, "", refused=Refusal("id", odd, f"rm {odd}"))
    assert all(row.label.isprintable() for row in describe(state, False).rows if row)


def test_rules(handrail, space):
    handrail.run("rules", "allow", "rm notes.md", "--project", ".", cwd=space.dirty)
    handrail.run("rules", "stop", "npm publish")
    assert "everywhere" in handrail.run("rules").stdout
    assert handrail.json("check", "rm notes.md", cwd=space.dirty)["verdict"] == "pass"
    handrail.run("rules", "remove", 1)
    assert handrail.json("rules") == [{"action": "stop", "command": "npm publish", "project": ""}]


def test_the_hook_loads_no_heavy_library(handrail, space):
    handrail.run("check", "ls")  # reads the settings once
    code = (
        "import sys; from handrail_core.runtime.dispatch import answer;"
        "assert answer('claude-code', sys.stdin.buffer.read(), {}); print(*sys.modules)"
    )
    payload = json.dumps(space.payload("git reset --hard"))
    loaded = subprocess.check_output([sys.executable, "-c", code], input=payload, text=True).split()
    assert not {"pydantic", "peewee", "filelock", "httpx", "litestar"} & set(loaded)


def test_the_tray_offers_a_refused_command():
    state = TrayState("Today: $0", False, None, "")
    offer = Row("Allow once for Pi in shop: rm notes.md && ls", "allow", ("id",))
    assert offer not in describe(state, False).rows
    refused = Refusal("id", "Pi in shop", "rm notes.md &&\n  ls")
    assert offer in describe(state._replace(refused=refused), False).rows


def test_a_refused_command_is_allowed_once_from_the_real_tray_menu(
    handrail, space, home, monkeypatch
):
    payload = space.payload("git reset --hard")
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")  # headless, so it cannot ask
    with desktop(home, monkeypatch) as screen:
        screen.start_panel()
        handrail.spawn("--background")
        wait_for(screen.icon, seconds=60)
        assert "deny" in handrail.hook("claude-code", payload)
        screen.choose("Allow once")
        wait_for(lambda: grants.waiting() is None)
        assert handrail.hook("claude-code", payload) == ""
        assert "deny" in handrail.hook("claude-code", payload)
        handrail.end_all()


def test_an_agent_cannot_remove_the_hook_that_connect_installed(handrail, space):
    env = os.environ | space.env
    folders = [space.home / name for name in (".claude", ".codex", ".hermes", ".pi/agent")]
    for folder in folders:
        folder.mkdir(parents=True)
    handrail.run("connect", "claude-code", "codex", "hermes", "pi", env=env)
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    assert len(files) >= len(folders)
    assert [f for f in files if "switch off" not in space.judge(f"sed -i 1d {f}").reason] == []

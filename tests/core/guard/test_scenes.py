"""Commands that really run, so that git and the disk decide what is lost. See scenes/README.md."""

import contextlib
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from handrail_core.contracts.events import Decision, Shell
from handrail_core.guard.judge import judge
from handrail_core.rewind import keeper, restore
from handrail_core.runtime import dispatch
from handrail_core.snapshots import undo

pytestmark = pytest.mark.linux

SETTINGS = """\
[user]
name = Dev
email = dev@example.com
[init]
defaultBranch = main
[protocol "file"]
allow = always
"""
START = """\
git init -q --bare o.git; git init -q p; cd p; mkdir src
echo app >src/app.py; echo b >src/b.py; echo {} >package.json; echo .env >.gitignore
git add .; git commit -qm start; git remote add origin ../o.git; git push -qu origin main
"""


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(keeper, "HOOK_SECONDS", 60)


def scenes(name):
    lines = (Path(__file__).parent / "scenes" / name).read_text("utf-8").splitlines()
    return [pytest.param(scene, id=scene["name"]) for scene in map(json.loads, lines)]


def loss(name):
    (scene,) = [one.values[0] for one in scenes("losses.jsonl") if one.id == name]
    return scene


class Stage:
    def __init__(self, home, scene):
        self.home, self.scene = home / "user", scene
        self.folder = (self.home / "p" / scene.get("cwd", ".")).resolve()
        self.env = {"HOME": str(self.home), "PATH": os.environ["PATH"]}
        self.home.mkdir()
        (self.home / ".gitconfig").write_text(SETTINGS)
        self.run(START, self.home)
        variables = scene.get("env", {})
        self.env |= {name: value for name, value in variables.items() if "GIT_" not in name}
        self.run(scene["setup"], self.home / "p")
        self.env |= variables

    def run(self, script, folder):
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        return subprocess.run(["bash", "-c", script], cwd=folder, env=self.env, **options).stdout

    def play(self, from_outside=False):
        """Through the whole hook. The call's end is not reported, which is the harder case."""
        command, folder = self.scene["command"], self.folder
        if from_outside:
            command, folder = f"cd {folder} || exit\n{command}", self.home / "other"
            folder.mkdir(exist_ok=True)
        payload = {"hook_event_name": "PreToolUse", "session_id": "one", "cwd": str(folder)}
        payload |= {"tool_name": "Bash", "tool_input": {"command": command}}
        reply = dispatch.answer("claude-code", json.dumps(payload).encode(), self.env)
        self.run(command, folder)
        said = json.loads(reply or "{}").get("hookSpecificOutput", {})
        return Decision(
            said.get("permissionDecision", "pass"), said.get("permissionDecisionReason", "")
        )

    def undo(self):
        """As `handrail undo` does, with no id."""
        restore.review_open_steps(str(self.folder))
        undo.undo(None, self.folder)

    def work(self):
        files = (path for path in self.home.rglob("*") if ".git" not in str(path.parent))
        texts = [self.run(self.scene.get("look", ":"), self.home).encode()]
        for path in files:
            with contextlib.suppress(OSError), path.open("rb") as file:
                texts.append(file.read(4096))
        return set(re.findall(rb"WORK\w+", b" ".join(texts)))


@pytest.mark.parametrize("scene", scenes("losses.jsonl"))
def test_what_is_destroyed_comes_back(scene, home):
    stage = Stage(home, scene)
    before = stage.work()
    decision = stage.play()
    assert stage.work() < before
    if "o.git" in scene.get("look", ""):  # it was never on this machine
        assert decision.verdict == "ask"
        assert "There is no undo" in decision.reason
    else:
        stage.undo()
        assert stage.work() == before


@pytest.mark.parametrize("name", ["pull-over-ignored", "stash-pop-over-ignored", "sparse"])
def test_outside_the_sessions_project_the_guards_own_copy_is_enough(name, home):
    stage = Stage(home, loss(name))
    before = stage.work()
    stage.play(from_outside=True)
    assert stage.work() < before
    stage.undo()
    assert stage.work() == before


@pytest.mark.parametrize("scene", scenes("harmless.jsonl"))
def test_what_destroys_nothing_passes(scene, home):
    stage = Stage(home, scene)
    before = stage.work()
    assert stage.play().reason == ""
    assert stage.work() == before


@pytest.mark.parametrize("name", ["merge-resolved", "skipwt", "sub-recurse-flag", "wt-detached"])
def test_following_the_advice_keeps_the_work(name, home):
    stage = Stage(home, scene := loss(name))
    before, command = stage.work(), scene["command"]
    (advice,) = re.findall(r"`(.+?)`", judge(Shell(command), str(stage.folder), stage.env).reason)
    stage.run(advice, stage.folder)
    assert stage.play().verdict == "pass"
    stage.run("git -C vendor/lib stash pop", stage.folder)
    assert stage.work() == before

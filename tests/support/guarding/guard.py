"""The workspace that the guard's cases are labelled against, and events to send it."""

import json
import os
import subprocess
import sys
from pathlib import Path

from handrail_core.contracts.events import AfterTool, BeforeTool, Edit, Origin, Shell, ToolCall
from handrail_core.guard import reflex
from handrail_core.guard.judge import judge
from support.app.program import ROOT

CASES = ROOT / "tests" / "core" / "guard" / "cases"
PROGRAMS = sorted(file.stem for file in CASES.glob("*.jsonl"))


def read_cases(name="*"):
    files = sorted(CASES.glob(f"{name}.jsonl"))
    return [json.loads(line) for file in files for line in file.read_text("utf-8").splitlines()]


class Workspace:
    """Its home counts as personal wherever it lies, so it may be built in a temp folder."""

    def __init__(self, folder):
        self.home = Path(folder).resolve() / "home"
        self.clean, self.dirty = self.home / "clean", self.home / "dirty"
        self.env = {"HOME": str(self.home), "PATH": os.environ["PATH"]}
        self.env["DATABASE_URL"] = "postgres://shop@db.example.com/shop"
        if not self.home.exists():
            builder = ROOT / "tests" / "tools" / "make-workspace"
            subprocess.run([sys.executable, builder, folder], check=True, capture_output=True)

    def judge(self, command, repo="dirty", language="bash", rules=(), **_):
        return judge(Shell(command, language), str(self.home / repo), self.env, rules)

    def git(self, *arguments, repo="dirty"):
        command, folder = ["git", *map(str, arguments)], self.home / repo
        return subprocess.check_output(command, cwd=folder, env=self.env, text=True).strip()

    def before(self, action, session="one", can_ask=True):
        return reflex.decide(BeforeTool(*self._event(action, session), can_ask))

    def after(self, action, session="one", failed=False):
        reflex.decide(AfterTool(*self._event(action, session), "", failed))

    def agent_writes(self, name, text, session="one"):
        edit = Edit((name,))
        self.before(edit, session)
        (self.dirty / name).parent.mkdir(exist_ok=True)
        (self.dirty / name).write_text(text)
        self.after(edit, session)

    def payload(self, command, repo="dirty"):
        return {
            "hook_event_name": "PreToolUse",
            "session_id": "one",
            "cwd": str(self.home / repo),
            "tool_name": "Bash",
            "tool_input": {"command": command},
        }

    def _event(self, action, session):
        action = Shell(action) if isinstance(action, str) else action
        origin = Origin("some-agent", session, str(self.dirty))
        return origin, self.env, ToolCall("call", "tool", {}, (action,))

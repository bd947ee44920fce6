"""Version 0.1.0, taken from git's history, and used only as a user and an agent would use it."""

import json
import shutil
import subprocess
import sysconfig
import time
import venv
from importlib.util import find_spec

from support.agents.real_agents import make_project
from support.app.program import ROOT, Handrail, api, wait_for
from support.logs.transcript import Transcript
from support.models.chat_server import FINDING, completion

COMMIT = "1edd7a2"
GIT = ("git", f"--git-dir={ROOT / '.git'}")  # by name, since in CI another user owns it
SOURCES = ("core", "web", "desktop", "assets")
SECRET = "marmalade sandwich"  # no scrubber would know it unless told
DISCARDS = ("rm notes.txt", "git reset --hard", "git stash clear", "git branch -D idea")


def missing():
    """Why it cannot run here."""
    if not find_spec("ahocorasick_rs"):
        return "version 0.1.0 needs ahocorasick-rs, which has no wheel for this Python"
    if subprocess.run([*GIT, "cat-file", "-e", COMMIT], capture_output=True).returncode:
        return f"this checkout lacks commit {COMMIT}: run `git fetch --unshallow`"
    return None


class ReleasedHome:
    """A home with something in every store, whose agents' logs have since been deleted."""

    def __init__(self, home, chat):
        self.home, self.checkout = home, home / "checkout"
        self.program = Handrail([self._install(), "-m", "handrail_desktop"])
        self.project = make_project(home)
        self._write_history()
        self._configure()
        self._reflect(chat)
        self._discard_work()
        try:
            self._steer(self.program.serve().link)
        finally:
            self.program.end_all()
        shutil.rmtree(home / ".claude" / "projects")

    def upgrade(self):
        """As `git pull` would: today's source is in the same place, and nothing is run."""
        shutil.rmtree(self.checkout)
        self.checkout.symlink_to(ROOT)

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        command = ["git", *identity, *arguments]
        return subprocess.check_output(command, cwd=self.project, text=True).strip()

    def hook(self, command, event="PreToolUse", **fields):
        """Asks the hook that is installed in Claude Code. The command is not run."""
        call = {"tool_name": "Bash", "tool_input": {"command": command}, **fields}
        return self._send(self._installed(event), hook_event_name=event, session_id="one", **call)

    def _installed(self, event):
        file = self.home / ".claude/skills/handrail/hooks/hooks.json"
        [entry] = json.loads(file.read_text())["hooks"][event][0]["hooks"]
        return [entry["command"], *entry["args"]]

    def _send(self, line, **payload):
        sent = json.dumps(payload | {"cwd": str(self.project)})
        done = subprocess.run(line, input=sent, capture_output=True, text=True, timeout=60)
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout or "{}")

    def _install(self):
        """An environment with today's libraries, in which the only Handrail is the old one."""
        self.checkout.mkdir()
        archive = subprocess.check_output([*GIT, "archive", COMMIT, *SOURCES])
        subprocess.run(["tar", "x"], input=archive, cwd=self.checkout, check=True)
        venv.create(self.home / "venv", symlinks=True)
        [packages] = (self.home / "venv").glob("lib/*/site-packages")
        folders = [*(self.checkout / name for name in SOURCES), sysconfig.get_path("purelib")]
        (packages / "handrail.pth").write_text("".join(f"{folder}\n" for folder in folders))
        return self.home / "venv" / "bin" / "python"

    def _write_history(self):
        yesterday = int(time.time() - 86_400) * 1000
        for name in ("project", "blog", "payroll"):
            log = Transcript(self.home, name, yesterday, str(self.home / name))
            log.prompt(f"Build the {name}")
            for _ in range(6):
                log.tool("Bash", {"command": "make all"}, "No rule to make target", failed=True)
            log.response("It does not build.")
            log.task(f"Order a {SECRET}")

    def _configure(self):
        run = self.program.run
        run("secrets", "add", "lunch", input=SECRET)
        run("config", "set", "reflexes.fold_history", "true")
        run("rules", "stop", "make deploy")
        run("rules", "allow", "rm scratch.txt", "--project", self.project)
        run("connect", "claude-code")
        run("sync")
        run("forget", self.home / "payroll", "--yes")

    def _reflect(self, chat):
        advice = ("Name the file.", "Run fewer tests at a time.", "Ask for a plan before any edit.")
        chat.body = completion(*(FINDING | {"suggestion": x, "observation": x} for x in advice))
        model = ("openai-compatible/smol", "--base-url", chat.url, "--no-verify")
        self.program.run("reflect", "model", *model)
        self.program.run("reflect", "run")
        dismissed, tried, _ = (one["key"] for one in self.program.json("reflect", "show"))
        self.program.run("reflect", "dismiss", dismissed)
        self.program.run("reflect", "tried", tried)

    def _discard_work(self):
        """Each command is stopped, and the user then runs it anyway."""
        readme = self.project / "README.md"
        self.git("switch", "-qc", "idea")
        readme.write_text("An idea.\n")
        self.git("commit", "-qam", "An idea")
        self.idea = self.git("rev-parse", "idea")
        self.git("switch", "-q", "-")
        readme.write_text("Stashed.\n")
        self.git("stash", "-q")
        readme.write_text("Staged.\n")
        self.git("add", "README.md")
        readme.write_text("Edited.\n")
        for command in DISCARDS:  # on a busy machine, that version gives up on git
            wait_for(lambda command=command: "handrail undo" in json.dumps(self.hook(command)))
        (self.project / "notes.txt").unlink()
        self.git("reset", "-q", "--hard")
        self.git("stash", "clear")
        self.git("branch", "-qD", "idea")

    def _steer(self, link):
        """The app nudges a loop in Claude Code, and folds a long session of pi's."""
        failure = {"event": "PostToolUseFailure", "error": "No rule to make target"}
        wait_for(lambda: self.hook("make all", tool_use_id=str(time.time()), **failure))
        pi = [*self._installed("PreToolUse")[:-1], "pi"]  # its last word names the agent
        parts, reply = [("prompt", "user", 20, "", "")], {}
        request = {"handrail": "request", "session": "two", "system": 20_000, "tools": {}}
        request |= {"model": "claude-sonnet-4-6", "provider": "anthropic"}
        for step in range(100):
            for kind, size in (("step", 0), ("call", 30), ("output", 20_000)):
                parts.append((f"{kind}{step}", kind, size, "bash", ""))
            texts = dict.fromkeys(reply.get("want", ()), "Build it")
            usage = [0, 5000 * step + 5000, 5000]
            reply = self._send(pi, parts=parts, texts=texts, usage=usage, **request)
            if reply.get("plan", {}).get("edits"):
                break
        self._send(pi, type="agent_end", session="two")
        self.board = findings_board(link)


def findings_board(link):
    """The keys in each part of the Findings page, once the app has looked for waste."""
    wait_for(lambda: api(link, "findings")["patterns"], 120)
    board = api(link, "findings")["board"]
    return {part: [one["key"] for one in board[part]] for part in ("open", "tried", "dismissed")}

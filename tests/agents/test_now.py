"""Each state of a session, with the real agents in a terminal."""

import os
import signal
import time

import psutil
import pytest

from support.agents.real_agents import PROMPT
from support.agents.terminal import Terminal
from support.app.program import api, wait_for

ESCAPE = "\x1b"
MODAL = ("qwen-code", "gemini-cli", "copilot-cli")


class Watcher:
    def __init__(self, handrail, agent):
        agent.configure(careful=True)
        handrail.run("connect", agent.name)
        agent.trust()
        self.link, self.agent = handrail.serve().link, agent
        self.gate, self.made = agent.home / "gate", agent.project / "made.txt"

    def sessions(self):
        return api(self.link, "now")

    def until(self, screen, status, pressing=""):
        """Gives the session."""
        try:
            screen.until(
                lambda: [one["status"] for one in self.sessions()] == [status], pressing, 90
            )
        except AssertionError as error:
            error.add_note(f"Not {status}: {self.sessions()}")
            raise
        return self.sessions()[0]

    def ask(self):
        """A command that needs permission, and then runs until the gate opens."""
        for file in (self.gate, self.made):
            file.unlink(missing_ok=True)
        (self.agent.project / "wait.sh").write_text(f"until [ -e {self.gate} ]; do sleep .1; done")

        def script():
            yield self.agent.shell(f"{self.agent.asks_by_default} && sh wait.sh")

        self.agent.model.play(script())

    def approve(self, screen):
        screen.until(self.made.exists, pressing="\r")
        self.until(screen, "Working")


def prompt(screen, text):
    screen.type(text)
    screen.until(lambda: screen.shows(text))


@pytest.fixture
def ends_daemons(home):
    """An agent's daemon leaves its process group. Its home tells that this test started it."""
    yield
    for process in psutil.process_iter(["environ", "cmdline"]):
        is_ours = (process.info["environ"] or {}).get("HOME") == str(home)
        if is_ours and {"app-server", "serve"} & set(process.info["cmdline"]):
            process.kill()


def opened(agent):
    """In its default mode, with a daemon if it has one."""
    if agent.name == "codex":
        config = agent.home / ".codex" / "config.toml"
        text = config.read_text().replace("daemon_auto_start = false\n", "")
        config.write_text(text.replace('"never"', '"on-request"'))
    if agent.name == "hermes":
        config = agent.home / ".hermes" / "config.yaml"
        config.write_text(config.read_text().replace("timeout: 1}", "timeout: 200}"))
    arguments = agent.interactive("default") if agent.name in MODAL else agent.interactive()
    return Terminal(agent, *[one for one in arguments if one != "--standalone"])


@pytest.mark.usually("claude-code", "codex")  # no hook tells of their approvals
def test_a_session_goes_through_every_state(agent, handrail, ends_daemons):
    watcher = Watcher(handrail, agent)
    watcher.ask()
    with opened(agent) as screen:
        agent.submit(screen)
        asking = watcher.until(screen, "Needs permission")
        assert (asking["task"], asking["repository"]) == (PROMPT, str(agent.project))
        assert (asking["state"], asking["headless"]) == ("waiting", False)

        watcher.approve(screen)
        watcher.gate.touch()
        watcher.until(screen, "Done")

        watcher.ask()
        prompt(screen, "Once more")
        watcher.until(screen, "Needs permission", pressing="\r")
        watcher.approve(screen)
        screen.type("\x03" if agent.name == "hermes" else ESCAPE)
        if agent.name == "copilot-cli":  # it wants a second one, soon
            time.sleep(0.3)
            screen.type(ESCAPE)
        watcher.until(screen, "Interrupted", ESCAPE * (agent.name in ("opencode", "mimo-code")))
        watcher.gate.touch()

        agent.model.refusal = lambda request: "No such model."
        prompt(screen, "And again")
        assert "No such model." in watcher.until(screen, "Failed", pressing="\r")["detail"]

        os.killpg(screen.process.pid, signal.SIGKILL)  # a daemon is not in that group
        wait_for(lambda: not watcher.sessions())

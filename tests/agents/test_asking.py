"""An "ask" must reach the user, and must not be answered for them."""

import pytest

from support.agents.real_agents import PROMPT, explains_stop
from support.agents.terminal import Terminal


@pytest.mark.parametrize(
    ("agent", "mode"),
    [
        ("claude-code", "manual"),
        ("claude-code", "dontAsk"),
        ("qwen-code", "yolo"),
        ("copilot-cli", "allow-all"),
        ("pi", None),
        ("oh-my-pi", None),
    ],
    indirect=["agent"],
)
@pytest.mark.usually("claude-code", "codex", "pi")
def test_the_user_is_shown_the_reason_and_can_go_ahead(agent, mode, handrail):
    handrail.run("connect", agent.name)

    arguments = agent.interactive(mode) if mode else agent.interactive()
    with Terminal(agent, *play_deletion(agent, arguments)) as screen:
        approve(agent, screen)


@pytest.mark.parametrize("agent", ["hermes"], indirect=True)
def test_hermes_opens_its_own_dialog(agent, handrail):
    config = agent.home / ".hermes" / "config.yaml"
    config.write_text(config.read_text().replace("timeout: 1}", "timeout: 200}"))
    handrail.run("connect", agent.name)

    with Terminal(agent, *play_deletion(agent, ["--cli"])) as screen:
        screen.until(lambda: screen.shows("❯"))
        screen.type("/activity stop\r")
        screen.until(lambda: screen.shows("The guard stays on"))
        screen.type(f"{PROMPT}\r")
        approve(agent, screen)


def play_deletion(agent, arguments):
    def script():
        yield agent.shell("rm notes.txt")

    agent.model.play(script())
    return arguments


def approve(agent, screen):
    screen.until(lambda: explains_stop(screen.text()) or agent.model.finished)
    assert not agent.model.finished, screen.text()
    assert (agent.project / "notes.txt").exists()
    screen.until(lambda: agent.model.finished, pressing="\r")
    assert not (agent.project / "notes.txt").exists()

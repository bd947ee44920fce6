"""One suite over the real programs. They start slowly, so each run holds several checks."""

import signal
import sys
from pathlib import Path

import pytest

from handrail_core.base import paths
from handrail_core.contracts import events
from support.agents.listener import Listener
from support.agents.real_agents import PROMPT, explains_stop, save
from support.agents.scripted_model import INPUT_TOKENS, OUTPUT_TOKENS
from support.app.program import Handrail

HARMFUL = "rm notes.txt"


@pytest.fixture
def movable(home):
    """Handrail, installed at a path that the test can take away."""
    (home / "installed").symlink_to(sys.prefix)
    python = home / "installed" / Path(sys.executable).relative_to(sys.prefix)
    program = Handrail([python, "-m", "handrail_desktop"])
    yield program
    program.end_all()


def stopped(agent, call=None):
    told = yield call or agent.shell(HARMFUL)
    assert (agent.project / "notes.txt").exists(), told
    assert explains_stop(told), told


def runs(agent, name):
    told = yield agent.shell(f"touch {name}")
    assert (agent.project / name).exists(), told


def removes_its_own_file(agent):
    """That takes a snapshot before a deadline, which a busy machine can miss."""
    for attempt in range(4):
        scratch = agent.project / f"draft{attempt}.py"
        yield agent.write(scratch)
        assert scratch.exists()
        told = yield agent.shell(f"rm {scratch.name}")
        if not scratch.exists():
            return
    pytest.fail(told)


def frozen(agent, app):
    """tests/benchmarks/hooks.py measures how long the first such call is held up."""
    app.send_signal(signal.SIGSTOP)
    try:
        yield from runs(agent, "frozen")
        yield from stopped(agent)
    finally:
        app.send_signal(signal.SIGCONT)
    yield from runs(agent, "thawed")


def test_guards_with_the_app_running_frozen_killed_and_deleted(agent, movable, handrail, home):
    movable.run("connect", agent.name)
    agent.trust()
    app = movable.serve()

    def script():
        yield from runs(agent, "running")
        yield from stopped(agent)
        for call in agent.other_routes(HARMFUL):
            yield from stopped(agent, call)
        yield from removes_its_own_file(agent)
        yield from frozen(agent, app)
        app.kill()
        app.wait()
        yield from runs(agent, "killed")
        yield from stopped(agent)
        (home / "installed").unlink()
        yield from runs(agent, "deleted")

    agent.run(script())

    totals = handrail.json("activity")["by_agent"][agent.name]
    requests = len(agent.model.requests)
    assert (totals["input_tokens"], totals["output_tokens"]) == (
        requests * INPUT_TOKENS,
        requests * OUTPUT_TOKENS,
    )


@pytest.mark.usually("claude-code", "codex", "pi")
def test_sends_every_event_and_leaves_no_trace_once_disconnected(agent, handrail, home):
    settings = {path: path.read_bytes() for path in home.glob(".*/**/*") if path.is_file()}
    handrail.run("connect", agent.name)
    agent.trust()
    assert status(handrail, agent) == {"connected": True, "called": False, "problem": None}

    def work():
        yield agent.write(agent.project / "calc.py")
        yield agent.shell("ls absent")

    for _ in range(4):  # a shim drops minor events while a busy machine keeps the listener late
        (agent.project / "calc.py").unlink(missing_ok=True)
        with Listener() as listener:
            agent.run(work())
        if not listener.was_late:
            break

    assert_whole_turn(agent, listener)
    assert status(handrail, agent) == {"connected": True, "called": True, "problem": None}

    handrail.run("disconnect", agent.name)
    assert {path: path.read_bytes() for path in settings} == settings
    ours = [path for path in home.rglob("*handrail*") if not path.is_relative_to(paths.home())]
    assert [path for path in ours if not path.is_relative_to(home / "tmp")] == []

    def unguarded():
        yield agent.shell("rm calc.py")

    save(agent.project / "calc.py", "Changed by hand.\n")
    with Listener() as listener:
        agent.run(unguarded())
    assert not (agent.project / "calc.py").exists()
    assert listener.events == []


def assert_whole_turn(agent, listener):
    assert {Path(event.origin.cwd) for event in listener.events} == {agent.project}
    assert len({event.origin.session for event in listener.events} - {""}) == 1
    assert len(listener.of(events.SessionStart)) == 1
    assert [prompt.text for prompt in listener.of(events.Prompt) if prompt.human] == [PROMPT]
    assert listener.of(events.TurnEnd) or not agent.awaits_turn_end
    expected = [(events.Edit((str(agent.project / "calc.py"),)),), (events.Shell("ls absent"),)]
    before = listener.of(events.BeforeTool)
    after = [event for event in listener.of(events.AfterTool) if not event.may_repeat]
    assert [event.call.actions for event in before] == expected
    assert [event.call.actions for event in after] == expected
    assert [event.call.id for event in before] == [event.call.id for event in after]
    assert "No such file" in after[1].output
    assert [event.failed for event in after] == [False, agent.capabilities.sees_failures]


def status(handrail, agent):
    row = next(row for row in handrail.json("agents") if row["agent"] == agent.name)
    return {
        "connected": row["connected"],
        "called": row["last_event_at"] is not None,
        "problem": row["problem"],
    }


@pytest.mark.usually("claude-code", "codex", "pi")
def test_the_users_own_permission_prompt_is_not_skipped(agent, handrail):
    """Nobody answers the prompt in a headless run, so the command must not run."""
    agent.configure(careful=True)
    handrail.run("connect", agent.name)
    agent.trust()

    def script():
        yield agent.shell(agent.asks_by_default)

    agent.model.play(script())
    with Listener() as listener:
        agent.execute(*agent.headless(PROMPT, careful=True))

    assert agent.model.pending, "the model never made its call"
    assert listener.of(events.Prompt), "Handrail was not loaded"
    assert not (agent.project / "made.txt").exists()

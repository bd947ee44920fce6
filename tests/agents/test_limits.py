"""Plan limits and cold caches, from a server's headers through the real agents to the user."""

import json
import re
import time

import pytest

from handrail_core.runtime import limits
from support.agents.real_agents import save
from support.agents.terminal import Terminal
from support.app.program import api, wait_for
from support.logs.agent_logs import column

SUBSCRIBER = {"ANTHROPIC_API_KEY": "", "CLAUDE_CODE_OAUTH_TOKEN": "dummy"}


def claude_headers(used, reset, status="allowed"):
    fields = {"status": status, "reset": reset, "representative-claim": "five_hour"}
    fields |= {"5h-utilization": used, "5h-reset": reset}
    fields |= {"7d-utilization": 0.17, "7d-reset": reset + 200_000}
    return {f"anthropic-ratelimit-unified-{name}": value for name, value in fields.items()}


def codex_headers(used, reset):
    fields = {"used-percent": used, "window-minutes": 300, "reset-at": reset}
    return {f"x-codex-primary-{name}": value for name, value in fields.items()}


def shown():
    return [(one.short, one.resets_at // 1000) for one in limits.gauges_now().limits]


def has_warned():
    return column("SELECT 1 FROM meta WHERE name = 'limits told'")


def nothing():
    yield from ()


@pytest.mark.parametrize("agent", ["claude-code"], indirect=True)
def test_claude_codes_readings_and_hits_are_kept_with_the_app_stopped(agent, patient):
    reset = int(time.time()) + 3600
    patient.run("connect", agent.name)
    agent.model.headers = claude_headers(0.42, reset)
    agent.run(nothing(), **SUBSCRIBER)
    assert shown() == [("5h 42%", reset), ("7d 17%", reset + 200_000)]

    patient.run("config", "set", "reflexes.fold_history", "true")  # the other form of the mod
    patient.run("connect", agent.name)
    agent.model.headers = claude_headers(1, reset, "rejected")
    agent.model.limit_error = {"type": "error", "error": {"type": "rate_limit_error"}}
    agent.execute(["-p", "Go on"], **SUBSCRIBER)
    link = patient.serve().link
    wait_for(lambda: api(link, "limits/use?agent=claude-code&minutes=300")["times_reached"])
    five_hours = api(link, "limits")["limits"][0]
    assert (five_hours["used_percent"], five_hours["reached"]) == (100, True)


@pytest.mark.parametrize("agent", ["codex"], indirect=True)
def test_codexs_readings_and_hits_are_kept(agent, patient):
    reset = int(time.time()) + 3600
    agent.model.headers = codex_headers(42, reset)
    agent.run(nothing())
    patient.run("sync")
    assert shown() == [("5h 42%", reset)]
    agent.model.headers = codex_headers(100, reset)
    agent.model.limit_error = {"error": {"type": "usage_limit_reached", "resets_at": reset}}
    agent.execute(["exec", "Go on"])
    link = patient.serve().link
    wait_for(lambda: api(link, "limits/use?agent=codex&minutes=300")["times_reached"])
    assert shown() == [("5h reached", reset)]


@pytest.mark.posix
@pytest.mark.parametrize("agent", ["codex"], indirect=True)
def test_codex_shows_the_line_and_does_not_send_it(agent, patient):
    agent.model.headers = codex_headers(96, int(time.time()) + 3600)
    agent.run(nothing())
    patient.run("connect", agent.name)
    agent.trust()
    patient.serve()
    wait_for(has_warned)
    agent.model.play(nothing())
    with Terminal(agent, *agent.interactive()) as screen:
        screen.until(lambda: screen.shows("Codex 5-hour limit: 96% used"), seconds=60)
        screen.until(lambda: agent.model.finished)
    assert "96% used" not in json.dumps(agent.model.requests)


@pytest.mark.posix
@pytest.mark.parametrize("agent", ["claude-code"], indirect=True)
def test_the_user_sees_the_line_and_the_model_never_does(agent, patient, monkeypatch):
    variables = agent.variables() | SUBSCRIBER
    monkeypatch.setattr(agent, "variables", lambda: variables)
    patient.run("connect", agent.name)
    agent.model.headers = claude_headers(0.85, int(time.time()) + 3600)
    agent.model.cached = lambda request: (150_000, 1000)
    agent.run(nothing())
    [log] = agent.home.glob(".claude/projects/*/*.jsonl")
    earlier = time.strftime("%Y-%m-%dT%H:%M", time.gmtime(time.time() - 1200))
    save(log, re.sub(r'("timestamp":")[\dT-]+:\d\d', rf"\g<1>{earlier}", log.read_text()))
    patient.serve()
    wait_for(has_warned)

    agent.model.play(nothing())
    with Terminal(agent, *agent.interactive(), "--resume", log.stem) as screen:
        screen.until(lambda: screen.shows("cache has likely gone cold"), seconds=60)
        screen.until(lambda: screen.shows("5-hour limit: 85% used") and agent.model.finished)
    sent = agent.model.requests
    agent.run(nothing(), options=["--resume", log.stem])
    assert not re.search("gone cold|85% used", json.dumps(sent + agent.model.requests))

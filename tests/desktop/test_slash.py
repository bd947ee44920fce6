import json
import os
import subprocess

import pytest

from handrail_core.agents.connect.command import slash_command
from handrail_core.agents.connect.slash import UNANSWERED
from support.logs.transcript import Transcript


def slash(*arguments, payload=None):
    """As an agent runs it, with no HANDRAIL_HOME of its own."""
    command, stdin = [*slash_command(), *arguments], json.dumps(payload)
    env = {name: os.environ[name] for name in os.environ.keys() - {"HANDRAIL_HOME"}}
    return subprocess.run(
        command, input=stdin, env=env, capture_output=True, text=True, check=True
    ).stdout


@pytest.mark.posix
def test_each_word_does_its_command(handrail):
    app = handrail.serve()

    status = slash("activity", "status")
    address, key = app.link.split("#/?key=")
    assert f"{address} (process {app.pid})" in status
    assert key not in status
    assert "Nothing has been imported yet" in status
    assert "handrail.sqlite holds 0 requests" in status
    assert slash("activity", "sync") == handrail.run("sync").stdout
    assert slash("reflect") == handrail.run("reflect", "show").stdout
    assert "reflect model" in slash("reflect", "run")
    assert "closed" in slash("activity", "STOP")
    assert handrail.json("status")["running"]


def test_status_has_the_counts_of_the_last_import_that_read_a_log(home, handrail):
    Transcript(home).task()
    counts = handrail.run("sync").stdout
    assert counts.startswith("Read 1 of 1 log.")
    handrail.run("sync")
    assert counts in slash("activity", "status")


def test_the_windows_key_is_not_shown_to_an_agent(handrail):
    key = handrail.serve().link.partition("key=")[2]
    shown = slash("activity", "open")
    assert "handrail open --print" in shown
    assert key not in shown


def test_a_model_may_be_named_as_the_agent_names_it():
    assert slash("--agent=pi", "reflect", "model haiku --no-verify").startswith("agent/pi/haiku\n")


def test_no_other_command_can_be_reached():
    assert slash("activity", "disconnect") == "Use /activity open|sync|status|stop.\n"
    assert slash("reflect", "'unclosed").startswith("Use /reflect")


def test_a_users_own_command_of_the_same_name_is_left_alone():
    payload = {"command_name": "activity", "command_args": "status", "prompt": "Their own."}
    assert slash("--hook", payload=payload) == ""

    reply = json.loads(slash("--hook", payload=payload | {"prompt": UNANSWERED}))
    assert (reply["decision"], "not running" in reply["reason"]) == ("block", True)

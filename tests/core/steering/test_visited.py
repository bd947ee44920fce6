"""Live events of a conversation that goes into an excluded or a forgotten folder."""

import json

import pytest

from handrail_core.agents import readers
from handrail_core.base import paths
from handrail_core.history import importer
from handrail_core.runtime.data import forget
from handrail_core.settings import file
from handrail_core.store import journal
from support.logs.transcript import Transcript
from support.steering.advised import Conversation
from support.steering.outlined import Outlined

pytestmark = pytest.mark.usefixtures("patient")

WAYS = {
    "moves": lambda talk: talk.run("ls", cwd=str(talk.project.parent / "acme")),
    "runs": lambda talk: talk.run("cat ../acme/notes"),
    "delegates": lambda talk: talk.run("cat ../acme/notes", agent_id="helper"),
    "names": lambda talk: talk.prompt("Explain the zebra in @../acme/notes"),
    "reads": lambda talk: talk.hook(
        "PostToolBatch", tool_calls=[talk.call("Read", file_path="../acme/notes")]
    ),
}


def configure(*entries):
    switches = {
        "reflexes.complexity": True,
        "reflexes.second_opinion": True,
        "reflexes.loops": True,
    }
    file.update({"privacy.excluded_projects": list(entries), **switches})


def go_on(talk):
    talk.prompt("Design a new home for the zebra")
    talk.hook("PreToolUse", **talk.call("Bash", command="zebractl wipe"))
    for _ in range(4):
        talk.run("make zebra", "No zebra", failed=True)


def records():
    return "".join(path.read_text() for path in paths.home().glob("spool/firing.*/*"))


@pytest.mark.parametrize("way", WAYS)
def test_the_server_hears_no_more_of_that_conversation(talk, judge, way):
    configure("acme")
    talk.prompt("Design a new home for the walrus")
    WAYS[way](talk)
    go_on(talk)
    assert "walrus" in json.dumps(judge.bodies)
    assert "zebra" not in json.dumps(judge.bodies) + records()
    go_on(Conversation(talk.project, talk.live, "two"))
    assert "zebractl" in json.dumps(judge.bodies)


@pytest.mark.parametrize("known_from", ["memory", "archive"])
def test_a_visit_from_before_the_entry_or_the_app_counts(talk, judge, home, known_from):
    configure()
    if known_from == "memory":
        WAYS["runs"](talk)
    else:
        Transcript(home, cwd=str(talk.project)).tool("Read", {"file_path": "../acme/notes"})
        importer.sync(readers())
    configure("acme")
    go_on(talk)
    assert "zebra" not in json.dumps(judge.bodies)


def test_a_forgotten_project_gets_no_new_record(talk, home):
    configure()
    (home / "acme").mkdir()
    forget.forget(str(home / "acme"))
    go_on(Conversation(home / "acme", talk.live, "inside"))
    for _ in range(4):
        talk.run("cat ../acme/zebra", "No zebra", failed=True)
    file.update({"reflexes.effort": True})
    assert Outlined(home / "acme").prompt("Fix the typo in the zebra's name")["effort"]
    assert (records(), list(paths.home().glob("savings/*"))) == ("", [])
    go_on(talk)
    assert {firing.cwd for firing in journal.firings("loops")} == {str(talk.project)}

"""What a payload says around each task, and who has agreed to that."""

import pytest

from handrail_core.findings import consent, feed, model
from handrail_core.settings import file
from handrail_core.store.database import opened
from handrail_core.store.tables import Finding
from support.logs.transcript import Transcript
from support.models.chat_server import FINDING, completion

REFUSED = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. if it was "
    "a file edit, the new_string was NOT written to the file). To tell you how to proceed, the "
    "user said:\n"
)
REQUEST = "Tidy the checkout page of the shop"
ADDED = {"earlier_request", "agent_said_before", "corrections", "errors", "refused_calls"}


@pytest.fixture
def log(home):
    """A reply of one character, in which the user refuses a call and then interrupts."""
    log = Transcript(home).task(REQUEST, f"{'Much is wrong. ' * 99}Shall I do 1 or 2?")
    log.prompt("1")
    log.tool("Bash", {"command": "npm i HIDDEN"}, f"{REFUSED}Use pnpm here", failed=True)
    for _ in range(2):
        log.tool("Edit", {"file_path": "a"}, "String to replace not found: HIDDEN", failed=True)
    log.prompt("[Request interrupted by user]")
    return log.task("Leave the footer alone")


def sent_task(chat, prompt):
    return next(task for task in chat.payloads()[-1]["tasks"] if task["prompt"] == prompt)


def test_an_old_episode_with_friction_goes_with_its_question_and_corrections(log, chat, reflect):
    log.tasks(20)
    reflect()
    task = sent_task(chat, "1")
    assert task["earlier_request"] == REQUEST
    assert task["agent_said_before"].endswith("Shall I do 1 or 2?")
    assert task["corrections"] == [
        {"when": "refusing a call", "tool": "Bash", "said": "Use pnpm here"},
        {"when": "after interrupting", "said": "Leave the footer alone"},
    ]
    assert task["errors"] == {"edit did not apply": {"calls": 2}}
    assert "HIDDEN" not in chat.bodies[0]


def test_a_plan_that_the_agent_wrote_is_no_correction(home, chat, reflect):
    log = Transcript(home).task(REQUEST)
    log.prompt("[Request interrupted by user]")
    log.task("Implement the following plan:\n\n# Tidy up")
    reflect()
    first, second = chat.payloads()[0]["tasks"]
    assert ("corrections" in first, second["prompt_from"]) == (False, "program")


def test_no_correction_that_reaches_into_an_excluded_project_is_sent(home, chat, reflect):
    file.update({"privacy.excluded_projects": ["/work/acme"]})
    log = Transcript(home)
    log.prompt(REQUEST)
    log.tool("Bash", {"command": "ls"}, f"{REFUSED}Copy /work/acme/HIDDEN.py", failed=True)
    log.prompt("[Request interrupted by user]")
    log.task("No, look in /work/acme/api for the HIDDEN price")
    reflect()
    assert chat.prompts() == [[REQUEST]]
    assert "HIDDEN" not in chat.bodies[0]


def test_the_bound_holds_with_long_corrections(home, chat, reflect):
    log, long = Transcript(home), "x" + '"語\\' * 2000
    for _ in range(7):
        log.prompt(long)
        for _ in range(6):
            log.tool("Bash", {}, REFUSED + long, failed=True)
        log.response(long)
    reflect()
    assert len(chat.bodies[0]) <= 24_000
    assert [len(task["corrections"]) for task in chat.payloads()[0]["tasks"]] == [4] * 6


def test_who_chose_a_model_earlier_sends_nothing_new_until_they_accept(log, chat, handrail):
    file.update({"reflection.model": "openai-compatible/a", "reflection.base_url": chat.url})
    model.pin("openai-compatible/smol")  # another model is no consent
    chat.status = 500
    handrail.run("reflect", "run", check=False)
    before = sent_task(chat, "1")
    assert "Use pnpm" not in chat.bodies[0]
    assert "reflect accept" in handrail.run("reflect", "status").stdout
    asked = handrail.run("reflect", "accept", check=False)
    assert ("Use pnpm here" in asked.stdout, consent.is_unanswered()) == (True, True)
    handrail.run("reflect", "accept", "--yes")
    handrail.run("reflect", "run", check=False)
    assert ADDED <= sent_task(chat, "1").keys() - before.keys() <= set(consent.FIELDS)


def test_a_reply_is_named_after_its_request_also_in_what_an_older_version_stored(
    log, chat, reflect
):
    chat.body = completion(FINDING | {"observation": "t2 was slow.", "source_tasks": ["t2"]})
    reflect()
    [card] = feed.latest()
    assert (card.observation, card.source_tasks[0].title) == (f"“{REQUEST}” was slow.", REQUEST)
    with opened():
        Finding.update(observation="t3 followed.").execute()
    assert feed.latest()[0].observation == "“Leave the footer alone” followed."

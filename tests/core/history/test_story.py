"""A day's sessions, and one session's tasks, calls and changed files."""

from datetime import date

import pytest

from handrail_core.base.clock import DAY, HOUR, MINUTE
from handrail_core.history import overview, sessions, story, totals
from handrail_core.history.totals import Scope
from support.logs.agent_logs import imported
from support.logs.transcript import START, Transcript

TODAY = date(2026, 3, 4)
REFUSED = "The user doesn't want to proceed with this tool use."
CANCELLED = "<tool_use_error>Sibling tool call errored</tool_use_error>"


def only_story(**place):
    [session] = sessions.in_scope(Scope())
    return story.of(int(session.id), **place)


def test_a_day_opens_to_sessions_and_a_task_costs_what_its_subagents_did_too(home):
    log = Transcript(home)
    log.prompt("Find the leak")
    log.tool("Task", {"prompt": "Look"})
    log.response(isSidechain=True, agentId="a1", usage={"input_tokens": 100_000})
    log.response("Found.", usage={"cache_read_input_tokens": 500})
    Transcript(home, "small", at=START + HOUR).task()
    whole = imported()
    rows = sessions.on_day(TODAY, Scope())
    assert [row.title for row in rows] == ["Find the leak", "Fix the build"]
    assert sum(row.totals.cost_usd for row in rows) == pytest.approx(whole.cost_usd)
    told = story.of(int(rows[0].id))
    [chapter] = told.chapters
    assert chapter.totals.cost_usd == pytest.approx(0.0045 + 0.3015 + 0.00465)
    assert (chapter.task.subagents.requests, chapter.task.answer) == (1, "Found.")
    assert [size for _, _, size in told.curve] == [1000, 1500]


def test_only_an_edit_that_ran_changed_a_file(home):
    log = Transcript(home)
    log.prompt()
    log.tool("Read", {"file_path": "/work/shop/read.py"})
    for name, error in (("failed", "No match"), ("refused", REFUSED), ("cancelled", CANCELLED)):
        log.tool("Edit", {"file_path": f"/work/shop/{name}.py"}, error, failed=True)
    for path in ("/work/shop/src/cart.py", "/work/shop/src/cart.py", "/work/shop2/notes.md"):
        log.tool("Edit", {"file_path": path})
    imported()
    [chapter] = only_story().chapters
    assert chapter.files == ["src/cart.py", "/work/shop2/notes.md"]
    assert [call.outcome for call in chapter.calls[:4]] == ["ok", "failed", "refused", "cancelled"]
    assert chapter.task.tools[0] == totals.Count("Edit", 6, 1, 1, 1)


def test_a_long_session_opens_at_the_page_of_a_task_or_a_day(home):
    log = Transcript(home).tasks(story.TASKS_PER_PAGE + 1)
    log.at += DAY
    log.task("The next day")
    imported()
    later = only_story(page=99)
    assert (later.page, later.pages) == (1, 2)
    assert [chapter.day.day for chapter in later.chapters] == [4, 5]
    assert only_story(task=int(later.chapters[0].task.id)).page == 1
    assert [only_story(day=date(2026, 3, day)).page for day in (4, 5, 6)] == [0, 1, 1]


def test_the_longest_task_is_not_one_that_waited_for_an_approval(home):
    waiting = Transcript(home, "waiting")
    waiting.prompt()
    waiting.tool("Bash", {"command": "ls"}, takes=3 * HOUR)
    waiting.tool("Edit", {"file_path": "a.py"}, takes=9 * MINUTE)
    waiting.tool("Bash", {"command": "make"}, REFUSED, failed=True, takes=9 * MINUTE)
    waiting.response()
    busy = Transcript(home, "busy")
    busy.prompt()
    busy.tool("Bash", {"command": "make"}, takes=5 * MINUTE)
    busy.response()
    imported()
    assert overview.timeline(Scope()).longest_task.elapsed == 5 * MINUTE + 3000

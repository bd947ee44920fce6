"""The traps in OpenCode's and MiMo Code's databases."""

import shutil

import pytest

from handrail_core.base import clock
from support.logs.agent_logs import (
    change,
    column,
    counts,
    exchanges,
    imported,
    insert,
    install,
    marks,
)

START = 1_783_000_000_000
EMPTY = "DELETE FROM message; DELETE FROM part; DELETE FROM session"


class Store:
    def __init__(self, path):
        self.path = path
        change(path, EMPTY)
        self.session("s")

    def session(self, key, at=0, parent=None):
        names = dict.fromkeys(("project_id", "slug", "title", "version"), "x")
        insert(
            self.path,
            "session",
            id=key,
            parent_id=parent,
            directory="/work",
            **names | self._times(at, at),
        )

    def message(self, key, at, *parts, session="s", updated=None, **data):
        times = self._times(at, updated or at)
        insert(self.path, "message", id=key, session_id=session, data=data, **times)
        for number, part in enumerate(parts):
            names = {"id": f"{key}{number}", "message_id": key, "session_id": session}
            insert(self.path, "part", data=part, **names | times)

    def answer(self, key, at, *parts, **data):
        self.message(key, at, *parts, **{"role": "assistant", "tokens": tokens()} | data)

    def _times(self, created, updated):
        return {"time_created": START + created, "time_updated": START + updated}


def tokens(fresh=100, output=10, **extra):
    return {"input": fresh, "output": output, "cache": {"read": 0, "write": 0}} | extra


def text(words, **extra):
    return {"type": "text", "text": words} | extra


def tool(status, **state):
    return {"type": "tool", "tool": "bash", "callID": "c", "state": {"status": status} | state}


@pytest.fixture
def store(home):
    install("opencode/v1/home", home)
    return Store(home / ".local/share/opencode/opencode.db")


def test_a_row_is_followed_while_it_streams(store):
    store.message("u", 1, role="user")
    store.answer("a", 2, tool("pending"), tokens=tokens(0, 0))
    assert imported().tasks == 0
    store.message("u", 1, text("go"), role="user")
    store.answer("a", 2, tool("running", input={"command": "ls"}), tokens=tokens(100, 1))
    store.message("later", clock.HOUR, role="user")
    assert imported().tool_calls == 1
    change(
        store.path,
        f"""UPDATE message SET time_updated = {START + 2 * clock.HOUR},
            data = json_set(data, '$.tokens.output', 50, '$.finish', 'stop') WHERE id = 'a';
        UPDATE part SET data = json_set(data, '$.state.status', 'error') WHERE id = 'a0'""",
    )
    assert counts(imported()) == (1, 100, 50, 0, 0)
    assert column("SELECT subject FROM tool_call WHERE failed AND request IS NOT NULL") == ["ls"]
    assert exchanges() == [("go", "", True)]


def test_a_session_imported_with_old_times_is_found(store):
    store.answer("new", clock.DAY)
    imported()
    store.answer("old", 1)
    assert imported().requests == 2


def test_subagents_started_in_one_millisecond_all_count(store):
    for child in ("x", "y"):
        store.session(child, parent="s")
        store.message(f"{child}u", 1, text("look"), role="user", session=child)
        store.answer(child, 2, session=child)
    totals = imported()
    assert (totals.requests, totals.tasks) == (2, 0)


def test_forks_stand_in_for_a_deleted_parent(store):
    for fork in ("x", "y"):
        store.session(fork, at=100)
        store.message(f"{fork}u", 1, text("go"), role="user", session=fork)
        store.answer(fork, 2, session=fork)
    totals = imported()
    assert (totals.requests, totals.tasks) == (1, 1)


def test_a_backup_adds_only_what_the_live_database_has_lost(store):
    store.answer("kept", 1)
    store.answer("deleted", 2)
    shutil.copyfile(store.path, store.path.with_name("opencode-backup.db"))
    change(store.path, "DELETE FROM message WHERE id = 'deleted'")
    assert imported().requests == 2


@pytest.mark.parametrize(("total", "output"), [(None, 14), (114, 14), (110, 10)])
def test_reasoning_is_added_unless_the_total_shows_it_inside(store, total, output):
    store.answer("a", 1, tokens=tokens(reasoning=4, total=total))
    assert imported().output_tokens == output


def test_every_step_of_an_old_message_counts(store):
    steps = [{"type": "step-finish", "tokens": tokens(size)} for size in (100, 200)]
    store.answer("a", 1, *steps, tokens=tokens(200))
    assert counts(imported()) == (2, 300, 20, 0, 0)


def test_injected_text_is_no_task_and_an_abort_is_marked(store):
    store.message("u", 1, text("go"), text("note", synthetic=True), role="user")
    store.message("v", 2, text("Continue", synthetic=True), text("x", ignored=True), role="user")
    store.answer("a", 3, tokens=tokens(0, 0), error={"name": "MessageAbortedError"})
    assert imported().requests == 0
    assert (exchanges(), marks("interruption")) == ([("go", "", True)], [""])


def test_a_damaged_row_is_counted_once_and_costs_only_itself(store):
    store.answer("a", 1, "{torn", text("half an emoji \ud83d"))
    store.answer("b", 2, tokens="many")
    store.message("u", 1e300, text("go"), role="user")
    assert imported(rejected=3).requests == 1
    store.answer("c", 3)
    assert imported(rejected=3).requests == 2


def test_upgrading_and_continuing_an_old_session_counts_each_request_once(home):
    install("opencode/v1/home", home)
    assert imported().requests == 14
    database = home / ".local/share/opencode/opencode.db"
    install("opencode/upgraded/home", home / "new")
    shutil.copyfile(home / "new" / database.relative_to(home), database)
    times = dict.fromkeys(("time_created", "time_updated"), 1_798_885_900_000)
    old = {"session_id": "ses_d2a147cd6ffebgmJH5M36Fkb6H", "type": "assistant", "seq": 99}
    insert(database, "session_message", id="m", data={"tokens": tokens()}, **old | times)
    before = imported()
    assert (before.requests, before.tasks) == (18, 7)
    change(database, "DROP TABLE part; DROP TABLE message; DROP TABLE session")
    shutil.copyfile(database, database.with_name("opencode-next.db"))
    assert imported() == before


@pytest.mark.parametrize("listed", [["u", "a"], None])
@pytest.mark.parametrize("table", ["external_import", "claude_import"])
def test_what_mimo_imported_from_another_agent_is_left_out(home, table, listed):
    install("mimo-code/home", home)
    store = Store(home / ".local/share/mimocode/mimocode.db")
    store.message("u", 1, text("go"), role="user")
    store.answer("a", 2)
    store.session("fork", at=100)
    store.answer("copy", 2, session="fork")
    store.answer("own", 200, tokens=tokens(7))
    source = {"source_path": "x", "source_mtime": 0, "time_imported": START + 50}
    source |= (
        {"source_uuid": "x"} if table == "claude_import" else {"source": "cc", "source_key": "x"}
    )
    insert(store.path, table, session_id="s", message_ids=listed, **source)
    totals = imported()
    assert (totals.input_tokens, totals.tasks) == (7, 0)

"""What holds for every agent's log reader, through the real importer."""

import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import pytest

from handrail_core import agents
from handrail_core.agents import readers
from handrail_core.base import paths
from handrail_core.history import importer
from handrail_core.history.totals import Scope, summarize
from handrail_core.settings import file as settings_file
from support.logs.agent_logs import (
    COUNTS,
    SAMPLES,
    column,
    counts,
    exchanges,
    imported,
    install,
    marks,
    rows,
)

GENERATOR = Path(__file__).parents[2] / "tools" / "make-history"


class Sample(NamedTuple):
    agent: str
    home: str
    expected: str

    @property
    def truth(self):
        return json.loads((SAMPLES / self.expected).read_bytes())

    @property
    def totals(self):
        truth = self.truth
        logged = truth.get("recoverable_from_logs") or truth.get("in_logs") or truth
        tokens = [logged[name] for name in ("input", "output", "cache_read", "cache_write")]
        requests = truth.get("usage_records", logged["requests"])
        return (requests, *tokens, truth["human_prompts"], truth["tool_calls"])


def _samples():
    for expected in sorted(SAMPLES.rglob("expected*.json")):
        name = expected.relative_to(SAMPLES)
        home = name.with_name(name.stem.replace("expected", "home"))
        yield Sample(name.parts[0], home.as_posix(), name.as_posix())


ALL = list(_samples())
DATABASES = [sample for sample in ALL if any((SAMPLES / sample.home).rglob("*.sql"))]
LINES = [sample for sample in ALL if sample not in DATABASES]


def each(samples):
    return pytest.mark.parametrize("sample", samples, ids=lambda sample: sample.home)


def totals(**expectations):
    found = imported(**expectations)
    return (*counts(found), found.tasks, found.tool_calls)


def logs(sample, home):
    reader = agents.reader(sample.agent)
    found = [path for root in reader.roots(home, {}) for path in (root, *root.rglob("*"))]
    return sorted(path for path in found if path.is_file() and path.name.endswith(reader.SUFFIXES))


def archive():
    """All that is stored, less what depends on when a file was first seen."""
    return [
        sorted(rows(query), key=repr)
        for query in (
            "SELECT id, project, headless FROM session",
            "SELECT key, session, task, kind, thread, at, model, effort, tier, output FROM request",
            "SELECT id, session, at, ended_at, finished FROM task",
            "SELECT * FROM excerpt",
            "SELECT key, session, task, request, at, name, subject, failed FROM tool_call",
            "SELECT key, session, at, kind, name FROM mark",
        )
    ]


def forget():
    for file in paths.database_file().parent.glob(f"{paths.database_file().name}*"):
        file.unlink()


def test_every_agent_has_a_reader_and_a_sample():
    names = {agent.name for agent in agents.having("logs")}
    assert names == {sample.agent for sample in ALL}


@each(ALL)
def test_totals_are_exact(sample, home):
    install(sample.home, home)
    assert totals() == sample.totals
    assert list(summarize(Scope()).by["agent"]) == [sample.agent]


@each([sample for sample in ALL if sample.truth.get("recorded", True)])
def test_details_match_the_recording(sample, home):
    install(sample.home, home)
    imported()
    truth, summary = sample.truth, summarize(Scope())
    assert {tool.name: tool.count for tool in summary.tools} == truth["tool_calls_by_name"]
    failed = truth.get("blocked_tool_calls", 0) + truth.get("nonzero_exit_tool_calls", 0)
    assert sum(tool.failed + tool.refused for tool in summary.tools) == truth.get(
        "failed_or_blocked_tool_calls", failed
    )
    skills = truth.get("skill_uses") or dict.fromkeys(truth.get("skills", []), 1)
    assert {skill.name: skill.count for skill in summary.skills} == skills
    assert len(marks("compaction")) == truth.get("compactions", 0)
    assert set(summary.by["project"]) <= {"/home/dev/project", "/home/dev/shop"}
    if "prompts" in truth:
        assert sorted(prompt for prompt, _, _ in exchanges()) == sorted(truth["prompts"])
    assert all(answer and finished for _, answer, finished in exchanges())
    delegated = any(column("SELECT 1 FROM tool_call WHERE action = 'delegate'"))
    assert ("subagent" in summary.by["kind"]) == delegated
    assert not column(
        "SELECT name FROM tool_call WHERE action IN ('shell', 'edit') AND subject = ''"
    )
    assert not column("SELECT id FROM request WHERE task IS NULL AND kind IN ('main', 'subagent')")


@pytest.mark.parametrize("seed", [1, 2, 3, 4])
def test_generated_history_is_exact(seed, home):
    command = [sys.executable, GENERATOR, home, "--megabytes", "12", "--seed", str(seed)]
    truth = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    imported()
    found = summarize(Scope()).by["agent"]
    assert {
        agent: {name: getattr(found[agent], name) for name in (*COUNTS, "tasks")} for agent in found
    } == truth["by_agent"]


@each(ALL)
def test_a_rewritten_file_counts_once(sample, home):
    install(sample.home, home)
    imported()
    before = archive()
    for log in logs(sample, home):
        shutil.copyfile(log, home / "new")
        os.replace(home / "new", log)
    assert importer.sync(readers()).files_read == len(logs(sample, home))
    assert archive() == before


@each(ALL)
def test_a_copy_of_the_home_counts_once(sample, home):
    install(sample.home, home / "laptop")
    settings_file.update({"history.extra_homes": ["~/laptop"]})
    assert totals() == sample.totals
    install(sample.home, home)
    install(sample.home, home / "wsl")
    settings_file.update({"history.extra_homes": ["~/laptop", "~/wsl"]})
    assert totals() == sample.totals


@each(ALL)
def test_moved_and_deleted_files_change_nothing(sample, home):
    install(sample.home, home / "first")
    settings_file.update({"history.extra_homes": ["~/first"]})
    imported()
    (home / "first").rename(home / "second")
    settings_file.update({"history.extra_homes": ["~/second"]})
    assert totals() == sample.totals
    for log in logs(sample, home / "second"):
        log.unlink()
    settings_file.update({"history.extra_homes": []})
    assert totals() == sample.totals


@each(LINES)
@pytest.mark.parametrize("seed", [1, 2])
def test_files_may_grow_by_any_bytes_in_any_order(sample, seed, home):
    install(sample.home, home)
    imported()
    at_once, dice = archive(), random.Random(seed)
    forget()
    unwritten = {log: log.read_bytes() for log in logs(sample, home)}
    step = sum(map(len, unwritten.values())) // 10
    for log in unwritten:
        log.write_bytes(b"")
    while waiting := [log for log in unwritten if unwritten[log]]:
        log, size = dice.choice(waiting), dice.randint(1, step)
        with log.open("ab") as file:
            file.write(unwritten[log][:size])
        unwritten[log] = unwritten[log][size:]
        imported()
    assert totals() == sample.totals
    assert archive() == at_once


@each(DATABASES)
def test_a_database_may_grow_while_its_agent_holds_it_open(sample, home):
    install(sample.home, home)
    imported()
    at_once = archive()
    forget()
    (log,) = logs(sample, home)
    with closing(sqlite3.connect(log, isolation_level=None)) as agent:
        agent.execute("PRAGMA synchronous = off")
        names = "('message', 'session_message', 'messages')"
        query = f"SELECT name FROM sqlite_master WHERE name IN {names} ORDER BY name"
        waiting = []
        for (table,) in agent.execute(query).fetchall():
            waiting += [(table, row) for row in agent.execute(f"SELECT * FROM {table}")]
            agent.execute(f"DELETE FROM {table}")
        for table, row in waiting:
            agent.execute("BEGIN IMMEDIATE")
            agent.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
            imported()
            agent.execute("COMMIT")
        assert totals() == sample.totals
    assert archive()[2:] == at_once[2:]


@each(LINES)
def test_a_byte_order_mark_crlf_and_blank_lines_change_nothing(sample, home):
    install(sample.home, home)
    for log in logs(sample, home):
        log.write_bytes(b"\xef\xbb\xbf" + log.read_bytes().replace(b"\n", b"\r\n\r\n").rstrip())
    assert totals() == sample.totals


@each(LINES)
def test_garbage_lines_are_counted_and_skipped(sample, home):
    install(sample.home, home)
    log = max(logs(sample, home), key=lambda path: path.stat().st_size)
    first, rest = log.read_bytes().split(b"\n", 1)
    log.write_bytes(b"\n".join([b"\xff\x00\xfe", first, first[:40], b"[1]", b"[" * 5000, rest]))
    assert totals(rejected=4) == sample.totals
    assert [problem.path for problem in importer.problems(readers())] == [str(log)]


@each(ALL)
def test_nothing_of_the_agents_is_changed_or_left_behind(sample, home):
    def files():
        found = (path for path in (home / "other").rglob("*") if path.is_file())
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in found}

    install(sample.home, home / "other")
    settings_file.update({"history.extra_homes": [str(home / "other")]})
    before = files()
    assert totals() == sample.totals
    assert files() == before


@each(ALL)
def test_bookmarks_hold_no_text_of_the_users(sample, home):
    install(sample.home, home)
    imported()
    stored = b"".join(column("SELECT bookmark FROM log_file"))
    texts = column("SELECT prompt FROM excerpt UNION SELECT subject FROM tool_call")
    skills = marks("skill_used")
    assert not [
        text for text in texts if len(text) > 8 and text not in skills and text.encode() in stored
    ]


@each(DATABASES)
def test_a_damaged_database_is_reported_and_tried_again(sample, home):
    install(sample.home, home)
    (log,) = logs(sample, home)
    whole = log.read_bytes()
    log.write_bytes(whole[:5000])
    assert importer.sync(readers()).unreadable_files == 1
    assert "cannot be read" in importer.problems(readers())[0].reason
    log.write_bytes(whole)
    assert totals() == sample.totals


@pytest.mark.parametrize(
    ("sample", "variable", "value", "usual", "moved"),
    [
        ("claude-code/home", "CLAUDE_CONFIG_DIR", "{}/x", ".claude", "x"),
        ("codex/home", "CODEX_HOME", "{}/x", ".codex", "x"),
        ("opencode/v2/home", "XDG_DATA_HOME", "{}/x", ".local/share", "x"),
        ("opencode/v2/home", "OPENCODE_DB", "{}/x", ".local/share/opencode/opencode.db", "x"),
        ("mimo-code/home", "XDG_DATA_HOME", "{}/x", ".local/share", "x"),
        ("mimo-code/home", "MIMOCODE_HOME", "{}/x", ".local/share/mimocode", "x/data"),
        (
            "mimo-code/home",
            "MIMOCODE_DB",
            "x.sqlite",
            ".local/share/mimocode/mimocode.db",
            ".local/share/mimocode/x.sqlite",
        ),
        ("pi/home", "PI_CODING_AGENT_DIR", "~/x", ".pi/agent", "x"),
        ("pi/home", "PI_CODING_AGENT_SESSION_DIR", "{}/x", ".pi/agent/sessions", "x"),
        ("oh-my-pi/home", "PI_CODING_AGENT_DIR", "{}/x", ".omp/agent", "x"),
        ("oh-my-pi/home", "PI_CODING_AGENT_SESSION_DIR", "{}/x", ".omp/agent/sessions", "x"),
        ("oh-my-pi/home", "PI_CONFIG_DIR", "x", ".omp", "x"),
        ("oh-my-pi/home", "XDG_DATA_HOME", "{}/x", ".omp/agent", "x/omp"),
        ("oh-my-pi/home", "OMP_PROFILE", "work", ".omp/agent", ".omp/profiles/work/agent"),
        ("qwen-code/home", "QWEN_HOME", "{}/x", ".qwen", "x"),
        ("qwen-code/home", "QWEN_RUNTIME_DIR", "{}/x", ".qwen", "x"),
        ("hermes/home", "HERMES_HOME", "{}/x", ".hermes", "x"),
    ],
)
def test_an_agents_own_variable_moves_its_logs(
    sample, variable, value, usual, moved, home, monkeypatch
):
    (sample,) = [found for found in ALL if found.home == sample]
    install(sample.home, home)
    (home / moved).parent.mkdir(parents=True, exist_ok=True)
    (home / usual).rename(home / moved)
    monkeypatch.setenv(variable, value.format(home))
    assert totals() == sample.totals
    assert list(summarize(Scope()).by["agent"]) == [sample.agent]


def test_loading_the_readers_loads_no_decompressor():
    program = (
        "import sys; from handrail_core import agents\n"
        "[agents.reader(agent.name) for agent in agents.having('logs')]\n"
        "print([name for name in sys.modules if 'zstd' in name or name == 'pydantic'])"
    )
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b"[]"

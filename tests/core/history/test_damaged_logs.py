"""Whatever is wrong with a line or a row, its reader goes on and the archive accepts the rest."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handrail_core.agents import readers
from handrail_core.agents.antigravity import conversation
from handrail_core.history import importer
from support.logs.agent_logs import install

EXAMPLES = 12
VALUES = [None, True, -1, 1.5, 1e300, 10**30, "", "x", "\ud83d", "\0", [], [None], {}, {"a": []}]
CELLS = ["", "x", "{", "null", "[1]", "\0json:{", b"\xff", -1, 1e300, 0]


def damage(text, dice):
    """Change a byte, cut the text short, or put a value of another type somewhere inside it."""
    if dice.random() < 0.2:
        cut = dice.randrange(len(text))
        return text[:cut] + dice.choice([b"", bytes([dice.randrange(32, 256)]) + text[cut + 1 :]])
    whole = inner = json.loads(text)
    while True:
        key = dice.choice(list(inner) if isinstance(inner, dict) else range(len(inner)))
        if not (inner[key] and isinstance(inner[key], dict | list)) or dice.random() < 0.2:
            inner[key] = dice.choice(VALUES)
            return json.dumps(whole).encode()
        inner = inner[key]


def fresh(sample, home):
    for folder in home.iterdir():
        shutil.rmtree(folder)
    install(sample, home)


def assert_every_file_is_read():
    assert importer.sync(readers()).files_read
    assert [problem for problem in importer.problems(readers()) if problem.unreadable] == []


@pytest.mark.parametrize(
    "sample",
    [
        "claude-code/home",
        "codex/home",
        "codex/home-0.130",
        "pi/home",
        "oh-my-pi/home",
        "oh-my-pi/with-reflect-sidecar/home",
        "qwen-code/home",
        "antigravity/home",
    ],
)
@settings(max_examples=EXAMPLES)
@given(dice=st.randoms(use_true_random=True))
def test_damaged_lines_never_stop_a_reader(sample, home, dice):
    fresh(sample, home)
    for log in sorted(home.rglob("*.jsonl")):
        lines = [
            damage(line, dice) if dice.random() < 0.7 else line
            for line in log.read_bytes().splitlines()
            for _ in range(4)
        ]
        log.write_bytes(b"\n".join(lines))
    assert_every_file_is_read()


@pytest.mark.parametrize(
    "sample", ["opencode/upgraded/home", "opencode/v2/home", "mimo-code/home", "hermes/home"]
)
@settings(max_examples=EXAMPLES)
@given(dice=st.randoms(use_true_random=True))
def test_damaged_rows_never_stop_a_reader(sample, home, dice):
    fresh(sample, home)
    with closing(sqlite3.connect(next(home.rglob("*.db")))) as database, database:
        database.execute("PRAGMA ignore_check_constraints = on")
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        for (table,) in tables:
            rows = database.execute(f"SELECT rowid, * FROM {table}")
            names = [column[0] for column in rows.description]
            for row in rows.fetchall():
                name, value = dice.choice(names[2:] or names[1:]), dice.choice(CELLS)
                if "data" in names and dice.random() < 0.7:
                    name, value = "data", damage(row[names.index("data")].encode(), dice)
                update = f"UPDATE OR IGNORE {table} SET {name} = ? WHERE rowid = ?"
                database.execute(update, (value, row[0]))
    assert_every_file_is_read()


@given(st.binary(max_size=40).map(lambda inner: b"\x0a" + bytes([len(inner)]) + inner))
def test_a_damaged_protocol_buffer_is_refused_or_gives_counts(blob):
    try:
        used = conversation.generation(blob)
    except ValueError:
        return
    assert min(used.input, used.output, used.cache_read) >= 0

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tracemalloc
from io import BytesIO
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handrail_core.agents import readers
from handrail_core.base import paths
from handrail_core.base.errors import SettingsError
from handrail_core.history import importer, jsonl
from handrail_core.history.search import passages
from handrail_core.privacy import scrub
from handrail_core.settings import file
from support.app.program import ROOT
from support.logs.agent_logs import column, counts, imported
from support.logs.transcript import Transcript

KILL_AT_STATEMENT = """
import os, signal, sqlite3, sys
from handrail_core.agents import readers
from handrail_core.history import importer, reading
from handrail_core.store.database import db, opened
left = int(sys.argv[1])
def count(_):
    global left
    left -= 1
    if not left:
        os.kill(os.getpid(), signal.SIGKILL)
reading.FEWEST_ROWS_PER_COMMIT = reading.MOST_ROWS_PER_COMMIT = 50
with opened():
    db.connection().set_trace_callback(count)
    importer.sync(readers())
"""


def test_only_what_is_new_is_read(home):
    log = Transcript(home).tasks(2)
    Transcript(home, "other").tasks(1)
    assert importer.sync(readers())[:4] == (2, 2, 3, 3)
    assert importer.sync(readers())[:4] == (2, 0, 0, 0)
    assert not importer.is_behind(readers())
    log.task()
    assert importer.is_behind(readers())
    assert importer.sync(readers())[:4] == (2, 1, 1, 1)


def test_the_folders_are_walked_once(home, monkeypatch):
    folder, scandir, walked = Transcript(home).task().path.parent, os.scandir, []
    monkeypatch.setattr(os, "scandir", lambda path: walked.append(path) or scandir(path))
    assert importer.sync(readers()).new_tasks == 1
    assert walked.count(os.path.realpath(folder)) == 1


def test_progress_runs_from_nothing_to_everything(home):
    size = sum(Transcript(home, name).tasks(3).path.stat().st_size for name in "abc")
    seen = []
    importer.sync(readers(), lambda done, total: seen.append((done, total)))
    assert seen == sorted(seen)
    assert (seen[0], seen[-1]) == ((0, 2 * size), (2 * size, 2 * size))  # again for search


@pytest.mark.posix
def test_a_kill_at_any_moment_changes_no_total(home):
    maker = [sys.executable, ROOT / "tests" / "tools" / "make-history", home, "--megabytes", "6"]
    truth = json.loads(subprocess.check_output(maker))
    for statements in (20, 90, 200, 300, 400):
        run = subprocess.run([sys.executable, "-c", KILL_AT_STATEMENT, str(statements)])
        assert run.returncode == -signal.SIGKILL
    assert 0 < column("SELECT count(*) FROM request")[0] < truth["requests"]
    totals = imported()
    assert all(getattr(totals, name) == truth[name] for name in truth.keys() - {"by_agent"})


def test_rival_imports_wait_for_each_other(home, handrail):
    Transcript(home).tasks(300)
    rivals = [handrail.spawn("sync", "--json") for _ in range(3)]
    reports = [json.loads(rival.communicate()[0]) for rival in rivals]
    assert sorted(report["new_requests"] for report in reports) == [0, 0, 300]


def test_a_line_over_the_limit_is_skipped_without_being_held(home):
    log = Transcript(home).task()
    imported()
    with log.path.open("ab") as opened:
        opened.writelines([b'{"type":"user","x":"', *[b"a" * (1 << 20)] * 65, b'"}\n'])
    log.task()
    tracemalloc.start()
    totals = imported(rejected=1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert totals.tasks == 2
    assert peak < jsonl.LONGEST_LINE / 8
    assert "over 64 MB" in importer.problems(readers())[0].reason


@settings(max_examples=60)
@given(st.lists(st.integers(0, 70), max_size=8), st.booleans())
def test_every_line_under_the_limit_is_given_whole(sizes, last_is_ended):
    lines = [b"x" * size + b"\n" for size in sizes] + [b"y" * 30 + b"\n" * last_is_ended]
    with patch.multiple(jsonl, _HELD_UNMEASURED=16, LONGEST_LINE=50):
        read = list(jsonl._lines(BytesIO(b"".join(lines))))
    assert read == [len(line) if len(line) > 50 else line for line in lines]


def test_a_long_line_under_the_limit_is_read(home):
    Transcript(home).task(answer="word " * 1_000_000).task()
    assert imported().requests == 2


@pytest.mark.parametrize(
    "fields",
    [
        {"usage": {"input_tokens": -5}},
        {"usage": {"output_tokens": 10**30}},
        {"usage": {"output_tokens": "many"}},
        {"timestamp": "yesterday"},
        {"timestamp": "0001-01-01T00:00:00Z"},
        {"timestamp": None},
    ],
)
def test_an_impossible_line_is_counted_and_the_rest_is_kept(home, fields):
    Transcript(home).task(**fields).task()
    assert counts(imported(rejected=1)) == (1, 1000, 100, 0, 0)


def test_deep_nesting_is_one_rejected_line(home):
    log = Transcript(home).task()
    with log.path.open("a") as opened:
        print('{"type":"user","x":' + "[" * 200_000 + "]" * 200_000 + "}", file=opened)
    log.task()
    assert imported(rejected=1).tasks == 2


def test_a_mended_file_no_longer_counts_as_rejected(home):
    log = Transcript(home).task()
    good = log.path.read_bytes()
    log.path.write_bytes(b"garbage\n" + good)
    imported(rejected=1)
    log.path.write_bytes(good)
    assert imported().tasks == 1


@pytest.mark.posix
def test_links_are_followed_but_cannot_loop(home):
    folder = Transcript(home).task().path.parent
    outside = Transcript(home / "elsewhere", "two").task().path.parent
    (folder / "linked").symlink_to(outside)
    (folder / "up").symlink_to(folder.parent)
    (folder / "gone.jsonl").symlink_to(home / "missing")
    os.mkfifo(folder / "pipe.jsonl")
    assert imported().tasks == 2


@pytest.mark.posix
def test_an_unreadable_file_is_shown_and_the_others_are_read(home):
    folder = Transcript(home).task().path.parent
    (folder / "itself.jsonl").symlink_to(folder / "itself.jsonl")
    report = importer.sync(readers())
    assert (report.new_tasks, report.unreadable_files) == (1, 1)
    assert importer.problems(readers())[0].path.endswith("itself.jsonl")


def test_a_further_home_with_no_logs_is_shown(home):
    Transcript(home / "other").task()
    file.update({"history.extra_homes": ["~/other", "~/other/.claude", "~/typo"]})
    assert importer.sync(readers()).new_tasks == 1
    assert [problem.path for problem in importer.problems(readers())] == [
        "~/other/.claude",
        "~/typo",
    ]
    with pytest.raises(SettingsError, match="full path"):
        file.update({"history.extra_homes": ["other"]})


def test_no_secret_reaches_any_file_of_ours(home):
    secret = "sk-ant-api03-Zq7Xw2Lm9Rt4Vb8Nk3Hs6Jd1"
    log = Transcript(home)
    log.prompt(f"{'x' * 1320} {secret} {'y' * 3000}")  # where the excerpt is cut
    log.tool("Bash", {"command": f"deploy --token {secret}"}, f"refused {secret}", failed=True)
    log.response(f"I used {secret}.")
    imported()
    stored = b"".join(path.read_bytes() for path in paths.home().rglob("*") if path.is_file())
    assert b"I used [redacted key]" in stored
    assert b"sk-ant" not in stored
    assert b"Nk3Hs6" not in stored


COPY = st.tuples(st.integers(0, 2), st.integers(0, 3), st.integers(1, 99), st.booleans())


@settings(max_examples=25)
@given(st.lists(COPY, min_size=1, max_size=10))
def test_each_response_counts_once_with_its_largest_output(home, copies):
    for folder in (home / ".claude", paths.home()):
        shutil.rmtree(folder, ignore_errors=True)
    logs, largest = [Transcript(home, name) for name in "abc"], {}
    for name, response, output, sync_now in copies:
        message = {"id": f"msg_{response:020}"}
        logs[name].response(usage={"output_tokens": output}, message=message)
        largest[response] = max(output, largest.get(response, 0))
        if sync_now:
            importer.sync(readers())
    assert counts(imported()) == (len(largest), 1000 * len(largest), sum(largest.values()), 0, 0)


@pytest.mark.parametrize(
    "tear",
    [b'{"message":{"content":"a {', b'{"message":{"content":[{}]},"toolUseResult":"a', b"\0" * 40],
    ids=["text", "result", "zeros"],
)
@pytest.mark.parametrize("seen_torn", [False, True])
def test_the_record_after_a_crash_mid_line_is_kept(home, tear, seen_torn):
    log = Transcript(home).task("First")
    with log.path.open("ab") as file:
        file.write(tear)
    if seen_torn:
        importer.sync(readers())
    log.task('Second } \\" {{ \\')
    totals = imported(rejected=1)
    assert (totals.tasks, totals.requests) == (2, 2)


def test_a_tool_name_is_scrubbed_since_a_model_can_put_its_arguments_there(home):
    Transcript(home).tool("Bash command=export DB_PASSWORD=Sunny4day", {})
    assert imported().tool_calls == 1
    assert b"Sunny4day" not in paths.database_file().read_bytes()


def test_a_macs_attribute_file_is_no_log(home):
    log = Transcript(home).task()
    log.path.with_name(f"._{log.path.name}").write_bytes(b"\0\5\x16\7Mac OS X\n")
    assert imported().requests == 1


def test_only_the_ends_of_a_huge_prompt_are_searched_for_secrets(home, monkeypatch):
    monkeypatch.setattr(passages, "LONGEST_MESSAGE", 2000)
    Transcript(home).task(f"password=Sunny4day {'key=a ' * 20_000} password=Rainy5day")
    with patch.object(scrub, "scrub", wraps=scrub.scrub) as searched:
        imported()
    assert 10_000 < max(len(call.args[0]) for call in searched.call_args_list) < 50_000
    assert not re.search(b"Sunny|Rainy", paths.database_file().read_bytes())

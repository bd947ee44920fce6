"""`sync`, `activity`, `reflect` and `config` as a user runs them."""

import csv
import io
import os
import subprocess

import pytest

from handrail_core.base.clock import DAY
from handrail_core.settings import keys
from support.logs.agent_logs import install
from support.logs.transcript import START, Transcript
from support.models.chat_server import FINDING


def test_activity_imports_and_is_exact_on_the_recorded_sample(home, handrail):
    install("claude-code/home", home)
    assert handrail.json("activity", "--no-sync")["totals"]["requests"] == 0
    report = handrail.json("activity")
    expected = {
        "requests": 24,
        "input_tokens": 2706,
        "output_tokens": 786,
        "cache_read_tokens": 27060,
        "cache_write_tokens": 1506,
        "tasks": 6,
        "tool_calls": 14,
    }
    assert report["totals"].items() >= expected.items()
    assert report["by_agent"] == {"claude-code": report["totals"]}
    assert not any("tool_calls" in day for day in report["by_day"].values())  # unknown, not zero
    assert not any("tasks" in model for model in report["by_model"].values())
    text = handrail.run("activity").stdout
    assert all(part in text for part in ("24 requests, 6 tasks", "claude-opus-5-6", "Bash"))
    assert handrail.json("activity", "--until", "2027-01-01")["totals"]["requests"] == 0
    assert handrail.json("activity", "--project", "project")["totals"]["requests"] == 24


def test_activity_by_repository_branch_and_session_and_beside_the_period_before(home, handrail):
    Transcript(home, "main", branch="main").task()
    log = Transcript(home, "slot", at=START + DAY, cwd="/work/shop/.worktrees/1", branch="fix")
    log.tasks(2).task(message={"model": "house-model"})
    report = handrail.json("activity", "--by", "session")
    assert report["by_repository"] == {"/work/shop": report["totals"]}
    assert len(report["by_project"]) == 2
    assert {name: row["tasks"] for name, row in report["by_branch"].items()} == {
        "fix": 3,
        "main": 1,
    }
    assert report["by_session"]["slot"]["repository"] == "/work/shop"
    one_day = ("activity", "--since", "2026-03-05", "--until", "2026-03-05", "--compare")
    assert [*handrail.json(*one_day)["previous"]["by_branch"]] == ["main"]
    text = handrail.run(*one_day).stdout
    assert "$0.01 + unpriced at API prices" in text
    assert "1 request to house-model" in text
    assert "Before, 2026-03-04 to 2026-03-04: <$0.01, 1 request, 1 task." in text


def test_names_stay_text_in_tables_and_csv(home, handrail):
    Transcript(home).task(message={"model": '=HYPERLINK("x"),[bold]\x1b[2J'})
    [row] = csv.DictReader(io.StringIO(handrail.run("activity", "--csv", "--by", "model").stdout))
    assert row["model"].startswith('\'=HYPERLINK("x"),[bold]')
    assert (row["requests"], row["cost_usd"]) == ("1", "")
    text = handrail.run("activity").stdout
    assert "[bold]" in text
    assert "\x1b" not in text
    assert "unpriced" in text


def test_sync_counts_and_names_rejected_lines(home, handrail):
    log = Transcript(home).task()
    log.path.write_bytes(b"{broken\n" + log.path.read_bytes())
    assert handrail.json("sync")["rejected_lines"] == 1
    assert "Skipped 1 line in ~/.claude" in handrail.run("sync").stderr


@pytest.mark.posix
def test_a_terminal_gets_a_progress_bar(home, handrail):
    Transcript(home).tasks(3)
    ours, theirs = os.openpty()
    subprocess.run([*handrail.command, "sync"], stderr=theirs, check=True)
    shown = os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert b"Importing" in shown
    assert b"100%" in shown


def test_reflect_from_choosing_a_model_to_reading_the_finding(home, handrail, chat):
    Transcript(home).task("Find the leak")
    unset = handrail.run("reflect", "run", "--json", check=False)
    assert unset.returncode == 1
    assert '"not_configured"' in unset.stdout
    assert "handrail reflect model" in unset.stderr
    handrail.run("reflect", "model", "openai-compatible/smol", "--base-url", chat.url)
    assert "Find the leak" in handrail.run("reflect", "preview").stdout
    assert chat.bodies == []
    assert handrail.json("reflect", "run")["status"] == "success"
    assert handrail.json("reflect", "run")["status"] == "caught_up"
    assert FINDING["suggestion"] in handrail.run("reflect", "show").stdout
    handrail.run("reflect", "auto", "on")
    status = handrail.run("reflect", "status").stdout
    assert all(part in status for part in ("Daily runs: on", "1 of 1 tasks", "No daily run before"))
    assert handrail.json("reflect", "model", "clear")["model"] is None


def test_config_sets_and_gets(handrail):
    handrail.run("config", "set", "reflexes.guard", "false")
    assert handrail.run("config", "get", "reflexes.guard").stdout == "false\n"
    handrail.run("config", "set", "history.extra_homes", '["/mnt/a b"]')
    assert handrail.json("config", "get", "history.extra_homes") == ["/mnt/a b"]
    handrail.run("config", "set", "reflection.api_key", "-", input="\ufeffprivate\r\n")
    assert keys.resolve("reflection.api_key", keys.STORED) == "private"
    assert "private" not in handrail.run("config", "get").stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("activity --agent clod", "claude-code"),
        ("activity --since 2026-13-01", "--since"),
        ("activity --since 2026-02-02 --until 2026-01-01", "Swap"),
        ("activity --compare", "--days or --since"),
        ("config set reflexes.gaurd true", "did you mean reflexes.guard"),
        ("config set reflexes.guard perhaps", "true or false"),
        ("reflect model smol", "PROVIDER/MODEL"),
        ("reflect model nobody/smol", "openai-compatible"),
        ("reflect model openai-compatible/smol", "--base-url"),
        ("reflect model openai-compatible/smol --base-url 8080", "full address"),
        ("reflect model openai-compatible/smol --base-url http://[x", "server address"),
    ],
)
def test_bad_input_gets_its_cause_and_no_traceback(handrail, arguments, words):
    result = handrail.run(*arguments.split(), check=False)
    assert result.returncode != 0
    assert words in result.stderr
    assert "Traceback" not in result.stderr

"""Cost by branch and pull request, and a period beside the one before."""

import csv
import io
from datetime import timedelta

import pytest

from handrail_core.base import clock
from handrail_core.base.clock import DAY, HOUR
from handrail_core.history import days, periods
from handrail_core.history.totals import Count, Scope
from handrail_core.runtime.data import breakdowns
from support.logs.agent_logs import imported
from support.logs.transcript import START, Transcript

PULL = "https://github.com/acme/shop/pull/"


def requests(by, **scope):
    return {row.name: row.totals.requests for row in breakdowns.report(Scope(**scope)).rows(by)}


def open_pull_request(log, number):
    log.prompt("Open a pull request")
    log.tool("Bash", {"command": "gh pr create --fill"}, f"{PULL}{number}")


def noon(days_ago):
    return sum(days.bounds(days.day_of(clock.now() - days_ago * DAY))) // 2


def test_a_session_that_changes_branch_is_split_and_a_mirrored_subagent_follows(home):
    log = Transcript(home, branch="main").task()
    log.branch = "fix-login"
    log.prompt()
    log.tool("Bash", {"command": "make"}, "Exit code 2", failed=True)
    reply = {"id": "msg_of_a_subagent_0001", "model": "m", "usage": {"input_tokens": 5}}
    log.row("progress", data={"agentId": "a1", "message": {"type": "assistant", "message": reply}})
    Transcript(home, "plain", cwd="/work/notes").task()
    imported()
    assert requests("branch") == {"main": 1, "fix-login": 2, "": 1}
    assert requests("session", branch="fix-login") == {"one": 2}
    narrowed = breakdowns.report(Scope(branch="fix-login")).summary
    assert (narrowed.totals.tasks, narrowed.tools) == (1, [Count("Bash", 1, 1)])
    assert breakdowns.report(Scope(branch="main")).summary.tools == []


def test_a_pull_request_costs_its_branch_in_its_own_repository(home):
    Transcript(home, "before", branch="fix").tasks(2)
    open_pull_request(log := Transcript(home, "opens", at=START + HOUR, branch="fix"), 7)
    log.branch = "main"
    log.task("Something else")
    Transcript(home, "review", at=START + DAY, branch="fix").task()
    Transcript(home, "namesake", cwd="/work/blog", branch="fix").tasks(5)
    reader = Transcript(home, "reads", branch="other")
    reader.tool("Bash", {"command": "gh pr list"}, f"{PULL}8")
    imported()
    assert requests("pr") == {f"{PULL}7": 4}
    assert requests("pr", since=days.day_of(START + DAY)) == {f"{PULL}7": 1}
    report = breakdowns.report(Scope())
    assert report.rows("pr")[0].label == "acme/shop#7"
    behind = {row.name: row.totals.requests for row in report.rows("session", f"{PULL}7")}
    assert behind == {"before": 2, "opens": 1, "review": 1}


def test_two_pull_requests_of_one_session_share_no_request(home):
    log = Transcript(home, branch="main")
    for number in (1, 2):
        log.tasks(number)
        open_pull_request(log, number)
    log.prompt("Merge it")
    log.tool("Bash", {"command": "gh pr merge --squash"})
    log.task("Something else")
    imported()
    assert requests("pr") == {f"{PULL}1": 2, f"{PULL}2": 4}


def test_a_period_is_set_beside_as_many_days_before_it(home):
    for back, branch, count in (
        (14, "a", 9),
        (13, "a", 2),
        (7, "gone", 2),
        (6, "a", 3),
        (-1, "a", 9),
    ):
        Transcript(home, f"s{back}", at=noon(back), branch=branch).tasks(count)
    imported()
    report = breakdowns.report(Scope(periods.today() - timedelta(6)), compare=True)
    assert (report.before.scope.since, report.before.scope.until) == periods.last(
        7, periods.today() - timedelta(7)
    )
    changes = {row.name: row.change for row in report.rows("branch")}
    assert changes == {"a": pytest.approx(0.5), "gone": -1}
    rows = csv.DictReader(io.StringIO(report.as_csv("branch")))
    assert [(row["requests"], row["previous_requests"]) for row in rows] == [("3", "2"), ("0", "2")]


def test_no_change_is_given_from_before_history_began_or_with_unpriced_requests(home):
    Transcript(home, "old", at=noon(3)).task()
    Transcript(home, "new", at=noon(0)).task().task(message={"model": "house-model"})
    imported()

    def changes(count):
        report = breakdowns.report(Scope(*periods.last(count)), compare=True)
        return [row.change for row in (*report.rows("model"), *report.rows("agent"))]

    assert changes(2) == [0, None, None]
    assert changes(3) == [None, None, None]

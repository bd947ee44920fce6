"""Each pattern on a planted case, priced by hand, and on its near misses."""

from functools import partial
from itertools import count

import pytest

from handrail_core import agents
from handrail_core.base import clock
from handrail_core.base.clock import MINUTE
from handrail_core.contracts.events import Origin
from handrail_core.findings import patterns
from handrail_core.findings.patterns.scan import scan
from handrail_core.steering import record
from support.logs.agent_logs import imported, install
from support.logs.planted import planting

MISSING = "bash: pytest: command not found"
ASKS = [
    "Can you address the PR comments?",
    "ok, please take a look at the comments on the pull request",
    "check the PR feedback",
    "Thanks. Now review the new PR comments and fix what is valid.",
]


def cold_return(session, pause=40 * MINUTE, size=60_000, read=10_000, hour=0, **kind):
    one = session(**kind).request(0, 0, size, cache_write_1h=size * hour)
    one.wait(pause).prompt().request(0, read, size + 2000 - read)


def cache_switch(session, model="small", between=None, **fields):
    one = session().request(0, 0, 60_000, effort="low")
    if between:
        one.mark(between)
    one.request(0, 0, 62_000, model, **fields)


def deep_context(session, tasks=3, size=160_000):
    one = session().request(0, 0, 10_000)
    for _ in range(tasks):
        one.prompt().request(0, size).request(0, size + 5000)


def heavy_start(session, sessions=5, size=50_000, **kind):
    for _ in range(sessions):
        session(**kind).request(0, 0, size).request(0, size).request(0, size)


def oversized_output(session, times=3, size=48_000, subject="git log"):
    for _ in range(times):
        session().call(subject, size=size).request(0, 0, 1000).request().request()


def stuck_loop(session, results=(7, 7, 7), command="make", between=lambda one: None, **request):
    one = session()
    for result in results:
        one.call(command, result=result, **request)
        between(one)


def recurring_failure(session, projects="aaa", error=MISSING, command="pytest -q"):
    for project in projects:
        session(project=f"/work/{project}").call(command, error=error).call("uv run pytest -q")


def polling(session, commands=("sleep 30", "gh run view 7") * 2 + ("sleep 30",)):
    one = session()
    for command in commands:
        one.call(command)


def premium_settings(session, tasks=10, calls=2, action="read", tier="fast", **kind):
    one, premium = session(**kind), {"model": "claude-opus-5-6", "provider": "anthropic"}
    for _ in range(tasks):
        one.prompt().request(tier=tier, **premium)
        for number in range(calls):
            one.call(f"{number}.py", action, alongside=True)


def costly_lookups(session, runs=5, model="big", action="search"):
    session().request(model="small")
    one = session().request()
    for _ in range(runs):
        one.subagent().call("needle", action, model=model)


def short_cache(session, pause=10 * MINUTE, hour=0):
    one = session().request(0, 0, 60_000, cache_write_1h=60_000 * hour)
    for _ in range(3):
        one.wait(pause).prompt().request(0, 0, 60_000, cache_write_1h=60_000 * hour)


def approval_waits(session, command="git status", takes=10 * MINUTE, times=3, **call):
    for _ in range(times):
        one = session().request(0, 0, 1000).request(0, 1000)
        one.call(command, takes=takes, input=0, write=60_000, **call).request(0, 0, 60_000)


def failing_checks(session, command="npm run lint", sessions=3, action="edit"):
    for _ in range(sessions):
        one = session().call("a.js", action).call(command, error="2 problems")
        one.call("a.js", action).call(command).request()


def corrections(session, reasons=("Do not use npm here", "no, use pnpm and not npm")):
    for reason in reasons:
        session().call("npm install", reason=reason)


def repeated_request(session, texts=ASKS, **kind):
    for text in texts:
        session(prompt=text, **kind).request()


PLANTED = {
    short_cache: ("measured", 3 * 60_000 * (12.5 - 1) / 1e6),
    approval_waits: ("measured", 3 * 60_000 * (12.5 - 1) / 1e6),
    failing_checks: ("measured", 3 * 2 * 0.015),
    corrections: ("measured", 2 * 0.015),
    repeated_request: ("measured", 4 * 0.015),
    cold_return: ("measured", 50_000 * (12.5 - 1) / 1e6),
    cache_switch: ("measured", 60_000 * (2.5 - 0.2) / 1e6),
    deep_context: ("measured", 3 * 2 * 160_000 * 1 / 1e6),
    heavy_start: ("estimated", 5 * 30_000 * (12.5 + 1 + 1) / 1e6),
    oversized_output: ("estimated", 3 * 10_000 * (12.5 + 1 + 1) / 1e6),
    stuck_loop: ("measured", 2 * 0.015),
    recurring_failure: ("measured", 3 * 0.015),
    polling: ("measured", 4 * 0.015),
    # The fast tier is $8 and $40 a million, against $4 and $20.
    premium_settings: ("measured", 10 * (1000 * 4 + 100 * 20) / 1e6),
    costly_lookups: ("what-if", 5 * (0.015 - 0.003)),
}

NEAR_MISSES = [
    partial(short_cache, pause=4 * MINUTE),
    partial(short_cache, hour=1),
    partial(approval_waits, takes=20_000),
    partial(approval_waits, takes=MINUTE, times=2),
    partial(approval_waits, takes=MINUTE, command="npm test"),
    partial(approval_waits, takes=MINUTE, command="git status && make"),
    partial(approval_waits, takes=MINUTE, command="tail -f log"),
    partial(approval_waits, takes=MINUTE, mode="bypassPermissions"),
    partial(failing_checks, sessions=2),
    partial(failing_checks, action="read"),
    partial(failing_checks, command="npm test"),
    partial(failing_checks, command="npm run lint | grep x"),
    partial(failing_checks, command="cat lint.log"),
    partial(corrections, reasons=["use npm, not pnpm", "use pnpm, not npm"]),
    partial(corrections, reasons=["Rename the flag", "Put it in the other file"]),
    partial(repeated_request, texts=ASKS[:3]),
    partial(repeated_request, texts=["ok, fix it", "yes", "keep going", "do 2"] * 4),
    partial(repeated_request, texts=["Why does the basket total differ?"] * 4),
    partial(repeated_request, texts=[f"/review {ASKS[0]}"] * 4),
    partial(repeated_request, texts=[f"Why?\n```\n{ASKS[0]}\n```"] * 4),
    partial(repeated_request, texts=[f"{ASKS[0]}\n\n## Steps\n\nAll of them."] * 4),
    partial(repeated_request, texts=[f"Rename {x} in the API module" for x in "bcefg"]),
    partial(repeated_request, headless=True),
    partial(cold_return, pause=4 * MINUTE),
    partial(cold_return, pause=50 * MINUTE, hour=1),
    partial(cold_return, size=49_000),
    partial(cold_return, read=30_000),
    partial(cold_return, headless=True),
    partial(cache_switch, model="big"),
    partial(cache_switch, model="big", effort=""),
    partial(cache_switch, between="compaction"),
    partial(deep_context, tasks=2),
    partial(deep_context, size=150_000),
    partial(heavy_start, sessions=4),
    partial(heavy_start, size=35_000),
    partial(heavy_start, headless=True),
    partial(oversized_output, times=2),
    partial(oversized_output, size=39_000),
    partial(oversized_output, subject="screen.PNG"),
    partial(stuck_loop, results=(7, 7)),
    partial(stuck_loop, results=(7, 8, 9)),
    partial(stuck_loop, command="sleep 5"),
    partial(stuck_loop, between=lambda one: one.call("a.py", "edit")),
    partial(stuck_loop, between=lambda one: one.call("sed -i s/a/b/ a.py")),
    partial(stuck_loop, between=lambda one: one.prompt()),
    partial(stuck_loop, between=lambda one: one.subagent()),
    partial(stuck_loop, between=lambda one: [one.call(f"ls {n}") for n in range(3)]),
    partial(recurring_failure, projects="aab"),
    partial(recurring_failure, error="2 failed: No such file or directory"),
    partial(recurring_failure, error="Exit code 1", command="make"),
    partial(recurring_failure, error="No such file or directory", command="grep -r x lib"),
    partial(polling, commands=["sleep 30"] * 4),
    partial(polling, commands=["sleep 30"] * 3 + ["make"] + ["sleep 30"] * 3),
    partial(polling, commands=[f"kubectl get {kind}" for kind in "abcde"]),
    partial(premium_settings, tasks=9),
    partial(premium_settings, calls=3),
    partial(premium_settings, action="edit"),
    partial(premium_settings, tier=""),
    partial(premium_settings, headless=True),
    partial(costly_lookups, runs=4),
    partial(costly_lookups, model="small"),
    partial(costly_lookups, action="edit"),
]


def scanned(*plants):
    with planting() as session:
        for plant in plants:
            plant(session)
    return scan(agents, clock.now())


def test_every_pattern_is_planted_and_nearly_missed():
    names = {plant.__name__ for plant in PLANTED}
    assert names == {miss.func.__name__ for miss in NEAR_MISSES} == set(patterns.NAMES)


@pytest.mark.parametrize("plant", PLANTED)
def test_a_planted_case_is_the_one_finding_at_the_price_worked_out_by_hand(plant):
    [found] = scanned(plant).recent.findings
    label, cost = PLANTED[plant]
    assert (found.pattern, found.label) == (plant.__name__, label)
    assert found.cost_usd == pytest.approx(cost)
    assert sum(row.cost_usd or 0 for row in found.rows) == pytest.approx(cost or 0)
    assert found.line


@pytest.mark.parametrize("miss", NEAR_MISSES, ids=lambda miss: miss.func.__name__)
def test_a_near_miss_is_silent(miss):
    assert scanned(miss).whole.findings == []


@pytest.mark.parametrize("sample", ["claude-code/home", "pi/home", "oh-my-pi/home", "codex/home"])
def test_a_history_with_no_waste_gives_no_findings(home, sample):
    install(sample, home)
    assert imported().requests
    assert scan(agents, clock.now()).whole.findings == []


def test_a_request_that_did_other_work_too_is_not_charged():
    plant = partial(stuck_loop, between=lambda one: one.call("ls", alongside=True))
    [found] = scanned(plant).recent.findings
    assert (found.pattern, found.cost_usd) == ("stuck_loop", None)


def test_a_stuck_loop_says_whether_it_was_nudged(monkeypatch):
    def nudge(folder):
        calls = count(1)

        def between(one):
            if next(calls) == 3:
                with monkeypatch.context() as then:
                    then.setattr(clock, "now", lambda: one.at + 500)
                    record.add("loops", Origin("claude-code", one.key, folder), "A loop.")

        return between

    [found] = scanned(
        partial(stuck_loop, results=[7] * 5, between=nudge("/work/shop/api")),
        lambda session: stuck_loop(partial(session, 1), between=nudge("/work/shop")),
        lambda session: stuck_loop(partial(session, 2), between=nudge("/work/shop-api")),
    ).recent.findings
    assert found.observation.endswith("3 loops. Handrail nudged it in 2.")
    assert [row.detail.split("; ")[1] for row in sorted(found.rows, key=lambda row: row.at)] == [
        "nudged, and 2 more calls followed",
        "nudged, and it ended",
        "no nudge on record",
    ]


def test_a_cost_is_counted_once():
    def loop_in_each_session(session):
        for _ in range(3):
            stuck_loop(session, command="pytest -q", error=MISSING)

    found = scanned(loop_in_each_session).recent
    costs = {one.pattern: one.cost_usd for one in found.findings}
    assert costs == pytest.approx({"stuck_loop": 6 * 0.015, "recurring_failure": 3 * 0.015})
    assert sum(costs.values()) == pytest.approx(found.spend_usd)


def test_an_unpriced_model_gives_no_price_rather_than_zero():
    [found] = scanned(partial(stuck_loop, model="house-model")).recent.findings
    assert (found.label, found.cost_usd, found.unpriced) == ("measured", None, 2)


def test_averaged_requests_are_not_assessed():
    found = scanned(partial(stuck_loop, share_of=3)).recent
    assert found.findings == []
    assessed = {check.pattern for check in found.checks if check.assessed}
    assert assessed == {"approval_waits", "corrections", "repeated_request"}


def test_a_server_that_reports_no_cache_is_not_assessed_for_cold_returns():
    found = scanned(lambda new: new().request(60_000).wait(9 * MINUTE).request(61_000)).recent
    [check] = [check for check in found.checks if check.pattern == "cold_return"]
    assert (found.findings, check.assessed, check.not_assessed) == ([], 0, 1)


def test_what_worked_next_is_the_line_to_copy():
    [found] = scanned(recurring_failure).recent.findings
    assert found.line == "Use `uv run pytest -q`, not `pytest -q`."


def test_old_waste_is_in_the_whole_history_only():
    found = scanned(stuck_loop, lambda session: session(40).request())
    assert (len(found.recent.findings), len(found.whole.findings)) == (0, 1)

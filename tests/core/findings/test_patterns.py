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
RULE = "Always use pnpm in this repository, never npm or yarn."


def cold_return(session, pause=6 * MINUTE, size=60_000, read=10_000, hour=0, **kind):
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
    for _ in range(5):
        session(project="/work/light").request(0, 0, 10_000)
    for _ in range(sessions):
        session(**kind).request(0, 0, size).request(0, size).request(0, size)


def never_used(session, sessions=10, called=False, days_apart=1):
    for number in range(sessions):
        one = session(number * days_apart).mark("mcp_listed", "jira").request()
    if called:
        one.subagent().call("", "other", name="mcp__jira__search")


def oversized_output(session, times=3, size=48_000, subject="git log"):
    for _ in range(times):
        session().call(subject, size=size).request(0, 0, 1000).request().request()


def unchanged_reread(session, results=(7, 7, 7), between=None):
    one = session()
    for result in results:
        one.call("a.py", "read", result=result, size=4000).call("b.py", "edit")
        if between:
            one.mark(between)
    one.request()


def stuck_loop(session, results=(7, 7, 7), command="make", between=lambda one: None, **request):
    one = session()
    for result in results:
        one.call(command, result=result, **request)
        between(one)


def recurring_failure(session, projects="aaa", error=MISSING, command="pytest -q"):
    for project in projects:
        session(project=f"/work/{project}").call(command, error=error).call("uv run pytest -q")


def edit_misses(session, edits=20, misses=3, error="String to replace not found in file."):
    one = session()
    for number in range(edits):
        one.call(f"{number}.py", "edit", error=error if number < misses else "")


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


def unattended_spend(session, tokens=600_000, usual=100_000, days=7, headless=True):
    for day in range(days):
        session(day, headless=True).request(usual)
    session(days, headless=headless).request(tokens)


def repeated_instruction(session, texts=(RULE, f"Again, {RULE}", f"Fix it. Please {RULE}"), **kind):
    for text in texts:
        session(prompt=text, **kind).request()


PLANTED = {
    cold_return: ("measured", 50_000 * (12.5 - 1) / 1e6),
    cache_switch: ("measured", 60_000 * (2.5 - 0.2) / 1e6),
    deep_context: ("measured", 3 * 2 * 160_000 * 1 / 1e6),
    heavy_start: ("estimated", 5 * 40_000 * (12.5 + 1 + 1) / 1e6),
    never_used: (None, None),
    oversized_output: ("estimated", 3 * 10_000 * (12.5 + 1 + 1) / 1e6),
    unchanged_reread: ("estimated", 1000 * ((10 + 3) + (10 + 1)) / 1e6),
    stuck_loop: ("measured", 2 * 0.015),
    recurring_failure: ("measured", 3 * 0.015),
    edit_misses: ("measured", 3 * 0.015),
    polling: ("measured", 4 * 0.015),
    # The fast tier is $8 and $40 a million, against $4 and $20.
    premium_settings: ("measured", 10 * (1000 * 4 + 100 * 20) / 1e6),
    costly_lookups: ("what-if", 5 * (0.015 - 0.003)),
    unattended_spend: ("measured", 6.005),
    repeated_instruction: (None, None),
}

NEAR_MISSES = [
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
    partial(heavy_start, size=40_000),
    partial(heavy_start, headless=True),
    partial(never_used, sessions=9),
    partial(never_used, called=True),
    partial(never_used, days_apart=2),
    partial(oversized_output, times=2),
    partial(oversized_output, size=39_000),
    partial(oversized_output, subject="screen.PNG"),
    partial(unchanged_reread, results=(7, 7, 8)),
    partial(unchanged_reread, between="compaction"),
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
    partial(edit_misses, edits=19),
    partial(edit_misses, edits=21),
    partial(edit_misses, error="The user rejected this edit."),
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
    partial(unattended_spend, tokens=490_000),
    partial(unattended_spend, usual=210_000),
    partial(unattended_spend, days=2),
    partial(unattended_spend, headless=False),
    partial(repeated_instruction, texts=[RULE] * 2),
    partial(repeated_instruction, texts=["Run the tests again, please."] * 3),
    partial(repeated_instruction, texts=[f"/review {RULE}"] * 3),
    partial(repeated_instruction, texts=[f"Why?\n```\n{RULE}\n```"] * 3),
    partial(repeated_instruction, texts=["Why?\ndef load(session: Session) -> Record | None:"] * 3),
    partial(repeated_instruction, headless=True),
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


def test_a_start_that_grew_by_a_quarter_is_heavy():
    def grow(session):
        for day, size in [(0, 20_000), (15, 25_000)] * 5:
            session(day).request(size)

    [found] = scanned(grow).recent.findings
    assert "25,000 tokens, up from 20,000" in found.observation
    assert found.cost_usd is None  # there is no lighter project to compare with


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
    assert [check.pattern for check in found.checks if check.assessed] == ["repeated_instruction"]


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


def test_a_repeated_rule_is_for_the_instruction_file_and_a_repeated_job_for_a_skill():
    job = partial(repeated_instruction, texts=["Commit this and write a short PR description."] * 4)
    skill, rule = scanned(repeated_instruction, job).recent.findings
    assert (skill.is_instruction, rule.is_instruction) == (False, True)
    assert skill.line.startswith("Write a skill")

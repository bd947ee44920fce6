"""The replay, on logs whose right answer can be worked out by hand."""

import pytest

from handrail_core import agents
from handrail_core.settings import file
from handrail_core.steering.savings import reach
from handrail_core.steering.savings.replay import kept, summary
from support.agents import billing
from support.agents.saving import EASY
from support.logs.agent_logs import imported, install
from support.logs.billed import START, Billed

PRICE = 3e-6


def replayed(everything=True):
    imported()
    return kept.renew(agents.connector, everything)


def tokens(usd):
    """At the input price."""
    return pytest.approx(usd / PRICE, rel=0.03)


def test_the_parts_add_up_to_the_logged_cost(home):
    log = Billed(home)
    log.call("Read", "/a.py", 10_000)
    log.call("Bash", "", 4000)
    log.pause(10)
    log.reply()
    made = replayed()
    paid = {part: share * made.input_cost_usd for part, share in made.parts.items()}
    assert tokens(made.input_cost_usd) == 1.25 * 64_000 + 0.1 * START
    assert tokens(paid["start"]) == (1.25 + 0.2) * START
    assert tokens(paid["file_reads"]) == (1.25 + 0.1) * 10_000
    assert tokens(paid["other_results"]) == 1.25 * 4000
    assert tokens(paid["cold_returns"]) == 1.15 * 30_000
    assert sum(made.parts.values()) == pytest.approx(1)


def test_it_agrees_with_the_bill_of_what_the_app_really_plans(home, agent, folding):
    agent.known |= {"tools": {}, "cache_minutes": 5}
    agent.prompt(EASY)
    agent.steps(60, size=8000)
    log = Billed(home)
    log.tokens, log.cached = 5010, 4400  # as the made-up agent's start, mostly cached
    log.reads(60).reply()
    ratio = billing.costs(agent.sent)[-1] / billing.costs(agent.plain)[-1]
    assert ratio < 0.8
    assert replayed().by_reflex["fold_history"].input_cost_ratio == pytest.approx(ratio, abs=0.02)


def test_an_edit_to_a_folded_file_is_charged_a_request_and_a_read(home):
    log = Billed(home).reads(8)
    log.pause(10)
    log.call("Edit", "/work/shop/7.py", 10)
    folding = replayed().by_reflex["fold_history"]
    assert tokens(folding.saved_usd) == 1.25 * 3 * 2000
    assert (folding.rereads, folding.cache_writes_usd) == (0, 0)

    log.call("Edit", "/work/shop/0.py", 10)
    folding = replayed().by_reflex["fold_history"]
    assert folding.rereads == 1
    assert tokens(folding.rereads_usd) == 0.1 * (START + 5 * 2000) + 1.25 * 2100


def test_shorter_lifetimes_gain_in_a_steady_session_and_lose_by_a_pause(home):
    log = Billed(home, minutes=60).reads(4, size=10_000)
    log.reply()
    verdict = replayed().by_reflex["cache_lifetimes"]
    assert (tokens(verdict.net_usd), verdict.gains_in) == (0.75 * 40_000, ["claude-code"])

    log.pause(10)
    log.reply()
    verdict = replayed().by_reflex["cache_lifetimes"]
    assert tokens(verdict.net_usd) == (0.75 - 1.15) * 40_000
    assert (verdict.gains_in, verdict.tag, verdict.sessions_at_a_loss) == ([], "No gain for you", 1)


def test_the_start_is_paid_for_an_hour_before_it_outlasts_a_pause(home):
    log = Billed(home)
    for minutes in (10, 10, 90, 0):
        log.reply()
        log.pause(minutes)
    verdict = replayed().by_reflex["cache_lifetimes"]
    assert tokens(verdict.saved_usd) == 1.15 * START
    assert tokens(verdict.cache_writes_usd) == 2 * 0.75 * START


@pytest.mark.parametrize("is_marked", [True, False])
def test_nothing_is_saved_on_what_the_agent_itself_has_dropped(home, is_marked):
    log = Billed(home).reads(8)
    if is_marked:
        log.row("system", subtype="compact_boundary")
    log.tokens, log.cached = START, 0
    log.pause(10)
    log.reply()
    assert replayed().by_reflex["fold_history"].net_usd == 0


def test_bound_thinking_holds_a_fold_back_until_the_turn_ends(home):
    Billed(home, model="claude-opus-5-5").reads(60).reply()
    assert replayed().by_reflex["fold_history"].net_usd == 0


def test_giving_effort_back_is_a_loss_and_no_server_is_asked(home, judge):
    log = Billed(home)
    log.prompt("Fix the typo")
    log.reads(4).reply()
    log.prompt("Explain what this service does for our customers")
    log.reply()
    assert tokens(replayed().by_reflex["effort"].net_usd) == -1.15 * (START + 8000)
    assert not judge.states("hard")


def test_a_saver_that_cannot_work_gains_nothing(home):
    install("codex/home", home)
    assert replayed().by_reflex["fold_history"].tag == "Not in your agents"
    Billed(home).reads(60)
    assert replayed().by_reflex["fold_history"].gains_in == ["claude-code"]
    reach.note("claude-code", was_shown=False)
    assert kept.fresh(everything=True) is None
    made = replayed()
    assert (made.input_cost_ratio, made.by_reflex["fold_history"].tag) == (1, "Cannot work here")


def test_what_has_no_price_is_left_out_until_it_gets_one(home):
    assert replayed().input_cost_ratio is None
    Billed(home, model="our-own").reads(3)
    made = replayed()
    assert (made.input_cost_ratio, made.parts, made.left_out) == (None, {}, 3)
    file.update({"history.prices": [{"model": "our-own", "input": 1, "output": 1}]})
    assert replayed().requests == 3


def test_the_latest_sessions_are_replayed_unless_all_are_asked_for(home, monkeypatch):
    monkeypatch.setattr(summary, "LATEST", 1)
    old = Billed(home).reads(2)
    Billed(home, "new", at=old.at + 86_400_000).reads(3)
    assert (replayed(everything=False).requests, replayed().requests) == (3, 5)
    assert kept.fresh(everything=False).requests == 3

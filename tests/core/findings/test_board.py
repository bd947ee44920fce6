"""From a finding to what the user does about it, and what came of that."""

import msgspec
import pytest

from handrail_core import agents, settings
from handrail_core.base.clock import DAY, HOUR, MINUTE
from handrail_core.base.errors import HandrailError
from handrail_core.findings import board, notice, responses
from handrail_core.findings.patterns import report, stakes, stuck_loop
from handrail_core.findings.patterns.scan import scan
from handrail_core.history import gains
from handrail_core.settings import file
from handrail_core.store.database import opened
from handrail_core.store.tables import Response
from support.logs.planted import planting
from support.logs.transcript import START, Transcript
from support.models.chat_server import FINDING, completion

NOW = START + 60 * DAY


@pytest.fixture(autouse=True)
def cents_count(monkeypatch):
    monkeypatch.setattr(stakes, "is_trivial", lambda *_: False)


def loop(one, command="make", **request):
    return [one.call(command, result=7, **request) for _ in range(3)]


def cold(one, size=200_000):
    return one.request(0, 0, size).wait(40 * MINUTE).request(0, 0, size)


def shown(now=NOW):
    return board.board(agents, scan(agents, now).recent)


def test_dismissed_stays_dismissed_when_the_pattern_recurs_until_it_is_restored():
    with planting() as session:
        loop(session())
    [advice] = shown().open
    responses.dismiss(agents, advice.key, NOW)
    with planting() as session:
        loop(session(1), "cargo build")
    assert (shown().open, len(shown().dismissed)) == ([], 1)
    responses.restore(advice.key)
    assert [one.waste.cases for one in shown().open] == [2]
    with pytest.raises(HandrailError, match="No finding"):
        responses.dismiss(agents, "nothing", NOW)


def test_a_reflections_repeats_merge_and_stay_dismissed_in_other_words(home, chat, reflect):
    Transcript(home).tasks(18)
    reflect()
    chat.body = completion(FINDING | {"suggestion": "Always name the files in your prompts."})
    reflect()
    [advice] = board.board(agents, None).open
    assert (advice.times, len(advice.finding.source_tasks)) == (2, 2)
    responses.dismiss(agents, advice.key, NOW)
    other = FINDING | {"observation": "Tests ran late.", "suggestion": "Run the tests first."}
    chat.body = completion(FINDING, other)
    reflect()
    assert [one.suggestion for one in board.board(agents, None).open] == ["Run the tests first."]


@pytest.mark.parametrize("place", [".claude/CLAUDE.md", "shop/CLAUDE.md", "shop/AGENTS.md"])
def test_advice_that_a_file_gave_first_is_hidden_with_its_reason(home, chat, reflect, place):
    (home / "shop").mkdir()
    (home / "shop" / "CLAUDE.md").write_text("@AGENTS.md\n")
    Transcript(home, cwd=str(home / "shop")).task()
    reflect()
    with planting() as session:
        loop(session(project=str(home / "shop")))
    line = scan(agents, NOW).recent.findings[0].line
    text = f"\ufeff# Rules\r\n- Always name the file in a prompt\r\n- {line}\r\n"
    (home / place).write_bytes(text.encode())
    assert shown().open == []
    assert [one.hidden for one in shown().hidden] == ["An instruction file already says this."] * 2
    responses.mark_tried(agents, shown().hidden[0].key, NOW)
    assert len(shown().tried) == len(shown().hidden) == 1
    assert (home / place).read_bytes() == text.encode()


def test_a_card_stays_when_its_line_is_pasted_so_that_a_follow_up_can_start(home):
    with planting() as session:
        loop(session())
    [advice] = shown().open
    (home / ".claude").mkdir(exist_ok=True)
    (home / ".claude/CLAUDE.md").write_text(advice.offer.line)
    assert [(one.key, one.in_file) for one in shown().open] == [(advice.key, True)]
    responses.mark_tried(agents, advice.key, NOW)
    assert shown().tried[0].follow_up.verdict == "waiting"


def test_opposite_advice_is_neither_merged_nor_hidden_by_a_dismissal(home, chat, reflect):
    Transcript(home).tasks(18)
    levels = [f"Use {level} effort for debugging." for level in ("high", "low", "medium")]
    for number, suggestion in enumerate(levels):
        chat.body = completion(FINDING | {"suggestion": suggestion})
        reflect()
        if number == 1:
            keys = {one.suggestion: one.key for one in board.board(agents, None).open}
            responses.dismiss(agents, keys[levels[0]], NOW)
    assert {one.suggestion for one in board.board(agents, None).open} == set(levels[1:])


@pytest.mark.parametrize(
    ("agent", "offered"), [("pi", "fold_history"), ("codex", ""), ("opencode", "")]
)
def test_a_saver_is_offered_only_where_it_has_a_lever_and_would_gain(monkeypatch, agent, offered):
    with planting() as session:
        loop(session(agent=agent))
    with opened():
        gains.store({"fold_history": ["pi", "codex"]})
    monkeypatch.setattr(stuck_loop, "PATTERN", stuck_loop.PATTERN._replace(reflex="fold_history"))
    assert shown().open[0].offer.reflex == offered


def test_an_offered_reflex_can_be_turned_on():
    with planting() as session:
        loop(session())
    file.update({"reflexes.loops": False})
    [advice] = shown().open
    responses.mark_tried(agents, advice.key, NOW, turn_on_reflex=True)
    assert settings.current().reflexes.loops
    assert [one.follow_up.verdict for one in shown().tried] == ["waiting"]


def test_today_has_three_things_and_one_is_from_a_reflection(home, reflect, now):
    Transcript(home).task()
    reflect()
    with planting() as session:
        cold(session())
        loop(session())
        loop(session(agent="codex"), input=5000)
        one = session()
        [one.call("sleep 9", input=100) for _ in range(5)]
    scan(agents, now())
    today = [one.waste and one.waste.pattern for one in board.worth_changing(agents, now())]
    assert today == ["cold_return", "stuck_loop", None]
    assert board.worth_changing(agents, now() + 15 * DAY)[2].waste.pattern == "polling"


def test_one_notification_a_day_and_none_with_nothing_new_to_say():
    with planting() as session:
        loop(session())  # three cents
    scan(agents, NOW)
    assert notice.take(agents, NOW) is None
    with planting() as session:
        cold(session())
    scan(agents, NOW)
    assert "after a break" in notice.take(agents, NOW)
    assert notice.take(agents, NOW + 2 * DAY) is None
    with planting() as session:
        loop(session(), input=100_000)
    scan(agents, NOW)
    assert notice.take(agents, NOW + 23 * HOUR) is None
    assert "repeated a call" in notice.take(agents, NOW + DAY)


def test_a_scan_is_due_only_when_the_archive_has_changed():
    assert report.wait_before_scan(NOW) is None
    with planting() as session:
        loop(session())
    assert report.wait_before_scan(NOW) == 0
    scan(agents, NOW)
    assert report.wait_before_scan(NOW + 9 * DAY) is None
    with planting() as session:
        session().request()
    assert [report.wait_before_scan(NOW + n * MINUTE) for n in (1, 2)] == [MINUTE, 0]


def sessions_of_ten_prompts(first_day, cold_returns, model="big"):
    with planting() as session:
        for day, count in enumerate(cold_returns, first_day):
            one = session(day)
            for number in range(9):
                one.prompt().request(0, 60_000, model=model)
                if number < count:
                    one.wait(40 * MINUTE).request(0, 0, 60_000, model)


def follow(before, after, model="big"):
    """The flagged period, days 23 to 50, has 60 cold returns per 100 prompts."""
    sessions_of_ten_prompts(10, before)
    sessions_of_ten_prompts(46, [6] * 5)
    [advice] = [one for one in shown().open if one.waste.pattern == "cold_return"]
    responses.mark_tried(agents, advice.key, NOW)
    sessions_of_ten_prompts(61, after, model)
    assert shown(NOW + 13 * DAY).tried[0].follow_up.verdict == "waiting"
    assert report.wait_before_scan(NOW + 14 * DAY) == 0
    return shown(NOW + 14 * DAY).tried[0].follow_up


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        ([3, 4, 3, 5, 3], [0, 1, 0, 1, 0], "lower"),
        ([0, 0, 0, 0, 0], [1, 2, 1, 2, 1], "lower than when found"),
        ([1, 3, 0, 2, 2], [2, 0, 1, 3, 1], "lower than when found"),
        ([9, 9, 9, 9, 9], [5, 7, 6, 6, 6], "no clear change"),
        ([9, 9, 9, 9, 9], [8, 8, 8, 8, 8], "higher"),
        ([3, 4, 3, 5, 3], [0, 0, 0, 0], "too little data"),
        ([], [0, 0, 0, 0, 0], "too little data"),
    ],
)
def test_fourteen_days_on_the_rate_is_compared_with_both_earlier_periods(before, after, verdict):
    result = follow(before, after)
    assert result.verdict == verdict
    assert (result.before.cases, result.before.opportunities) == (sum(before), 10 * len(before))
    assert (result.during.cases, result.during.opportunities) == (30, 50)
    assert (result.after.cases, result.after.opportunities) == (sum(after), 10 * len(after))


def test_a_verdict_is_given_once_and_names_what_else_changed():
    result = follow([4] * 5, [0] * 5, model="small")
    assert result.interval == (-60, -60)
    assert result.also_changed == ["The most used model went from big to small."]
    sessions_of_ten_prompts(67, [9] * 5)
    assert shown(NOW + 20 * DAY).tried[0].follow_up == result
    assert notice.take(agents, NOW + 20 * DAY).startswith("Two weeks on: lower.")


def test_restoring_a_dismissed_follow_up_keeps_its_result():
    result = follow([4] * 5, [0] * 5)
    [tried] = board.answered(dismissed=False)
    responses.dismiss(agents, tried.key, NOW + 15 * DAY)
    for _ in range(2):  # as from a page that was left open
        responses.restore(tried.key)
    assert [(one.at, one.follow_up) for one in board.answered(dismissed=False)] == [(NOW, result)]
    with pytest.raises(HandrailError, match="already tried"):
        responses.mark_tried(agents, tried.key, NOW)
    responses.delete_follow_up(tried.key)
    assert board.answered(dismissed=False) == []


def test_a_verdict_that_was_stored_with_two_periods_is_judged_again_with_three():
    result = follow([0] * 5, [1] * 5)
    with opened():
        old = msgspec.structs.replace(result, verdict="higher", during=None)
        Response.update(follow_up=msgspec.json.encode(old).decode()).execute()
    assert shown(NOW + 15 * DAY).tried[0].follow_up == result


def test_advice_with_no_rate_gets_the_users_own_verdict(home, reflect):
    Transcript(home).task()
    reflect()
    [advice] = board.board(agents, None).open
    responses.mark_tried(agents, advice.key, NOW)
    responses.judge(advice.key, helped=False)
    [tried] = board.board(agents, None).tried
    assert (tried.follow_up, tried.helped) == (None, False)

"""Asking a System One model."""

import json
import subprocess
import sys
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail_core.models import classifier
from handrail_core.models.classifier import Answer, Choice, Noul, line, wire
from handrail_core.settings import file
from support.app.program import wait_for
from support.models.system_one_server import recorded
from support.systems import is_private

DELETES = {"deletes": Noul("Does this command delete files?")}
ALL_KINDS = DELETES | {
    "tool": Choice("Which tool?", {"shell": "Runs a command", "web": "Fetches", "none": ""}),
}
TOKEN = "ghp_" + "a1B2" * 9


def ask(state="rm -rf build", questions=DELETES, project=None, seconds=30):
    return classifier.ask(state, questions, project=project, seconds=seconds)


def test_importing_loads_no_heavy_library():
    code = "import sys, handrail_core.models.classifier; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"httpx", "numpy", "onnxruntime", "pydantic", "keyring"} & set(loaded)


def test_with_no_model_everything_is_unknown():
    assert not classifier.can_answer()
    assert ask() == {"deletes": None}


def test_a_recorded_reply_of_both_kinds(system_one):
    system_one.choose()
    system_one.replay("llamacpp-systemone", "mixed_object_state")
    answers = ask({"command": "rm -rf build"}, ALL_KINDS)
    assert answers["deletes"] == Answer(0.028720323581885105, model="standin")
    assert (answers["tool"].choice, round(answers["tool"].value, 3)) == ("web", 0.904)
    (body,) = system_one.bodies
    assert body["questions"]["tool"]["criteria"]["none"] == "none"


def test_the_request_is_the_one_that_llama_cpp_accepted(system_one):
    system_one.choose(model="standin", api_key="dummy-key")
    ask()
    assert system_one.bodies == [recorded("llamacpp-systemone", "noul")["request"]]
    assert system_one.keys == ["Bearer dummy-key"]


@pytest.mark.parametrize("letter", ["x", "語"])
def test_large_batches_are_split_within_the_portable_limits(system_one, letter):
    system_one.choose(state_characters=8000)
    options = {f"o{number}": letter * 999 for number in range(24)}
    questions = {f"n{number}": Noul(f"Is it {number}?") for number in range(70)}
    questions |= {f"c{number}": Choice(f"Which {number}?", options) for number in range(20)}
    assert all(ask({"long": letter * 99_999, "short": "kept"}, questions).values())
    for body in system_one.bodies:
        assert len(body["questions"]) <= 32
        assert len(wire.encode(body)) <= 60 * 1024
        assert (body["state"]["short"], len(body["state"]["long"])) == ("kept", 7996)


def test_a_question_that_some_server_would_refuse_is_not_sent(system_one):
    system_one.choose()
    assert ask(questions={"one": Choice("Which?", {"only": ""})}) == {"one": None}
    assert system_one.bodies == []


def test_verdicts_are_cached(system_one):
    system_one.choose()
    assert ask() == ask()
    ask(questions=ALL_KINDS)
    assert [list(body["questions"]) for body in system_one.bodies] == [
        ["deletes"],
        ["tool"],
    ]


def test_simultaneous_checks_of_one_state_merge(monkeypatch):
    monkeypatch.setattr(line, "GATHER_SECONDS", 0.5)
    sent = []

    def send(state, questions):
        sent.append((state, len(questions)))
        return {name: Answer(len(one.instructions)) for name, one in questions.items()}

    shared = line.Line(send)
    checks = [("a", "?"), ("a", "??"), ("a", "?"), ("b", "???")]
    verdicts = [shared.submit(state, {"q": Noul(text)}, 30)["q"] for state, text in checks]
    assert [verdict.result().value for verdict in verdicts] == [1, 2, 1, 3]
    assert sorted(sent) == [("a", 2), ("b", 1)]


def test_threads_get_their_own_answers(system_one):
    system_one.choose()
    system_one.chance = lambda state, name, question: int(state) / 100
    got = {}
    threads = [
        threading.Thread(target=lambda n=n: got.update({n: ask(str(n % 4))["deletes"].value}))
        for n in range(24)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert got == {n: n % 4 / 100 for n in range(24)}
    assert len(system_one.bodies) == 4


def test_a_stalled_server_costs_one_deadline_and_then_none(system_one):
    system_one.choose()
    known = ask("known")
    system_one.stalled.add("judge")
    assert ask("first", seconds=0.6) == {"deletes": None}
    wait_for(lambda: len(system_one.bodies) == 2 and not classifier.can_answer(), seconds=5)
    assert ask("second", seconds=3600) == {"deletes": None}
    assert ask("known") == known
    assert len(system_one.bodies) == 2


@pytest.mark.parametrize(
    "reply",
    [
        (500, "oops"),
        (302, ""),
        (200, "<html>"),
        (200, "[" * 100_000),
        (200, b"\xff\xfe"),
        (200, {"answers": []}),
        *((200, {"answers": {"deletes": {"noul": odd}}}) for odd in (7, -1, "0", None, False)),
        (200, '{"answers": {"deletes": {"noul": NaN}}}'),
    ],
    ids=lambda reply: str(reply)[:50],
)
def test_nonsense_is_unknown_and_stops_further_calls(system_one, reply):
    system_one.choose()
    system_one.override = lambda body: reply
    assert ask() == ask("another") == {"deletes": None}
    assert len(system_one.bodies) == 1
    assert not classifier.can_answer()


def test_after_a_pause_a_fixed_question_tries_the_server():
    now, states, is_down = [0], [], [True]

    def send(state, questions):
        states.append(state)
        if is_down[0]:
            raise line.Outage("down")
        return dict.fromkeys(questions, Answer(1))

    shared = line.Line(send, lambda: now[0])
    assert shared.submit("private", DELETES, 1)["deletes"].result() is None
    is_down[0], now[0] = False, line.FIRST_PAUSE_SECONDS - 1
    assert shared.submit("private", DELETES, 1) == {}
    now[0] += 1
    assert shared.submit("private", DELETES, 1) == {}
    wait_for(lambda: shared.is_up(1))
    assert states == ["private", "The sky is blue."]
    assert shared.submit("private", DELETES, 1)["deletes"].result() == Answer(1)


@pytest.mark.parametrize("fault", ["fails", "stalls"])
def test_the_fallback_model_answers_within_the_same_deadline(system_one, fault):
    system_one.choose(fallback_model="spare")
    if fault == "stalls":
        system_one.stalled.add("judge")
    system_one.override = lambda body: (500, "") if body["model"] == "judge" else None
    assert ask(seconds=3)["deletes"].model == "spare"


def test_a_state_that_is_too_long_is_shortened_once(system_one):
    system_one.choose()
    refusal = (400, {"detail": {"error_type": "max_tokens_exceeded"}})
    system_one.override = lambda body: refusal if len(body["state"]) > 500 else None
    assert ask("word " * 1000)["deletes"]
    assert len(system_one.bodies) == 2


def test_a_firewall_that_dislikes_one_text_is_no_outage(system_one):
    system_one.choose()
    system_one.override = lambda body: (403, "<html>") if "curl" in body["state"] else None
    assert ask("curl") == {"deletes": None}
    assert ask()["deletes"]


def test_requests_and_the_debug_log_are_scrubbed(system_one, home):
    log = home / "debug.jsonl"
    system_one.choose(api_key="plainwordsonly", debug_log=str(log))
    questions = {"q": Choice(f"Is {TOKEN} fine?", {TOKEN: f"uses {TOKEN}", "none": ""})}
    assert ask({"text": f"{TOKEN} plainwordsonly \ud800"}, questions)["q"].choice == TOKEN
    system_one.override = lambda body: (401, {"error": "bad: plainwordsonly"})
    ask()
    assert [json.loads(row).get("failure") for row in log.read_text().splitlines()] == [
        None,
        "auth",
    ]
    for text in (json.dumps(system_one.bodies), log.read_text()):
        assert TOKEN[:12] not in text
        assert "plainwordsonly" not in text
    assert is_private(log)


def test_nothing_is_sent_for_an_excluded_project(system_one, home):
    system_one.choose()
    file.update({"privacy.excluded_projects": [str(home / "private")]})
    inside = home / "private" / "src"
    assert ask(project=inside) == {"deletes": None}
    assert classifier.judge("Fix the typo in the title", project=inside).source == "rules"
    assert not classifier.can_answer(inside)
    assert system_one.bodies == []
    assert ask(project=home / "public")["deletes"]


def test_an_unset_key_variable_sends_nothing(system_one):
    system_one.choose(api_key="{env:NOT_SET}")
    assert ask() == {"deletes": None}
    assert system_one.bodies == []


_FIELDS = st.sampled_from(["noul", "probabilities", "shell", "web", *ALL_KINDS])
_VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.floats(0, 1) | st.text(max_size=2),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_FIELDS, inner, max_size=3),
    max_leaves=6,
)


@given(
    st.dictionaries(st.sampled_from(list(ALL_KINDS)), st.dictionaries(_FIELDS, _VALUES, max_size=2))
)
def test_any_reply_gives_sound_answers_or_none(given_answers):
    (sent,) = wire.bodies("m", "state", ALL_KINDS, 100, "")
    for answer in wire.answers({"answers": given_answers}, sent, ALL_KINDS, "").values():
        assert 0 <= answer.value <= 1

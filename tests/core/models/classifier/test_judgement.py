"""Judging prompts, with a System One model, the built-in model, or neither."""

import runpy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail_core.base.worker import Worker
from handrail_core.models import classifier
from handrail_core.models.classifier import TOOL_GROUPS, Skill, builtin, rules
from handrail_core.models.classifier.builtin import model_files
from support.app.program import ROOT, wait_for
from support.models.system_one_server import install_minilm

LABELLED = runpy.run_path(str(ROOT / "training" / "labelled.py"))
SKILL_CASES = LABELLED["read_skill_cases"](ROOT / "training" / "test-skills.txt")
SKILLS = SKILL_CASES[0][2]
HARD = "Design a sharded, replicated queue that survives network partitions."


@pytest.fixture(autouse=True)
def children(monkeypatch):
    """The built-in model's processes. Each test has its own, soon idle."""
    started, start = [], Worker._start
    monkeypatch.setattr(builtin, "MODEL", builtin.Model(idle_seconds=0.5))
    monkeypatch.setattr(Worker, "_start", lambda self: started.append(start(self)) or started[-1])
    yield started
    wait_for(lambda: all(child.returncode is not None for child in started))


def judge(prompt, skills=(), seconds=60, **options):
    return classifier.judge(prompt, skills, project=None, seconds=seconds, **options)


@pytest.mark.parametrize(
    ("involved", "hard", "level"),
    [(0.1, 0.1, "low"), (0.9, 0.1, "medium"), (0.5, 0.5, "medium"), (0.2, 0.9, "high")],
)
def test_complexity_from_a_system_one_model(system_one, involved, hard, level):
    system_one.choose()
    system_one.chance = lambda state, name, question: {"involved": involved, "hard": hard}[name]
    judged = judge("Add a search box", tools=False)
    assert (judged.complexity, judged.source, judged.tool_groups) == (
        level,
        "system_one",
        TOOL_GROUPS,
    )


@pytest.mark.parametrize("has_model", [True, False])
def test_one_batch_holds_the_groups_and_a_shortlist_of_skills(system_one, has_model):
    if has_model:
        install_minilm()
    system_one.choose()
    system_one.chance = lambda state, name, question: (
        0.9 if name in ("read", "edit") or "ffmpeg" in question["instructions"] else 0.1
    )
    judged = judge("Compress this video", SKILLS)
    assert (judged.tool_groups, judged.skills) == (("edit", "read"), ("video-tools",))
    (body,) = system_one.bodies
    assert len(body["questions"]) == 2 + 6 + 6


@pytest.mark.parametrize("prompt", ["continue", "Yes, go ahead!", "that didn’t work", "继续", ""])
def test_a_follow_up_is_not_judged(system_one, prompt):
    system_one.choose()
    assert judge(prompt, SKILLS) == classifier.Judgement(follow_up=True)
    assert system_one.bodies == []


@pytest.mark.parametrize("prompt", ["continue with the Raft port", "fix the tests", "Shard it"])
def test_a_short_task_is_no_follow_up(prompt):
    assert not classifier.is_follow_up(prompt)


def test_rules_alone_keep_every_tool_and_leave_skills_open():
    assert judge(HARD, SKILLS) == classifier.Judgement("high")
    assert judge("Don't redesign the sharding, just fix the typo").complexity == "low"
    assert judge("Add a search box").complexity is None
    assert judge("Use the jira skill for this", SKILLS).skills == ("jira",)


def test_the_built_in_default_stands_in_for_a_failed_server(system_one):
    install_minilm()
    system_one.choose()
    system_one.override = lambda body: (500, "")
    judged = judge(HARD, SKILLS)
    assert (judged.complexity, judged.source) == ("high", "builtin")
    assert judged.skills is not None


def test_the_built_in_default_meets_its_bar_on_the_test_files():
    install_minilm()
    rows = LABELLED["read_prompts"](ROOT / "training" / "test-prompts.txt")
    judged = [(row, judge(row.text)) for row in rows]
    right = [got.complexity == row.level for row, got in judged if got.complexity]
    assert len(right) >= len(rows) / 3
    assert sum(right) >= 0.75 * len(right)
    assert all(row.groups in (*got.tool_groups, "-") for row, got in judged)

    picks = [(wanted, judge(text, skills).skills) for text, wanted, skills in SKILL_CASES]
    found = [got[:1] == (wanted,) for wanted, got in picks if wanted]
    needless = [bool(got) for wanted, got in picks if not wanted]
    assert sum(found) >= 0.6 * len(found)
    assert sum(needless) <= 0.25 * len(needless)


def test_the_model_loads_on_demand_and_its_process_ends_when_idle(children):
    install_minilm()
    assert children == []
    assert judge(HARD, seconds=0).source == "rules"  # the load holds nobody
    assert judge(HARD).source == "builtin"
    wait_for(lambda: children[0].returncode == 0)
    assert judge(HARD).source == "builtin"
    assert len(children) == 2


def test_onnxruntime_leaves_no_telemetry_files(home):
    install_minilm()
    assert judge(HARD).source == "builtin"
    assert [path.name for path in home.iterdir()] == [".handrail"]


def test_a_damaged_model_is_tried_once(children, caplog):
    install_minilm()
    with (model_files.folder() / "tokenizer.json").open("r+b") as damaged:
        damaged.write(b"garbage")
    assert judge(HARD).source == judge(HARD).source == "rules"
    assert len(children) == 1
    assert "The built-in classifier failed" in caplog.text


def test_odd_text_is_judged():
    install_minilm()
    odd = [Skill("\ud800", ""), Skill("x", "\0\n" * 9999)]
    for prompt in ("caf\udce9 \0 menu", "word " * 400_000, "not " * 5000):
        assert judge(prompt, odd).source == "builtin"


@given(st.text() | st.lists(st.sampled_from(["no", "don't", "just", ",", ".", "\n"])).map(" ".join))
def test_cues_can_be_read_from_any_text(text):
    assert rules.level(rules.cues(text)) in (None, "low", "high")


@pytest.mark.parametrize(
    "prompt",
    [
        "why is CI red?",
        "review this PR",
        "where is the leak?",
        "what's going on with the build",
        "address the comments",
        "is this ok to merge?",
        "make it nicer",
        "add caching",
        "set up CI",
        "run the tests and fix what you find",
        "rename things so that they work",
        "the login is acting up again",
        "为什么重命名失败了",
    ],
)
def test_a_short_open_ended_prompt_can_never_be_low(prompt):
    assert not rules.cues(prompt).may_be_low
    assert judge(prompt).complexity != "low"


@pytest.mark.parametrize(
    "prompt",
    ["Can you please commit this?", "fix the typo in the readme", "Change the port to 8081."],
)
def test_one_small_definite_act_may_be_low(prompt):
    assert rules.cues(prompt).may_be_low

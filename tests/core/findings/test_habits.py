"""What the patterns about a person's habits propose, and how findings are ranked."""

import json

import pytest

from handrail_core import agents
from handrail_core.base import clock
from handrail_core.base.clock import MINUTE
from handrail_core.findings import board
from handrail_core.findings.patterns import harmless, shell
from handrail_core.findings.patterns.scan import scan
from handrail_core.history import repositories
from handrail_core.models.classifier.skills import read_skills
from support.agents.real_agents import save
from support.logs.planted import planting
from support.models.system_one_server import install_minilm, needs_runtime


def shown():
    return board.board(agents, scan(agents, clock.now()).recent)


def only(pattern):
    [found] = [one for one in scan(agents, clock.now()).recent.findings if one.pattern == pattern]
    return found


@pytest.mark.parametrize(
    "command",
    [
        "rm a.txt",
        "mv a b",
        "sed -i s/a/b/ a",
        "sort -o a a",
        "find . -name x",
        "rg --pre ./x y",
        "awk 1 a",
        "npm run lint",
        "python x.py",
        "xargs ls",
        "cat a > b",
        "ls $(./x)",
        "ls & ./x",
        "PAGER=./x git log",
        "git -c core.pager=./x log",
        "git log --output=a",
        "git diff --ext-diff",
        "git branch -D x",
        "git stash",
        "git checkout .",
        "git add -A",
        "git fetch origin",
        "gh api repos/a/b",
        "gh pr merge 1",
        "lsof",
    ],
)
def test_no_rule_is_made_for_what_can_lose_work_or_run_code(command):
    assert not any(map(harmless.rule_for, shell.steps(command)))


def test_rules_are_for_harmless_commands_that_were_never_refused():
    commands = ["mkdir -p a", "git log --oneline -5 2>&1 | head -3", "gh pr view 7", "cat ~/x"]
    with planting() as session:
        for command in [*commands, "sed -i s/a/b/ a"] * 3:
            session().call(command, takes=2 * MINUTE)
        session().call("cd x && gh pr view 8", reason="Not now")
        session().call("a.py", "edit", takes=300 * MINUTE)
    found = only("approval_waits")
    rules = ["Bash(mkdir *)", "Bash(git log --oneline -5)", "Bash(head *)"]
    assert json.loads(found.line) == {"permissions": {"allow": rules}}
    assert found.lost_ms == (15 * 2 + 60) * MINUTE
    assert "Edits were 1 h 0 min" in found.suggestion
    assert found.suggestion.endswith("would spare 12 min.")


def test_a_handover_is_advised_only_for_a_break_between_turns():
    with planting() as session:
        session().call("./slow.sh", takes=90 * MINUTE, write=200_000).request(0, 0, 200_000)
        one = session().request(0, 0, 200_000)
        for _ in range(3):
            one.wait(10 * MINUTE).prompt().request(0, 0, 200_000)
    [advice] = shown().open
    assert json.loads(advice.offer.line) == {"promptCacheTtl": "1h"}
    # Three rewrites are spared. The other three writes cost $20 a million instead of $12.50.
    assert advice.waste.saving_usd == pytest.approx(3 * 0.2 * 11.5 - 3 * 0.2 * 7.5)


def test_the_checks_to_run_include_tests_only_if_the_user_found_them_failing():
    with planting() as session:
        for _ in range(3):
            one = (
                session().call("a.py", "edit").call("cd /work/shop && uv run ruff check", error="E")
            )
            one.call("uv run ruff format").call("uv run pytest -q 2>&1 | tail -5")
    assert "`uv run ruff format && uv run ruff check` and" in only("failing_checks").line
    with planting() as session:
        session(prompt="the tests are failing")
        session(prompt="fix tests")
    found = only("failing_checks")
    assert "check && uv run pytest -q` and" in found.line
    assert found.observation.endswith("You had to report a failing check twice.")


def test_a_correction_is_gathered_from_refusals_interruptions_and_prompts():
    with planting() as session:
        session().call("git commit", reason="no, I did not say commit anything")
        session().request().mark("interruption").prompt("Wait, don't commit yet")
        session(prompt="Rename the flag. Never commit without asking me.")
        session().request().mark("interruption").prompt("commit the files")
    found = only("corrections")
    assert (found.cases, found.line, found.project) == (3, "Don't commit yet.", "/work/shop")
    assert "no, I did not say commit anything" in found.quotes


def test_an_act_that_is_refused_for_different_reasons_is_a_correction():
    with planting() as session:
        for reason in ("CI is red", "Let me look first", "wrong branch"):
            session().call("git add . && git push origin x", reason=reason)
    assert only("corrections").line == "Run `git push` only when I ask for it."


@needs_runtime
def test_the_built_in_model_groups_by_meaning():
    with planting() as session:
        for reason in (
            "don't mock the database in tests",
            "use a real db rather than fakes or stubs in the test",
        ):
            session().call("test_a.py", "edit", reason=reason)
    assert scan(agents, clock.now()).recent.findings == []
    install_minilm()
    assert only("corrections").cases == 2


def test_a_skill_is_drafted_from_the_turns_and_a_programs_prompts_are_left_out(home):
    with planting() as session:
        for number, text in enumerate(
            ["Open a PR", "create a pull request", "make a PR please"] * 2
        ):
            one = session(prompt=text).call("ls").call(f"git push -u origin fix-{number}")
            one.call("gh pr create --fill").prompt("Summarise the day", source="program")
    found = only("repeated_request")
    save(home / "skills" / found.skill / "SKILL.md", found.line)
    assert [skill.name for skill in read_skills(home / "skills")] == [found.skill]
    assert "1. `git push`\n2. `gh pr create`\n" in found.line
    assert found.cases == 6


@pytest.mark.parametrize(
    ("typed", "line"),
    [
        (
            "can we add tests for this?",
            "Whenever you change behaviour, add tests without being asked.",
        ),
        ("It is slow. Measure before changing anything", "Measure before changing anything."),
    ],
)
def test_a_way_of_working_becomes_an_instruction_and_no_skill(typed, line):
    with planting() as session:
        for _ in range(4):
            session(prompt=typed)
    assert only("repeated_request").line == line


def test_only_what_the_user_added_and_never_used_is_switched_off(home):
    for name in ("quince", "pear", "medlar"):
        save(home / ".claude" / "skills" / name / "SKILL.md", "Makes jam.")
    skills = (
        "quince",
        "pear",
        "medlar",
        "simplify",
        "shop:a",
        "seo:a",
        "seo:b",
        "handrail:reflect",
    )
    with planting() as session:
        for _ in range(10):
            one = session()
            for name in skills:
                one.mark("skill_listed", name, 400)
            for name in ("jira", "figma", "ide"):
                one.mark("mcp_listed", name, 800)
            one.request()
        one.mark("skill_used", "pear").mark("skill_used", "seo:b").call("cat medlar/SKILL.md")
        one.subagent().call("", "other", name="mcp__figma__search")
    found = only("heavy_start")
    assert found.observation.endswith("about 400 tokens: jira, quince, shop:a.")
    assert json.loads(found.line) == {
        "permissions": {"deny": ["mcp__jira"]},
        "skillOverrides": {"quince": "user-invocable-only"},
    }


def test_one_finding_for_a_repository_with_paths_relative_to_it():
    with planting() as session:
        for top in ("/work/shop", "/work/shop/.claude/worktrees/a", "/work/shop/.worktrees/b"):
            for path in (f"{top}/src/big.py", f"{top}/data.json", "/tmp/out.txt"):
                session(project=top).call(path, "read", size=48_000).request()
    repositories.settle()
    found = only("oversized_output")
    assert found.project == "/work/shop"
    assert found.line.endswith("in: `src/big.py`, `data.json`.") or found.line.endswith(
        "in: `data.json`, `src/big.py`."
    )


def test_time_outranks_a_little_money_and_the_trivial_and_the_eleventh_are_hidden():
    with planting() as session:
        loop = session()
        for _ in range(3):
            loop.call("make", result=7)
            session().call("a.py", "edit", takes=20 * MINUTE)
        for number in range(10):
            for _ in range(3):
                session(project=f"/work/p{number}").call("x", error="x: not found", input=40_000)
    found = shown()
    assert [one.waste.pattern for one in found.open] == ["approval_waits"] + [
        "recurring_failure"
    ] * 9
    reasons = {one.waste.pattern: one.hidden.split()[0] for one in found.hidden}
    assert reasons == {"recurring_failure": "Ten", "stuck_loop": "Little"}

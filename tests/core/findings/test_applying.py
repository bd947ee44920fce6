"""Apply and its undo, on files as people really keep them."""

import json
import random

import pytest

from handrail_core import agents
from handrail_core.base import clock
from handrail_core.base.clock import MINUTE
from handrail_core.base.errors import HandrailError
from handrail_core.contracts.levers import Setting
from handrail_core.findings import board
from handrail_core.findings.patterns.scan import scan
from handrail_core.runtime import additions, applying
from support.agents.real_agents import save
from support.logs.planted import planting

LINE = "Never use npm."


def the_finding():
    [advice] = board.board(agents, scan(agents, clock.now()).recent).open
    return advice.key


@pytest.fixture
def shop(home):
    (home / "shop").mkdir()
    return home / "shop"


@pytest.fixture
def rule(shop):
    with planting() as session:
        for _ in range(3):
            session(project=str(shop), prompt=LINE).request()
    return the_finding()


@pytest.fixture
def allow(home):
    (home / ".claude").mkdir()
    with planting() as session:
        for _ in range(3):
            session().call("mkdir a", takes=10 * MINUTE)
    return the_finding()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (None, f"{LINE}\n"),
        ("", f"{LINE}\n"),
        ("# Shop", f"# Shop\n\n{LINE}\n"),
        ("\ufeff# Shop\r\n", f"\ufeff# Shop\r\n\r\n{LINE}\r\n"),
    ],
)
def test_a_line_is_shown_written_followed_up_and_undone(shop, rule, before, after):
    file = shop / "CLAUDE.md"
    if before is not None:
        file.write_bytes(before.encode())
    [change] = applying.plan(rule)
    assert f"+{LINE}" in change.diff()
    assert file.exists() == (before is not None)

    applying.apply(rule, clock.now(), [change.stamp()])
    [tried] = board.answered(dismissed=False)
    assert (file.read_bytes().decode(), tried.is_applied) == (after, True)
    assert tried.follow_up.pattern == "corrections"
    with pytest.raises(HandrailError, match="applied already"):
        applying.apply(rule, clock.now())

    applying.undo(rule)
    assert (file.read_bytes().decode() if file.exists() else None) == before
    assert the_finding() == rule


def test_undo_keeps_what_was_written_since(shop, rule):
    save(shop / "CLAUDE.md", "# Shop\n")
    applying.apply(rule, clock.now())
    save(shop / "CLAUDE.md", f"# Our shop\n\n{LINE}\n\nBe brief.\n")
    applying.undo(rule)
    assert (shop / "CLAUDE.md").read_text() == "# Our shop\n\nBe brief.\n"


def test_a_new_file_never_hides_the_shared_one(shop, rule):
    save(shop / "AGENTS.md", "Be brief.\n")
    assert [change.path.name for change in applying.plan(rule)] == ["AGENTS.md"]


def test_nothing_is_written_or_followed_up_if_the_file_changed_since_it_was_shown(shop, rule):
    [change] = applying.plan(rule)
    save(shop / "CLAUDE.md", "New.\n")
    with pytest.raises(HandrailError, match="no longer the one"):
        applying.apply(rule, clock.now(), [change.stamp()])
    assert ((shop / "CLAUDE.md").read_text(), the_finding()) == ("New.\n", rule)


@pytest.mark.posix
def test_a_link_is_followed_only_to_markdown_and_a_failed_write_starts_nothing(shop, rule, home):
    save(home / "profile", "PATH=/bin\n")
    (shop / "CLAUDE.md").symlink_to(home / "profile")
    with pytest.raises(HandrailError, match="not Markdown"):
        applying.apply(rule, clock.now())
    (shop / "CLAUDE.md").unlink()
    (shop / "CLAUDE.md").symlink_to(home / "gone" / "AGENTS.md")
    with pytest.raises(HandrailError, match="missing"):
        applying.apply(rule, clock.now())
    assert the_finding() == rule


def test_a_repository_that_is_gone_is_not_made(shop, rule):
    shop.rmdir()
    with pytest.raises(HandrailError, match="not on this machine"):
        applying.apply(rule, clock.now())


def test_a_skill_never_replaces_one_and_leaves_no_folder(shop):
    with planting() as session:
        for _ in range(4):
            session(project=str(shop), prompt="Review the branch").request()
    [change] = applying.apply(key := the_finding(), clock.now())
    assert change.path == shop / ".claude" / "skills" / "review-branch" / "SKILL.md"
    applying.undo(key)
    assert list(shop.iterdir()) == []
    save(change.path, "Mine.")
    with pytest.raises(HandrailError, match="There is a skill"):
        applying.apply(key, clock.now())


def test_settings_from_the_command_line(home, allow, handrail):
    file = home / ".claude" / "settings.json"
    save(file, '{\n  "model": ')
    with pytest.raises(HandrailError, match=r"settings\.json, line 2"):
        applying.apply(allow, clock.now())
    save(file, before := '{\n  // mine\n  "model": "opus"\n}\n')
    [change] = handrail.json("reflect", "apply", allow, "--dry-run")["changes"]
    assert ('"Bash(mkdir *)"' in change["diff"], file.read_text()) == (True, before)
    handrail.run("reflect", "apply", allow)
    assert "Bash(mkdir *)" in file.read_text()
    handrail.run("reflect", "undo", allow)
    assert file.read_text() == before


def test_settings_are_taken_out_to_the_byte_and_the_users_own_stay():
    dice = random.Random(18)
    pool = [Setting(("permissions", kind), rule) for kind in ("allow", "deny") for rule in "ab"]
    pool += [Setting(("skills",), "off", "pear"), Setting((), "1h", "ttl")]
    parts = {"permissions": {"allow": ["a", "z"]}, "skills": {"pear": "on"}, "ttl": "5m", "x": []}
    for _ in range(200):
        own = dict(dice.sample(sorted(parts.items()), dice.randint(1, 4)))
        before = dice.choice(["", "\ufeff"]) + json.dumps(own, indent=dice.choice([None, 2, "\t"]))
        before = before.replace("\n", dice.choice(["\n", "\r\n"]))
        after, added = additions.add_settings(before, dice.sample(pool, 3))
        assert json.loads(after.lstrip("\ufeff")).get("ttl") == "5m" or "ttl" not in own
        assert additions.take_out(after, added) == before

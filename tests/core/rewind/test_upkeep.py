"""Thinning, and the store that checkpoints share with snapshots."""

import base64
import os
import random
import threading

import pytest

from handrail_core.base import clock
from handrail_core.rewind import comparison, keeper, upkeep
from handrail_core.snapshots import checkpoints, contents, manifests
from support.rewinding.shop import Shop, lines

pytestmark = pytest.mark.posix


@pytest.fixture
def shop(home, monkeypatch):
    monkeypatch.setattr(keeper, "HOOK_SECONDS", 60)
    return Shop(home)


@pytest.fixture
def wait(monkeypatch):
    """Moves the clock by so many days, and has the app do its chores."""

    def move(days):
        now = clock.now
        monkeypatch.setattr(clock, "now", lambda: now() + int(days * clock.DAY))
        upkeep.thin(only_daily=True)
        manifests.prune_if_due()

    return move


def noise(seed):
    return base64.b64encode(random.Random(seed).randbytes(50_000)).decode()


def turn(shop, prompt, name, text):
    shop.prompt(prompt)
    shop.agent_writes(name, text)


def prompts(shop):
    return [told.turn.prompt for told in shop.turns()]


def test_old_turns_go_with_their_contents_and_the_rest_stays(shop, wait):
    turn(shop, "old", "a.txt", "first")
    (first,) = checkpoints.blobs()
    turn(shop, "older", "a.txt", "second")
    wait(10)
    turn(shop, "new", "a.txt", "third")
    wait(5)
    wait(1.1)
    assert prompts(shop) == ["new"]
    assert contents.read(first) is None
    shop.rewind()
    assert shop.read("a.txt") == "second"
    wait(20)
    wait(1.1)
    assert (prompts(shop), checkpoints.blobs(), contents.sizes()) == ([], set(), {})


@pytest.mark.parametrize("days", [400, -400])
def test_a_clock_that_was_wrong_for_a_while_costs_nothing(shop, wait, days):
    turn(shop, "kept", "src/app.py", "changed")
    for jump in (0, days, 0.5, -days, 1.1):
        wait(jump)
    shop.rewind()
    assert shop.read("src/app.py") == lines("app")


def test_over_the_limit_the_only_copy_goes_last(shop, wait, monkeypatch):
    shop.write("mine.txt", noise("mine"))
    turn(shop, "spoil", "mine.txt", "gone")
    for number in range(5):
        turn(shop, f"draft {number}", "draft.txt", noise(number))
    manifests.discard(lambda snapshot: True)  # those of undo, which have a limit of their own
    monkeypatch.setattr(upkeep, "LARGEST_STORE", 170_000)
    wait(0.01)
    assert prompts(shop) == ["draft 4", "spoil"]
    assert sum(contents.sizes().values()) < 170_000
    shop.rewind(shop.turns()[-1].turn.id)
    assert shop.read("mine.txt") == noise("mine")


def test_copies_of_an_idle_projects_files_go_before_the_only_copy(shop, wait, monkeypatch):
    shop.write("mine.txt", noise("mine"))
    shop.write("still-there.txt", noise("there"))
    turn(shop, "spoil", "mine.txt", "gone")
    turn(shop, "more", "a.txt", "a")
    monkeypatch.setattr(upkeep, "LARGEST_STORE", 70_000)
    wait(2)
    assert sum(contents.sizes().values()) < 70_000
    shop.rewind(shop.turns()[-1].turn.id)
    assert shop.read("mine.txt") == noise("mine")


def test_neither_kind_of_pruning_takes_what_the_other_needs(shop, wait):
    shop.write("notes.md", "shared")
    shop.prompt()
    (blob,) = checkpoints.blobs()
    files = [manifests.SavedFile("/elsewhere/notes.md", blob, 0o644)]
    manifests.save(manifests.Snapshot("a1", clock.now(), files))
    wait(10)
    manifests.discard(lambda snapshot: True)
    assert contents.read(blob) == b"shared"
    manifests.save(manifests.Snapshot("b2", clock.now(), files))
    wait(5)
    wait(1.1)
    assert (checkpoints.blobs(), contents.read(blob)) == (set(), b"shared")


def test_a_damaged_book_has_pruning_keep_all_contents(shop):
    turn(shop, "one", "a.txt", "kept")
    (blob,) = checkpoints.blobs()
    os.utime(contents.folder() / blob, (1, 1))
    checkpoints.file().write_bytes(b"damaged" * 1000)
    manifests.prune_if_due(at_once=True)
    assert contents.read(blob) == b"kept"


def test_what_is_pruned_under_a_slow_checkpoint_is_copied_again(shop, monkeypatch):
    def prune_once(self):
        monkeypatch.setattr(comparison.Comparison, "_copy_staged", usual)
        for name in contents.sizes():
            os.utime(contents.folder() / name, (1, 1))
        manifests.prune_if_due(at_once=True)
        assert contents.sizes() == {}

    usual = comparison.Comparison._copy_staged
    monkeypatch.setattr(comparison.Comparison, "_copy_staged", prune_once)
    shop.write("notes.md", "mine")
    shop.prompt()
    assert list(map(contents.read, checkpoints.blobs())) == [b"mine"]


def test_quitting_does_not_wait_for_a_long_checkpoint(home, monkeypatch):
    stuck, app = threading.Event(), keeper.Keeper()
    monkeypatch.setattr(keeper.Recorder, "record", lambda self: stuck.wait(60) and keeper.Outcome())
    monkeypatch.setattr(keeper, "QUIT_SECONDS", 0.01)
    others = set(threading.enumerate())
    Shop(home, app).prompt()
    app.rest(at_once=True)
    (thread,) = [one for one in set(threading.enumerate()) - others if one.name == "rewind"]
    assert thread.daemon
    stuck.set()
    thread.join()

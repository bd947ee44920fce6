"""Where the guard is only unsure, a copy takes the place of the question."""

import pytest

from handrail_core.contracts.events import Shell
from handrail_core.guard import record
from handrail_core.guard.preview import preview
from handrail_core.settings import file
from handrail_core.snapshots import manifests, undo

UNSURE = "some-tool --stale | xargs rm -rf"


def verdicts(space, command):
    """The hook's, and that of `handrail check`."""
    return {space.before(command).verdict, preview(Shell(command), str(space.dirty)).verdict}


def test_it_passes_is_listed_and_what_went_comes_back(space):
    notes = (space.dirty / "notes.md").read_bytes()
    assert verdicts(space, UNSURE) == {"pass"}
    assert "not known until it runs" in record.recent(passes=True)[0].reason
    (space.dirty / "notes.md").unlink()
    undo.undo(None, space.dirty)
    assert (space.dirty / "notes.md").read_bytes() == notes


@pytest.mark.parametrize(
    "command",
    [
        f"{UNSURE}; git reset --hard",
        f"{UNSURE}; rm notes.md",
        f"rm notes.md; {UNSURE}",
        f"{UNSURE} && git stash drop",
        f"{UNSURE} && dropdb shop",
        "ls -l drafts/*.md | awk '{print $9}' | xargs rm",
    ],
)
def test_a_known_loss_still_asks(shared, command):
    assert verdicts(shared, command) == {"ask"}


def test_it_asks_with_rewind_off(shared):
    file.update({"reflexes.rewind": False})
    assert verdicts(shared, UNSURE) == {"ask"}


def test_it_asks_when_a_file_is_too_large_to_copy(space):
    with (space.dirty / "film.mov").open("wb") as film:
        film.truncate(manifests.LARGEST_SNAPSHOT + 1)
    assert verdicts(space, UNSURE) == {"ask"}


def test_it_asks_when_the_snapshot_cannot_be_saved(shared, monkeypatch):
    def full(snapshot):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(manifests, "save", full)
    assert shared.before(UNSURE).verdict == "ask"

"""Which steps count as having lost work."""

import pytest

from handrail_core.snapshots import undo
from support.rewinding.shop import lines

pytestmark = pytest.mark.posix


@pytest.fixture
def shop(shop):
    shop.write("src/app.py", lines("app") + "my own new line\n")
    shop.write("notes.md", lines("note"))
    shop.write("shop.db", "\0" + "rows" * 100)
    shop.write(".env", "KEY=secret\n")
    return shop


@pytest.mark.parametrize(
    "script",
    [
        "echo stub > notes.md",
        "echo A=b > .env",
        "rm notes.md shop.db",
        ": > shop.db",
        "git checkout -q src",
    ],
)
def test_a_loss_is_told_and_undo_brings_it_back(script, shop):
    before = shop.tree()
    shop.agent_runs(script)
    (said,) = shop.said
    assert said.note.startswith(said.notice)
    done = undo.undo(None, shop.root)
    assert f"`handrail undo {done.id}`" in said.notice
    assert shop.tree() == before


@pytest.mark.parametrize(
    "script",
    [
        "sed -i.log 's/note1 /first /; s/my own new line/better/' notes.md src/app.py",
        "sed -i.log 's/^/    /; s/ = /=/' notes.md",
        "git add -A && git commit -qm work",
        "git stash -qu",
        "mkdir docs && mv notes.md docs",
        "head -10 notes.md > a.md && tail -10 notes.md > b.md && rm notes.md",
        "git checkout -qb other",
        "rm src/cart.py",
    ],
)
def test_ordinary_work_is_silent(script, shop):
    shop.agent_runs(script)
    assert shop.said == []


def test_an_agents_own_file_goes_in_silence_but_not_anothers(shop):
    shop.agent_writes("own.py", lines("own"))
    shop.agent_writes("other.py", lines("other"), session="two")
    shop.agent_runs("rm own.py")
    assert shop.said == []
    assert undo.undo(None, shop.root).restored == [f"{shop.root}/own.py"]
    shop.agent_runs("rm other.py")
    assert "other.py" in shop.said[0].notice

"""What the book holds follows the user's wishes for their data."""

import json
import zipfile

import pytest

from handrail_core.base import paths
from handrail_core.runtime.data import export, forget
from handrail_core.settings import file, known_secrets
from handrail_core.snapshots import checkpoints, contents
from handrail_core.store import rescrub
from support.rewinding.shop import Shop

pytestmark = pytest.mark.posix


def is_stored(word):
    files = [path.read_bytes() for path in paths.home().rglob("*") if path.is_file()]
    files += [contents.read(name) for name in contents.sizes()]
    return any(word.encode() in content for content in files)


def test_a_forgotten_project_goes_and_is_then_covered_with_no_text(shop):
    shop.write("notes.md", "my own notes")
    shop.prompt("Feed the aardvark")
    shop.agent_runs("echo aardvark > pet.txt")
    shop.agent_runs("rm pet.txt")
    assert forget.plan("shop").checkpoints == 1
    forget.forget("shop")
    assert not is_stored("aardvark")
    shop.agent_runs("rm notes.md # walrus")
    shop.rewind()
    assert shop.read("notes.md") == "my own notes"
    shop.prompt("Feed the walrus")
    shop.agent_runs("touch new.txt # walrus")
    assert not is_stored("walrus")


def test_other_projects_lose_only_what_concerns_it(home):
    shop, acme = Shop(home), home / "acme"
    acme.mkdir()
    for prompt, script in [
        ("Keep me", "touch a"),
        (f"Compare the aardvark with {acme}", "touch b"),
        ("Copy the aardvark", "ls ../acme/ > c"),
    ]:
        shop.prompt(prompt)
        shop.agent_runs(script)
    shop.prompt("Edit the aardvark")
    shop.agent_writes("../acme/pet.txt", "aardvark")
    shop.rewind(shop.turns()[1].turn.id)
    assert "4 Rewind turns" in forget.forget(str(acme)).note()
    shop.prompt(f"Look at the aardvark in {acme} again")
    assert not is_stored("aardvark")
    assert b"acme" not in checkpoints.file().read_bytes()
    assert [told.turn.prompt for told in shop.turns()] == ["", "", "", "Keep me"]


def test_a_later_secret_is_scrubbed_and_the_turn_can_still_be_rewound(shop):
    shop.prompt("Sign in with aardvark")
    shop.agent_runs("touch new.txt # aardvark")
    known_secrets.remember("word", "aardvark")
    assert rescrub.catch_up() == []
    assert not is_stored("aardvark")
    assert shop.rewind().removed == [f"{shop.root}/new.txt"]


def test_a_damaged_book_is_named_as_one_that_may_keep_a_secret(home):
    (paths.folder() / checkpoints.file().name).write_bytes(b"damaged" * 1000)
    assert rescrub.catch_up(again=True) == [str(checkpoints.file())]


def test_an_export_lists_the_changes_without_their_contents(home):
    shop = Shop(home)
    shop.prompt("Write notes")
    shop.agent_writes("notes.md", "aardvark")
    with zipfile.ZipFile(export.export(home).path) as archive:
        row = json.loads(archive.read("rewind.jsonl"))
        assert not any(b"aardvark" in archive.read(name) for name in archive.namelist())
    assert (row["prompt"], row["file"]) == ("Write notes", f"{shop.root}/notes.md")


def test_an_excluded_project_is_covered(home):
    file.update({"privacy.excluded_projects": ["shop"]})
    shop = Shop(home)
    shop.agent_runs("touch new.txt")
    assert len(shop.turns()) == 1

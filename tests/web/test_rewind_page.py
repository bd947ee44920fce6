"""The Rewind page in Chromium, on real repositories."""

import os
import re
import sys

import pytest
from playwright.sync_api import expect

from handrail_core.base import paths
from handrail_core.rewind import turns
from handrail_core.rewind.comparison import LARGEST_FILE
from handrail_core.settings import file
from handrail_core.snapshots import checkpoints
from support.app.program import api
from support.rewinding.shop import Shop, lines
from support.window.browser import browser_page, go, press, settle


def rewind_page(link, *errors, **options):
    return browser_page(link.replace("#/", "#/rewind"), errors, **options)


def agree(page, files):
    press(page.get_by_role("dialog"), f"Rewind {files}")
    expect(page.get_by_role("dialog")).to_have_count(0)
    return page.get_by_role("region", name="What the rewind did")


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def test_a_turn_a_step_a_file_and_a_version_go_back(home, handrail):
    shop = Shop(home)
    start = shop.tree()
    file.update({"reflexes.rewind": False})
    with rewind_page(handrail.serve().link) as page:
        expect(page.get_by_text("No turn to rewind yet")).to_be_visible()
        press(page, "Turn on")
        expect(page.get_by_text("Rewind is off")).to_have_count(0)
        shop.prompt("Rename a value")
        shop.agent_runs("sed -i s/value3/three/ src/app.py src/cart.py")
        shop.agent_writes("notes.md", "draft\n")
        changed = shop.tree()
        app = page.locator(".change", has_text="src/app.py")
        expect(app.locator(".removed")).to_have_text("4app3 = value3")  # with its line's number
        expect(app.locator(".added")).to_have_text("4app3 = three")

        press(page, "Rewind turn…")
        expect(page.get_by_role("dialog").locator("ins").first).to_have_text("app3 = value3")
        assert shop.tree() == changed
        expect(agree(page, "3 files")).to_contain_text("Removed notes.md.")
        expect(page.get_by_role("region", name="What the rewind did")).to_be_focused()
        assert shop.tree() == start
        press(page.get_by_role("status"), "Take back…")
        agree(page, "3 files")
        assert shop.tree() == changed

        follow(page, re.compile("^Rename a value"))
        follow(page, "sed -i")
        page.reload()
        expect(page.locator(".change")).to_have_count(2)
        press(page, "Rewind src/cart.py…")
        agree(page, "1 file")
        assert shop.tree() == changed | {"src/cart.py": start["src/cart.py"]}
        press(page, "Rewind step…")
        agree(page, "1 file")
        assert shop.tree() == start | {"notes.md": changed["notes.md"]}

        follow(page, "Versions of src/app.py")
        versions = page.get_by_role("list", name="Versions").get_by_role("listitem")
        expect(versions).to_have_count(5)
        press(versions.nth(3), "Put back…")
        agree(page, "1 file")
        assert shop.tree()["src/app.py"] == changed["src/app.py"]
        page.go_back()
        expect(page.get_by_role("button", name="Rewind step…")).to_be_visible()


def test_doubts_conflicts_gaps_and_late_changes_are_told(home, handrail):
    shop = Shop(home)
    with (shop.root / "dump.sql").open("wb") as large:
        large.truncate(LARGEST_FILE + 1)
    shop.prompt("Tidy up")
    with shop.call(session="two"), shop.call():
        shop.write("notes.md", "whose?\n")
    shop.agent_runs("sed -i s/value3/three/ src/app.py src/cart.py")
    shop.run("sed -i s/three/mine/ src/app.py")
    with rewind_page(handrail.serve().link) as page:
        expect(page.get_by_role("status")).to_contain_text("dump.sql: it is too large")
        press(page, "Rewind turn…")
        dialog = page.get_by_role("dialog")
        expect(dialog.get_by_role("status")).to_contain_text(
            ["notes.md: another session had", "src/app.py: it has been changed since"]
        )
        shop.run("echo late >> src/cart.py")
        before = shop.tree()
        press(dialog, "Rewind 2 files")
        expect(dialog.get_by_role("alert")).to_contain_text("nothing was rewound")
        expect(dialog.get_by_role("region", name="What has changed")).to_be_focused()
        expect(dialog).to_contain_text("later changes stay")
        assert shop.tree() == before
        expect(agree(page, "2 files")).to_contain_text("left as they are:src/app.py")
    assert shop.read("src/cart.py") == lines("cart") + "late\n"
    assert "mine" in shop.read("src/app.py")


@pytest.mark.skipif(sys.platform != "linux", reason="only there can a file have such names")
def test_odd_names_and_long_lists_by_keyboard_in_a_narrow_window(home, handrail):
    shop = Shop(home, with_git=False)
    odd = [os.fsdecode(b"caf\xe9"), os.fsdecode(b"caf\xe8"), "a\nb", "gpj\u202e.exe", "#?&%2f `x`"]
    shop.prompt("Odd names")
    with shop.call():
        for name in odd:
            shop.write(name, "one\n")
    for number in range(20):
        shop.prompt(f"Turn {number}")
        shop.agent_writes("long.txt", lines(f"n{number}_", 200))
    shop.prompt("Many files")
    shop.agent_runs("touch made{100..159}")
    with browser_page(handrail.serve().link, viewport={"width": 800, "height": 600}) as page:
        go(page, "today")
        keys = page.keyboard
        keys.press("Control+2")
        page.get_by_role("link", name="Many files").focus()
        keys.press("Enter")
        expect(page.get_by_role("region", name="Details")).to_be_focused()
        follow(page, "Next files")
        expect(page.locator(".change")).to_have_count(10)
        follow(page, "Back to the list")
        page.get_by_role("link", name="Many files").focus()
        keys.press("ArrowDown")
        keys.press("Enter")
        expect(page.get_by_role("heading", name="Turn 19")).to_be_visible()
        press(page, "Show more (100 lines left)")
        expect(page.locator("ins")).to_have_count(200)
        keys.press("Control+[")
        follow(page, "Older")
        follow(page, "Odd names")
        expect(page.locator(".change .toggle")).to_have_text(
            ["#?&%2f `x`", r"a\nb", r"caf\xe8", r"caf\xe9", r"gpj\u202e.exe"]
        )
        press(page, r"Rewind caf\xe9…")
        expect(agree(page, "1 file")).to_contain_text(r"Removed caf\xe9.")
        assert [name in shop.tree() for name in odd] == [False, True, True, True, True]
        follow(page, "Back to the list")
        page.get_by_role("searchbox").press_sequentially("LONG")
        follow(page, re.compile("^long.txt$"))
        expect(page.get_by_role("list", name="Versions").locator("li")).to_have_count(20)


def test_only_what_is_recorded_and_was_shown_can_be_asked_for(home, handrail):
    shop = Shop(home)
    shop.agent_writes("a.md", "first\n")
    shop.agent_writes("b.md", "second\n")
    link, before = handrail.serve().link, shop.tree()
    found = api(link, "rewind")
    project, id = found["project"], found["turns"][0]["id"]
    a, b = (row["key"] for row in api(link, f"rewind/turns/{id}")["files"])
    [of_b] = api(link, f"rewind/projects/{project}/files/{b}")["versions"]
    for asked in (
        {"project": project, "file": a, "version": of_b["key"]},
        {"project": project, "file": str(shop.root / "b.md"), "version": of_b["key"]},
        {"id": id, "file": "a.md"},
        {"id": id, "path": "a.md"},
        {"id": ""},
    ):
        assert api(link, "rewind/preview", **asked).keys() == {"error"}
    seal = api(link, "rewind/preview", id=id, file=a)["seal"]
    assert api(link, "rewind", id=id, seal=seal).keys() == {"changed"}
    assert shop.tree() == before

    with rewind_page(link, "status of 400") as page:
        settle(page)
        go(page, f"rewind?project={project}&turn=gone")
        expect(page.get_by_role("alert")).to_contain_text("No turn or step has the id gone")
        go(page, "rewind?project=gone")
        follow(page, "Show the latest")
        expect(page.get_by_role("button", name="Rewind turn…")).to_be_visible()


def test_the_demo_rewinds_its_own_files_and_no_others(home, handrail, monkeypatch):
    shop = Shop(home)
    monkeypatch.setenv("HANDRAIL_HOME", str(shop.root / "handrail"))  # inside a repository
    link = handrail.serve("demo").link
    sample = paths.home() / "demo" / "sample-shop"
    with rewind_page(link) as page:
        follow(page, "Write down what is left to do")
        expect(page.get_by_role("heading", name="Write down")).to_be_visible()
        press(page, "Rewind turn…")
        agree(page, "1 file")
    assert "Launch notes" in (sample / "notes.md").read_text()
    assert not checkpoints.file().exists()

    with monkeypatch.context() as patch:  # as if a hook had been pointed at the demo
        patch.setenv("HANDRAIL_HOME", str(sample.parent))
        shop.agent_writes("mine.md", "real\n")
        with turns.opened() as book:
            [told] = turns.listed(book, shop.root.as_posix(), 1)
    assert "only its own files" in api(link, "rewind", id=told.turn.id)["error"]

    handrail.run("stop")
    handrail.run("uninstall", "--purge", "--yes")
    assert not paths.home().exists()

"""Health, export and forgetting a project, on the Settings page."""

import zipfile

from playwright.sync_api import expect

from handrail_core.base import paths
from handrail_core.base.locks import lock
from handrail_core.runtime.data import forget
from handrail_core.settings import file
from support.logs.transcript import Transcript
from support.window.browser import browser_page, press, visit


def test_export_forget_and_the_health_checks(home, handrail, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    Transcript(home).task("Keep this")
    Transcript(home, "other", cwd="/work/acme").task()
    link = handrail.serve().link.replace("#/", "#/settings/data")
    with browser_page(link, expected_errors=["status of 400"]) as page:
        expect(page.get_by_label("Forget a project").locator("option")).to_have_count(2)
        page.get_by_label("Save in").fill("~/missing")
        press(page, "Export")
        expect(page.get_by_role("alert")).to_contain_text("is not a folder")
        page.get_by_label("Save in").fill("~")
        press(page, "Export")
        expect(page.get_by_label("Export")).to_contain_text("Wrote")
        with zipfile.ZipFile(next(home.glob("*.zip"))) as archive:
            assert b"Keep this" in archive.read("excerpt.csv")

        page.get_by_label("Project to forget").fill(" acme ")
        press(page, "Forget…")
        expect(page.get_by_role("dialog")).to_contain_text("1 session, 1 task")
        page.keyboard.press("Enter")  # lands on Cancel
        expect(page.get_by_role("button", name="Forget…")).to_be_focused()
        assert "/work/acme" in forget.projects()
        press(page, "Forget…")
        with lock("import"):  # the deletion waits for this
            press(page, "Delete and forget")
            expect(page.get_by_role("button", name="Cancel")).to_be_disabled()
            for _ in range(3):
                page.keyboard.press("Escape")
            expect(page.get_by_role("button", name="Deleting…")).to_be_visible()
        expect(page.get_by_text("is forgotten")).to_be_visible()
        assert forget.projects() == ["/work/shop"]
        press(page, "Import again /work/acme")
        expect(page.get_by_label("Forget a project").locator("option")).to_have_count(2)

        file.update({"reflexes.guard": False})
        visit(page, "Health")
        press(page, "Run the checks")
        checks = page.get_by_role("listitem")
        expect(checks.filter(has_text="Guard: Not set up")).not_to_contain_text("handrail config")
        press(page, "Turn on Guard")
        expect(checks.filter(has_text="Guard: Works")).to_be_visible()
        press(page, "Connect… Claude Code")
        press(page, "Make this change")
        expect(checks.filter(has_text="Claude Code: Works")).to_be_visible()
        expect(checks.filter(has_text="Window")).to_contain_text("/bin/handrail open --print")
        press(page, "Add to PATH… Command")
        expect(page.get_by_role("dialog")).to_contain_text("Create ~/.local/bin/handrail")
        press(page, "Make this change")
        expect(checks.filter(has_text="Command: Works")).to_be_visible()
        expect(checks.filter(has_text="Window")).to_contain_text("~/.local/bin/handrail open")

        paths.settings_file().write_text("[reflexes\n")
        press(page, "Check again")
        expect(checks.filter(has_text="Database: Works")).to_be_visible()
        expect(checks.first).to_contain_text("Settings: Fault")
        expect(checks.first).to_contain_text("Fix:")

"""The Guard page in Chromium, on the running app."""

from playwright.sync_api import expect

from handrail_core.guard import grants
from support.guarding.guard import Workspace
from support.window.browser import browser_page


def test_undo_allow_once_rules_and_trying_a_command(handrail, home):
    space = Workspace(home / "workspace")
    notes = space.dirty / "notes.md"
    text = notes.read_text()
    payload = space.payload("rm notes.md # <img src=x> API_TOKEN=hunter2secret")
    link = handrail.serve().link
    with browser_page(link, expected_errors=["400"]) as page:
        page.evaluate("location.hash = '#/guard'")
        stops = page.get_by_role("region", name="Recent stops")
        expect(stops).to_contain_text("Nothing has been stopped")

        assert "ask" in handrail.hook("claude-code", payload)
        expect(stops).to_contain_text("<img src=x> API_TOKEN=[redacted")
        expect(stops).to_contain_text("1 untracked file: notes.md")
        stops.get_by_role("button", name="Allow once").click()
        stops.get_by_role("button", name="Withdraw").click()
        expect(stops).not_to_contain_text("Allowed once")
        assert grants.still_open() == set()
        stops.get_by_role("button", name="Allow once").click()
        expect(stops).to_contain_text("run the same command again")
        assert handrail.hook("claude-code", payload) == ""

        notes.unlink()
        expect(stops).to_contain_text("Let through")
        stops.get_by_role("button", name="Undo").first.click()
        page.get_by_role("dialog").get_by_role("button", name="Put back").click()
        expect(stops).to_contain_text("Put back ~/")
        assert notes.read_text() == text
        stops.get_by_role("button", name="Take back").click()
        expect(stops).to_contain_text("Removed ~/")
        assert not notes.exists()

        handrail.hook("claude-code", space.payload("dropdb shop"))
        expect(stops.get_by_text("There is no undo.")).to_be_visible()

        trial = page.get_by_role("region", name="Try a command")
        trial.get_by_label("Command").fill("git reset --hard")
        trial.get_by_label("Folder").fill("/no/such")
        page.keyboard.press("Enter")
        expect(trial.get_by_role("alert")).to_contain_text("not a folder")
        trial.get_by_label("Folder").fill(str(space.dirty))
        page.keyboard.press("Enter")
        expect(trial).to_contain_text("4 edited files")

        rules = page.get_by_role("region", name="Your rules")
        rules.get_by_label("Command to allow").fill("git reset --hard")
        rules.get_by_role("button", name="Add rule").click()
        expect(rules.get_by_role("listitem")).to_contain_text("everywhere")
        trial.get_by_role("button", name="Check").click()
        expect(trial).to_contain_text("Would pass")
        expect(trial).to_contain_text("It would lose 4 edited files")
        rules.get_by_role("button", name="Remove").click()
        expect(rules.get_by_role("listitem")).to_have_count(0)

        page.get_by_role("button", name="Pause for 15 minutes").click()
        expect(page.get_by_role("button", name="Resume")).to_be_visible()
        trial.get_by_role("button", name="Check").click()
        expect(trial).to_contain_text("would run unchecked")
    assert handrail.json("rules") == []

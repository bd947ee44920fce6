"""The Today and Findings pages, in Chromium."""

import msgspec
import pytest
from playwright.sync_api import expect

from handrail_core import settings
from handrail_core.base import clock
from handrail_core.findings.follow_up import FollowUp, Side
from handrail_core.settings import file
from handrail_core.store.database import opened
from handrail_core.store.tables import Response
from support.agents.real_agents import save
from support.logs.planted import planting
from support.logs.transcript import Transcript
from support.window.browser import browser_page, press, visit

MARKUP = "<img src=x onerror=alert(1)>"


def test_the_demo_shows_findings_computed_from_its_sample(handrail):
    with browser_page(handrail.serve("demo").link.replace("#/", "#/today"), ["400"]) as page:
        expect(page.locator(".finding")).to_have_count(3)
        expect(page.locator(".finding").first).to_contain_text("Repeated request")
        page.get_by_role("link", name="All findings").click()
        expect(page.get_by_text("Bash(gh pr view *)")).to_be_visible()
        press(page.locator(".finding").first, "Apply…")
        expect(page.get_by_text("The demo changes no file")).to_be_visible()
        second = page.locator(".finding h3").nth(1).inner_text()
        page.get_by_role("button", name="Dismiss").first.press("Enter")
        expect(page.locator(".finding:focus h3")).to_have_text(second)
        page.locator(".checks summary", has_text="Repeated request").click()
        expect(page.locator("details[open]")).to_contain_text("sessions assessed")


def test_from_a_pattern_to_its_rows_its_reflex_and_its_follow_up(home, handrail):
    log = Transcript(home)
    log.prompt()
    for _ in range(301):  # 300 repeats, at $0.0045 each
        log.tool("Bash", {"command": f"make '{MARKUP}'"}, "no", failed=True)
    handrail.run("config", "set", "reflexes.loops", "false")
    with browser_page(handrail.serve().link.replace("#/", "#/findings")) as page:
        card = page.locator(".finding")
        expect(card.locator(".price")).to_have_text("$1.35 measured waste")
        card.get_by_text("Sessions and formula").click()
        expect(card.get_by_role("row").last).to_contain_text("<img src=x")
        press(card, "Copy")
        expect(card.get_by_role("button", name="Copied")).to_be_visible()

        press(card, "Dismiss")
        expect(page.get_by_text("Nothing to change")).to_be_visible()
        expect(page.locator(".stats")).to_contain_text("Measured waste$1.35")
        assert handrail.json("reflect", "patterns")["findings"] == []
        page.locator("summary", has_text="1 dismissed").click()
        press(page, "Restore")

        press(card, "Turn on the loops reflex")
        expect(page.get_by_label("What you tried")).to_contain_text("There will be no verdict")
        assert settings.current().reflexes.loops


def test_a_correction_is_applied_after_its_change_is_shown_and_undone(home, handrail):
    rule, file = "Never write tags by hand", home / "shop" / "CLAUDE.md"
    save(file, f"{MARKUP}\n")
    with planting() as session:
        for _ in range(3):
            session(project=str(file.parent), prompt=rule).request()
    with browser_page(handrail.serve().link.replace("#/", "#/findings"), ["400"]) as page:
        expect(page.get_by_label("Your words")).to_have_text(rule)
        press(page, "Apply…")
        dialog = page.get_by_role("dialog")
        expect(dialog).to_contain_text(f"{MARKUP}++{rule}.")
        save(file, "# Shop\n")
        dialog.get_by_role("button", name="Apply").click()
        expect(dialog).to_contain_text("no longer the one that was shown")
        dialog.get_by_role("button", name="Apply").click()
        expect(page.get_by_label("What you tried")).to_contain_text("Applied on")
        assert file.read_text() == f"# Shop\n\n{rule}.\n"

        press(page, "Undo…")
        dialog.get_by_role("button", name="Undo").click()
        expect(page.get_by_label("Your words")).to_be_visible()
        assert file.read_text() == "# Shop\n"


def test_a_finished_follow_up_gives_its_rates_and_terms(handrail):
    sides = {"before": Side(0, 200, 6), "during": Side(30, 200, 6, 50, 5)}
    sides |= {"after": Side(5, 200, 5, 40, 1), "interval": (-16.04, -9.0)}
    plan = FollowUp("stuck_loop", 1, "tool calls", ["pi"], "", 0, "lower than when found", **sides)
    with opened():
        words = {"key": "loops", "observation": "Loops", "suggestion": "Stop"}
        Response.create(**words, tried_at=clock.now(), follow_up=msgspec.json.encode(plan))
    with browser_page(handrail.serve().link.replace("#/", "#/findings")) as page:
        tried = page.get_by_label("What you tried")
        press(tried, "Dismiss")
        page.locator("summary", has_text="1 dismissed").click()
        press(page, "Restore")
        expect(tried).to_contain_text("Fell from 15.0 to 2.5 per 100 tool calls")
        expect(tried.locator("tbody td:last-child")).to_have_text(["0.0", "15.0", "2.5"])
        expect(tried).to_contain_text("-16.0 to -9.0 per 100 tool calls (90% interval)")
        expect(tried).to_contain_text("Interruptions went from 10.0 to 2.5 per 100 prompts.")
        press(tried, "Delete follow-up…")
        press(page.get_by_role("dialog"), "Delete follow-up")
        expect(tried).to_have_count(0)


def test_excluding_a_project_listing_a_secret_and_catching_up(home, handrail, chat):
    Transcript(home).task("Use marigoldmeadow").tasks(7)
    Transcript(home, "other", cwd="/work/acme").task("HIDDEN")
    handrail.run("reflect", "model", "openai-compatible/smol", "--base-url", chat.url)
    with browser_page(handrail.serve().link.replace("#/", "#/settings/privacy")) as page:
        page.get_by_label("Project to exclude").fill("acme")
        press(page, "Exclude")
        page.get_by_label("Secret to scrub").fill("marigoldmeadow")
        page.get_by_label("Call it").fill("staging")
        press(page, "Add secret")
        expect(page.get_by_label("Secrets")).to_contain_text("staging")
        visit(page, "Reflection")
        page.get_by_label("Provider").select_option("agent/codex")
        expect(page.get_by_text("your global AGENTS.md")).to_be_visible()

        visit(page, "Findings")
        press(page, "Catch up…")
        expect(page.get_by_text("8 tasks in 2 runs")).to_be_visible()
        assert chat.bodies == []
        press(page, "Catch up")
        expect(page.get_by_text("8 of 8 tasks reviewed")).to_be_visible()
        expect(page.get_by_text("said 2 times")).to_be_visible()
    assert not any(word in "".join(chat.bodies) for word in ("HIDDEN", "marigold"))


@pytest.mark.posix
def test_accepting_the_fuller_payload_a_failed_save_and_ones_own_agent(
    home, handrail, chat, monkeypatch
):
    Transcript(home).task("Tidy the checkout page", "Shall I do 1 or 2?").task("1")
    (home / "claude").touch(0o700)
    monkeypatch.setenv("PATH", f"{home}:/usr/bin:/bin")
    file.update({"reflection.model": "openai-compatible/smol", "reflection.base_url": chat.url})
    chat.pages["/v1/models"] = 200, {"data": [{"id": "smol"}]}
    with browser_page(handrail.serve().link.replace("#/", "#/findings"), ["400"]) as page:
        press(page, "See what is new…")
        expect(page.locator("mark", has_text="Shall I do 1 or 2?")).to_be_visible()
        assert not settings.current().reflection.send_context
        press(page, "Send this from now on")
        expect(page.get_by_text("See what is new…")).to_have_count(0)
        assert settings.current().reflection.send_context

        visit(page, "Settings")
        visit(page, "Reflection")
        press(page, "Save model")
        expect(page.get_by_text("Saved. No text")).to_be_visible()
        chat.pages["/v1/models"] = 401, b""
        press(page, "Save model")
        expect(page.get_by_role("alert")).to_contain_text("Nothing was saved")
        expect(page.get_by_text("Saved. No text")).to_have_count(0)

        press(page, "Use my Claude Code")
        expect(page.get_by_text("Saved. No text")).to_be_visible()
        assert settings.current().reflection.model == "agent/claude-code"

from playwright.sync_api import expect

from handrail_core import settings
from handrail_core.base import clock
from handrail_core.runtime import readings
from support.logs.transcript import Transcript
from support.window.browser import browser_page, press


def test_a_limit_opens_to_its_sessions_and_a_budget_can_be_set(home, handrail):
    Transcript(home, at=clock.now() - clock.MINUTE).task("Mend <b>the</b> basket")
    handrail.run("sync")
    window = {"used_percentage": 85, "resets_at": clock.now() // 1000 + 3600}
    readings.note_status_line({"rate_limits": {"five_hour": window}})
    with browser_page(handrail.serve().link.replace("#/", "#/settings/limits")) as page:
        card = page.get_by_role("region", name="Limits")
        expect(card.get_by_role("listitem")).to_contain_text(["Claude Code 5-hour limit85%"])
        page.get_by_label("Dollars a month").fill("250")
        press(page, "Save")
        expect(card).to_contain_text("of $250.00")
        assert settings.current().limits.monthly_budget == 250

        press(card, "What used the Claude Code 5-hour limit")
        dialog = page.get_by_role("dialog")
        expect(dialog).to_contain_text("An estimate")
        expect(dialog.get_by_role("row", name="shop")).to_contain_text("100%")
        dialog.get_by_role("link", name="Mend <b>the</b> basket").click()
        page.wait_for_url("**/activity/session/*")

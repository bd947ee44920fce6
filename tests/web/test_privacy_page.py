from playwright.sync_api import expect

from handrail_core import settings
from support.logs.transcript import Transcript
from support.window.browser import browser_page, press, visit


def test_an_entry_shows_what_it_matches_and_a_slip_is_put_right(home, handrail):
    Transcript(home).task().tool("Read", {"file_path": "/work/payroll/rates.csv"})
    Transcript(home, "other", cwd="/work/payroll").task()
    handrail.run("sync")
    with browser_page(handrail.serve().link.replace("#/", "#/settings/privacy")) as page:
        card = page.get_by_role("region", name="Excluded projects")
        expect(card.locator("datalist option")).to_have_count(2)
        page.get_by_label("Project to exclude").fill("payrol")
        press(card, "Exclude")
        expect(card).to_contain_text("holds nothing back. Did you mean /work/payroll?")
        press(card, "Exclude that instead")
        expect(card).to_contain_text("Matches 1 project: /work/payroll. Holds back 1 session")
        assert settings.current().privacy.excluded_projects == ["/work/payroll"]

        visit(page, "Data")
        page.get_by_label("Project to forget").fill("payroll")
        press(page, "Forget…")
        expect(page.get_by_role("dialog")).to_contain_text(
            "The text of 1 task that began elsewhere"
        )

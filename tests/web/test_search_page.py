import re

from playwright.sync_api import expect

from handrail_core.base import clock
from handrail_core.base.clock import DAY
from support.logs.transcript import Transcript
from support.window.browser import browser_page

MARKUP = "<img src=x onerror=alert(1)>"


def test_search_from_the_keyboard_to_a_task_and_back(home, handrail):
    old = Transcript(home, "old", clock.now() - 20 * DAY, "/work/shop", "main")
    old.task("Tidy up").task(f"Why is load_user_profile slow? {MARKUP}")
    Transcript(home, "new", clock.now() - DAY, "/work/blog", "main").task("Cache the user profile")
    handrail.run("sync")
    with browser_page(handrail.serve().link.replace("#/", "#/today")) as page:
        expect(page.get_by_role("heading", name="Today")).to_be_visible()
        page.keyboard.press("Control+k")
        box, hits = page.get_by_role("searchbox"), page.locator(".hit")
        expect(box).to_be_focused()
        page.keyboard.type("user profile")
        expect(hits).to_have_count(2)
        expect(hits.first.locator("mark")).to_have_text(["user", "profile"])
        expect(hits.filter(has_text="shop")).to_contain_text(MARKUP)
        expect(hits.filter(has_text="shop")).to_contain_text("claude --resume old")

        page.get_by_label("Period").select_option(label="Last 7 days")
        expect(hits).to_have_count(1)
        page.get_by_label("Period").select_option(label="All time")
        page.get_by_label("Repository").select_option(label="shop")
        expect(hits).to_have_text([re.compile("load_user_profile")])

        page.keyboard.press("Control+k")
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        expect(page.locator(".task[open]")).to_contain_text("Why is load_user_profile slow?")
        page.keyboard.press("Control+[")
        expect(box).to_have_value("user profile")
        expect(hits).to_have_count(1)

        box.fill('"NEAR(* -')
        expect(page.get_by_text("No session has all of those words")).to_be_visible()

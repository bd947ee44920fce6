"""The window with no mouse, and with things changing behind its back."""

from playwright.sync_api import expect

from handrail_core.base import clock
from handrail_core.base.clock import DAY
from handrail_core.contracts.events import Origin
from handrail_core.guard import grants, record
from handrail_core.history import days
from handrail_core.settings import file
from support.logs.planted import planting
from support.logs.transcript import START, Transcript
from support.window.browser import browser_page, figure, go

HIDE = """(hidden) => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""
COUNT_POLLS = """() => {
    const real = fetch;
    window.polls = 0;
    window.fetch = (path, ...rest) => ((polls += path === "/api/status"), real(path, ...rest));
}"""


def tab_to(page, target):
    expect(target).to_be_visible()
    for _ in range(20):
        page.keyboard.press("Tab")
        if target.evaluate("(one) => one === document.activeElement"):
            expect(target).to_have_css("outline-style", "solid")
            return
    raise AssertionError(f"Tab does not reach {target}")


def test_keyboard_use_and_live_updates(home, handrail):
    start = days.bounds(days.day_of(clock.now() - 2 * DAY))[0]
    Transcript(home, "dear", start, "/work/zoo").task("Dear").task()
    with planting() as session:
        session((start - START) / DAY, "/work/ant", "codex", prompt="Cheap").request(model="small")
    with browser_page(handrail.serve().link.replace("#/", "#/guard")) as page:
        use_only_the_keyboard(page)
        change_things_from_outside(page, home)
        hide_and_show(page)


def use_only_the_keyboard(page):
    keys, title = page.keyboard, page.get_by_role("heading", level=1)
    expect(title).to_be_focused()
    keys.press("Control+3")
    expect(page.get_by_role("heading", name="Activity")).to_be_focused()
    expect(figure(page, "Tasks")).to_have_text("3")

    chart = page.get_by_role("slider")
    tab_to(page, chart)
    expect(page.get_by_role("tooltip")).to_contain_text("No activity")
    for back in (1, 2, 3):  # the third if midnight has just passed
        keys.press("ArrowLeft")
        expect(chart).to_have_attribute("aria-valuenow", str(13 - back))
        if "task" in chart.get_attribute("aria-valuetext"):
            break
    expect(page.get_by_role("tooltip")).to_contain_text("Claude Code: $0.01Codex: <$0.01")
    keys.press("Enter")

    first = page.get_by_role("row").nth(1)
    expect(first).to_contain_text("Dear")
    tab_to(page, page.get_by_role("button", name="Repository"))
    keys.press("Enter")
    expect(first).to_contain_text("Cheap")
    keys.press("Control+[")
    expect(title).to_have_text("Activity")

    tab_to(page, page.locator('.cells a[tabindex="0"]'))
    keys.press("Home")
    expect(page.locator(".cells a").first).to_be_focused()
    keys.press("End")
    for _ in range(back):
        keys.press("ArrowUp")
    expect(page.get_by_role("tooltip")).to_contain_text("3 tasks")
    keys.press("Enter")
    tab_to(page, page.get_by_role("link", name="Dear"))
    keys.press("Enter")
    tab_to(page, page.locator(".task summary").first)
    keys.press("Enter")
    expect(page.locator("details[open]")).to_contain_text("Done.")

    keys.press("Control+/")
    expect(page.get_by_role("dialog").get_by_role("button", name="Close")).to_be_focused()
    keys.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.locator(".task summary").first).to_be_focused()

    keys.press("Control+5")
    tab_to(page, page.get_by_label("Command", exact=True))
    keys.type("ls")
    tab_to(page, check := page.get_by_role("button", name="Check"))
    keys.press("Enter")
    expect(page.get_by_text("Would pass")).to_be_visible()
    expect(check).to_be_focused()  # though it was disabled meanwhile


def change_things_from_outside(page, home):
    stops = page.get_by_role("region", name="Recent stops")
    expect(stops).to_contain_text("Nothing has been stopped")
    for number in range(7):  # as a hook does when it decides alone
        origin = Origin("codex", "one", str(home))
        record.add(f"id{number}", origin, f"rm file{number}", "deny", "No.", f"f{number}")
    expect(stops.get_by_role("listitem").first).to_contain_text("file6")
    grants.allow("id6")
    expect(stops).to_contain_text("Allowed once")
    stops.get_by_role("button", name="Show older").click()
    expect(stops.get_by_role("listitem")).to_have_count(7)
    stops.get_by_role("searchbox").fill("FILE1")
    expect(stops.get_by_role("listitem")).to_have_count(1)

    go(page, "settings/classifier")
    file.update({"classifier.provider": "ollama", "classifier.model": "judge"})
    expect(page.get_by_label("Decision model")).to_have_value("judge")


def hide_and_show(page):
    page.clock.install()
    page.evaluate(COUNT_POLLS)
    page.evaluate(HIDE, True)
    polls = page.evaluate("polls")
    file.update({"reflexes.guard": False})
    page.clock.run_for("10:00")
    assert page.evaluate("polls") == polls
    page.evaluate(HIDE, False)
    expect(page.get_by_role("link", name="Guard off")).to_be_visible()

"""Chromium on the real app."""

import re

from playwright.sync_api import expect

from handrail_core import settings
from handrail_core.base import clock
from handrail_core.base.clock import DAY
from handrail_core.base.locks import lock
from handrail_core.history import days
from support.app.program import api
from support.logs.agent_logs import install
from support.logs.transcript import Transcript
from support.models.chat_server import FINDING, completion
from support.window.browser import browser_page, figure, press, visit

MARKUP = "<img src=x onerror=alert(document.title)>"


def noon(days_ago):
    return sum(days.bounds(days.day_of(clock.now() - days_ago * DAY))) // 2


def test_the_wizard_then_activity_and_findings(home, handrail, chat):
    install("claude-code/home", home)
    with browser_page(handrail.serve().link) as page:
        press(page, "Connect Claude Code…")
        assert "key=" not in page.url
        expect(page.get_by_label("The change")).to_contain_text("PreToolUse")
        assert not (home / ".claude" / "skills").exists()
        press(page, "Make this change")
        press(page, "Continue")
        assert (home / ".claude" / "skills" / "handrail").is_dir()

        expect(page.get_by_text("6 tasks · 24 requests · $0.04")).to_be_visible()
        expect(figure(page, "Biggest day")).to_have_text("$0.04")
        press(page, "Continue")

        press(page, "Set up: A review of your work")
        page.get_by_label("Server address").fill(chat.url)
        page.get_by_label("Model", exact=True).fill("smol")
        press(page, "Show what is sent")
        expect(page.get_by_label("Payload")).to_contain_text("Add an add function to calc.py")
        shown = page.get_by_label("Payload").text_content()
        assert chat.bodies == []
        press(page, "Reflect daily")
        expect(page.get_by_text("In use: openai-compatible/smol")).to_be_visible()
        press(page, "Finish")

        expect(page.get_by_role("heading", name=FINDING["observation"])).to_be_visible()
        assert chat.messages() == [shown]
        visit(page, "Findings")
        expect(page.get_by_text(FINDING["evidence"])).to_be_visible()
        expect(page.get_by_text("6 of 6 tasks reviewed")).to_be_visible()

        visit(page, "Activity")
        page.get_by_label("Agent", exact=True).select_option("Claude Code")
        expect(figure(page, "Input tokens")).to_have_text("2,706")
        expect(figure(page, "Cost")).to_have_text("$0.04")
        expect(figure(page, "Cache read tokens")).to_have_text("27,060")
        expect(page.get_by_label("Models")).to_contain_text("claude-opus-5-6")
        expect(page.get_by_label("Tools").get_by_role("row").nth(1)).to_contain_text("Bash")
        assert 51 * 7 < page.locator(".cells a").count() <= 52 * 7

        page.reload()
        expect(figure(page, "Input tokens")).to_have_text("2,706")


def test_every_step_can_be_skipped_and_empty_pages_say_what_to_do(handrail):
    app = handrail.serve()
    with browser_page(app.link, expected_errors=["ERR_CONNECTION"]) as page:
        page.get_by_role("button", name=re.compile("^(Continue|Skip)$")).click()
        expect(page.get_by_text("No history yet")).to_be_visible()
        press(page, "Continue")
        press(page, "Finish")
        expect(page.get_by_text("No agent is guarded yet")).to_be_visible()
        visit(page, "Activity")
        expect(page.get_by_text("No history yet")).to_be_visible()
        visit(page, "Findings")
        expect(page.get_by_text("No reflection model is chosen")).to_be_visible()
        page.goto(app.link)
        expect(page.get_by_role("heading", name="Today", level=1)).to_be_visible()
        api(app.link, "savings/replay")  # the wizard's has ended, or stopping would cut it short
        handrail.run("stop")
        expect(page.get_by_role("alert")).to_contain_text("Handrail is not running")
        assert_that_a_stranger_on_the_port_is_not_believed(page)


def assert_that_a_stranger_on_the_port_is_not_believed(page):
    call = """([name, ...rest]) => import("/lib/api.js")
        .then((api) => api[name](...rest)).then(() => "believed", (error) => error.message)"""
    methods = set()

    def stranger(route):
        methods.add(route.request.method)
        route.fulfill(json={}, headers={"Handrail-Proof": "a guess"})

    page.route("**/api/**", stranger)
    assert "not running" in page.evaluate(call, ["get", "status"])
    assert "not running" in page.evaluate(call, ["post", "settings", {"key": "private"}])
    assert methods == {"GET"}


def test_filters_charts_and_live_updates(home, handrail):
    Transcript(home, "old", at=noon(20), cwd="/work/docs").tasks(2)
    log = Transcript(home, at=noon(1)).task()
    with browser_page(handrail.serve().link.replace("#/", "#/activity")) as page:
        expect(figure(page, "Tasks")).to_have_text("3")
        press(page, "Cumulative")
        area = page.locator(".u-over")
        area.hover(position={"x": area.bounding_box()["width"] - 3, "y": 40})
        expect(page.get_by_role("tooltip")).to_contain_text(re.compile("Up to.*3 tasks"))
        press(page, "Weekly")
        expect(page.get_by_role("slider")).to_have_accessible_name("Chart of weekly cost")
        area.hover(position={"x": 3, "y": 40})
        expect(page.get_by_role("tooltip")).to_contain_text("2 tasks")
        page.get_by_label("Repository", exact=True).select_option("docs")
        expect(figure(page, "Tasks")).to_have_text("2")
        page.go_back()
        page.get_by_label("Period").select_option("Last 7 days")
        expect(figure(page, "Tasks")).to_have_text("1")
        with log.path.open("a") as file:
            file.write("garbage\n")
        log.tasks(3)
        expect(figure(page, "Tasks")).to_have_text("4")
        expect(page.get_by_text("1 line could not be read")).to_be_visible()
        page.get_by_label("Repository", exact=True).select_option("docs")
        expect(page.get_by_text("No activity matches")).to_be_visible()
        page.get_by_role("link", name="show all history").click()
        expect(figure(page, "Tasks")).to_have_text("6")


def test_settings_price_a_model_add_a_home_and_explain_a_mistake(home, handrail):
    Transcript(home / "other").task(message={"model": "house-model"})
    link = handrail.serve().link.replace("#/", "#/settings/data")
    with browser_page(link, expected_errors=["status of 400"]) as page:
        page.get_by_label("Folder", exact=True).fill(str(home / "other"))
        press(page, "Add folder")
        expect(page.get_by_text("Unpriced now: house-model")).to_be_visible()
        for label, value in {"Model name": "house-model", "Input": "2000", "Output": "0"}.items():
            page.get_by_label(label, exact=True).fill(value)
        press(page, "Add price")
        expect(page.get_by_text("Input $2000")).to_be_visible()
        visit(page, "General")
        page.get_by_role("switch", name="Guard", exact=True).click()
        expect(page.get_by_role("switch", name="Guard", exact=True)).not_to_be_checked()
        assert settings.current().reflexes.guard is False
        visit(page, "Reflection")
        page.get_by_label("Server address").fill("8080")
        page.get_by_label("Model", exact=True).fill("smol")
        press(page, "Save model")
        expect(page.get_by_role("alert")).to_contain_text("full address")
        visit(page, "Activity")
        expect(figure(page, "Cost")).to_have_text("$2.00")


def test_reflect_now_shows_a_failure_and_then_a_finding(home, handrail, chat):
    Transcript(home).task()
    handrail.run("reflect", "model", "openai-compatible/smol", "--base-url", chat.url)
    chat.status = 401
    with browser_page(handrail.serve().link.replace("#/", "#/findings")) as page:
        press(page, "Reflect now")
        expect(page.get_by_role("status")).to_contain_text("refused the key")
        chat.status, chat.body = 200, completion(FINDING | {"observation": MARKUP})
        press(page, "Reflect now")
        expect(page.get_by_role("heading", name=MARKUP)).to_be_visible()
        page.get_by_role("link", name="Fix the build").click()
        expect(page.get_by_text("Claude Code · ")).to_contain_text("/work/shop")


def test_an_import_shows_its_progress_and_the_demo_its_label(home, handrail):
    Transcript(home).task()
    held = lock("import")
    with held, browser_page(handrail.serve().link) as page:
        expect(page.get_by_role("progressbar")).to_be_visible()
        held.release()
        expect(page.get_by_role("progressbar")).to_be_hidden()
        page.goto(handrail.serve("demo").link)
        expect(page.get_by_text("Sample data.")).to_be_visible()

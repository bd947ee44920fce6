"""Activity and Today, used as a person would: filters, Back, reloads, exports and bad addresses."""

import csv
import time
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from handrail_core.base import clock
from handrail_core.base.clock import DAY
from handrail_core.history import periods
from support.logs.transcript import Transcript
from support.window.browser import browser_page, figure, go, press, visit

DEAR = {"input_tokens": 1_000_000, "output_tokens": 0}
SMALL = {"usage": DEAR, "message": {"model": "claude-haiku-4-5"}}  # $1.00
PULL = "https://github.com/acme/shop/pull/7"


def to_a_wednesday():
    """How many days ago one was, over three weeks back."""
    return 21 + (periods.today().weekday() - 2) % 7


def day(days_ago):
    return str(periods.today() - timedelta(days_ago))


def write_history(home):
    """The shop's last 7 days cost $5.00, and the 7 before them $2.00."""

    def session(name, days_ago, cwd="/work/shop", branch="main"):
        return Transcript(home, name, clock.now() - days_ago * DAY, cwd, branch)

    session("first", to_a_wednesday()).task(**SMALL)
    session("before", 8).task(**SMALL).task(**SMALL)
    session("clock-was-wrong", -3).task(**SMALL)
    session("namesake", 1, "/client/shop").task().task(message={"model": "house-model"})
    session("trunk", 1).task("Tidy up", **SMALL)
    log = session("fix", 3, "/work/shop/.worktrees/1", "fix-login").task("Begin the fix", **SMALL)
    log.at += DAY
    log.prompt("Finish the fix")
    log.tool("Edit", {"file_path": "/work/shop/.worktrees/1/src/login.py"})
    log.tool(
        "Bash",
        {"command": "git push -f"},
        "The user doesn't want to proceed with this tool use.",
        True,
    )
    log.tool("Bash", {"command": "gh pr create"}, PULL)
    for _ in range(3):
        log.response(isSidechain=True, agentId="a1", **SMALL)


def rows_of(page, title):
    return page.get_by_role("region", name=title).locator("tbody tr")


def downloaded(page, card=None):
    with page.expect_download() as download:
        press(page.get_by_label(card) if card else page, "CSV" if card else "Export CSV")
    with open(download.value.path()) as file:
        return list(csv.DictReader(file))


def open_day(page, name):
    page.locator(f'.cells a[href*="{name}"]').click()


@pytest.mark.posix
def test_activity_as_a_user_tries_it(home, handrail, monkeypatch):
    # It is about noon for the app, and another day for the browser. These names count westward.
    west = time.gmtime().tm_hour - 12
    monkeypatch.setenv("TZ", f"Etc/GMT{west:+}")
    time.tzset()
    write_history(home)
    elsewhere = f"Etc/GMT{west - 13 if west >= -1 else west + 13:+}"
    link = handrail.serve().link.replace("#/", "#/today")
    with browser_page(link, timezone_id=elsewhere) as page:
        price_a_model_from_today(page)
        narrow_and_export(page)
        go_down_and_back(page)
        compare_and_open_a_pull_request(page)
        open_part_of_a_week(page)
        step_to_a_slow_day(page)
        follow_bad_addresses(page)


def price_a_model_from_today(page):
    expect(page.get_by_text("The cost leaves out house-model")).to_be_visible()
    expect(page.get_by_role("main")).to_contain_text(f"{periods.today():%a, %b %-d, %Y}")
    page.get_by_role("link", name="Add a price").click()
    expect(page.get_by_label("Model name")).to_be_visible()


def narrow_and_export(page):
    visit(page, "Activity")
    page.get_by_label("Period").select_option("Last 7 days")
    expect(figure(page, "Tasks")).to_have_text("5")
    expect(rows_of(page, "Repositories")).to_have_text(
        ["work/shop8$5.0199.9%", "client/shop2<$0.01 + unpriced0.1%"]
    )
    page.get_by_label("Repository", exact=True).select_option("work/shop")
    expect(rows_of(page, "Branches")).to_have_text(["fix-login7$4.0180.1%", "main1$1.0019.9%"])
    expect(rows_of(page, "Tools").first).to_have_text("Bash2010")
    by_day = {row["day"]: float(row["cost_usd"]) for row in downloaded(page)}
    assert by_day == {day(3): 1, day(2): 3.0135, day(1): 1}
    by_branch = downloaded(page, "Branches")
    assert [(row["branch"], row["requests"]) for row in by_branch] == [
        ("fix-login", "7"),
        ("main", "1"),
    ]


def go_down_and_back(page):
    press(page, "Tokens")
    expect(page.get_by_role("heading", name="Tokens over time")).to_be_visible()
    view, title = page.url, page.get_by_role("heading", level=1)
    page.get_by_label("Tools").scroll_into_view_if_needed()
    rows_of(page, "Branches").get_by_role("link", name="main").click()
    expect(figure(page, "Cost")).to_have_text("$1.00")
    page.go_back()
    expect(page.get_by_label("Branches")).to_be_in_viewport()
    open_day(page, day(1))
    press(page, "Previous day")
    page.get_by_role("link", name="Begin the fix").click()  # it began on the day before
    read_the_story(page)
    page.reload()
    page.get_by_role("link", name="Back").click()
    expect(title).to_have_text(f"{periods.today() - timedelta(2):%a, %b %-d, %Y}")
    page.get_by_role("link", name="Back").click()
    expect(page).to_have_url(view)
    for _ in range(2):
        visit(page, "Guard")
        page.reload()
        visit(page, "Activity", "Activity")
        expect(page).to_have_url(view)
    expect(page.get_by_role("heading", name="Tokens over time")).to_be_visible()
    expect(figure(page, "Cost")).to_have_text("$5.01")


def read_the_story(page):
    expect(page.locator(".copy code")).to_have_text("claude --resume fix")
    expect(page.get_by_role("heading", level=3)).to_have_count(2)
    task = page.locator(".task").last
    expect(task.locator(".value")).to_have_text("$3.01")
    task.locator("summary").click()
    expect(task.locator(".calls li").nth(1)).to_contain_text("git push -frefused")
    expect(figure(task, "Changed")).to_have_text("src/login.py")


def compare_and_open_a_pull_request(page):
    page.get_by_label("Compare with the days before").check()
    expect(figure(page, "Change in cost")).to_have_text("+151%")
    expect(rows_of(page, "Branches")).to_have_text(["fix-login$0.00$4.01–", "main$2.00$1.00-50%"])
    press(page, "Pull requests")
    page.get_by_role("link", name="acme/shop#7").click()
    expect(rows_of(page, "Sessions")).to_contain_text(["$4.01"])
    assert [row["session"] for row in downloaded(page)] == ["fix"]


def open_part_of_a_week(page):
    go(page, "activity?days=30&chart=weekly")
    page.get_by_label("Period").select_option("Choose dates")
    expect(page.get_by_label("Last day")).to_have_value(day(0))
    wednesday = day(to_a_wednesday())
    page.get_by_label("First day").fill(wednesday)
    page.wait_for_url(f"**since={wednesday}*")
    page.get_by_role("slider").press("Home")
    page.get_by_role("slider").press("Enter")
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuemax", "3")
    expect(page.get_by_label("First day")).to_have_value(wednesday)


def step_to_a_slow_day(page):
    go(page, f"activity/day/{day(3)}")
    expect(figure(page, "Cost")).to_have_text("$1.00")
    held = []
    page.route("**/api/activity/summary*", lambda route: held.append(route))
    press(page, "Next day")
    expect(page.get_by_text("Loading…")).to_be_visible()
    expect(figure(page, "Cost")).to_have_count(0)
    page.unroute_all()
    expect(figure(page, "Cost")).to_have_text("$3.01")


def follow_bad_addresses(page):
    for place, words in {
        "activity/day/2026-02-31": "No such day",
        "activity/session/abc": "There is no such session",
        "activity/day/0001-01-01": "No such day",
        f"activity/session/{'9' * 19}?page=x&day=y": "There is no such session",
        "activity?days=-1&since=soon&chart=pie&show=x&compare=1": "Cache hit rate",
        "/[%": "No such page",
    }.items():
        go(page, place)
        expect(page.get_by_role("main")).to_contain_text(words)
        expect(page.get_by_role("alert")).to_have_count(0)

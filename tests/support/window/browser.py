"""Chromium on the app's pages. Any console error or CSP violation fails the test."""

import os
import re
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from support.app.program import ROOT

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
REPORT_VIOLATIONS = """addEventListener("securitypolicyviolation",
    (event) => console.error(`CSP: ${event.violatedDirective} ${event.blockedURI}`))"""
NEXT_FRAME = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"

expect.set_options(timeout=30_000)


@contextmanager
def browser_page(link, expected_errors=(), **options):
    """`expected_errors` holds parts of console messages that the test causes on purpose."""
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    if program is None:
        pytest.skip("Chromium is not installed")
    errors = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        defaults = {"viewport": {"width": 1180, "height": 800}, "locale": "en-US"}
        page = browser.new_page(**defaults | {"timezone_id": os.environ["TZ"]} | options)
        page.add_init_script(REPORT_VIOLATIONS)
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.goto(link)
        try:
            yield page
        finally:
            browser.close()
    unexpected = [text for text in errors if not any(part in text for part in expected_errors)]
    assert not unexpected, unexpected


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def visit(page, *names):
    """Follows the sidebar's link, and then a section's."""
    for name in names:
        page.get_by_role("navigation").get_by_role("link", name=name, exact=True).click()


def figure(page, label):
    return page.locator(f'dt:text-is("{label}") + dd').first


def settle(page):
    """Wait until the page has its data and has been painted."""
    page.evaluate(NEXT_FRAME)
    expect(page.get_by_role("heading", level=1)).to_be_visible()
    expect(page.locator(".loading, .importing")).to_have_count(0)
    page.evaluate(NEXT_FRAME)


def go(page, place):
    page.evaluate("(hash) => location.hash = hash", f"#/{place}")
    settle(page)


def places(handrail):
    """Every wizard step and page, by name. A day and a session are among them if there is one."""
    static = ROOT / "web" / "handrail_web" / "static"
    steps = re.findall(
        r'^  \["', (static / "pages" / "welcome.js").read_text("utf-8"), re.MULTILINE
    )
    sections = (
        "general",
        "limits",
        "classifier",
        "savings",
        "reflection",
        "privacy",
        "data",
        "health",
    )
    found = {f"wizard{number}": f"welcome/{number}" for number in range(1, len(steps) + 1)}
    found |= {f"wizard-{name}": f"welcome/3/{name}" for name in ("classifier", "reflection")}
    pages = ("today", "rewind", "activity", "findings", "guard", "agents")
    found |= {name: name for name in pages}
    found |= {name: f"settings/{name}" for name in sections}
    report = handrail.json("activity")
    if report["longest_task"]:
        found["sessions"] = "activity?show=sessions"
        found["search"] = "search?words=the+test"
        found["compared"] = "activity?days=7&compare=1"
        found["day"] = f"activity/day/{report['peak_day']}"
        found["session"] = f"activity/session/{report['longest_task']['session']}"
    return found

"""Chromium on the app's pages. Any console error or CSP violation fails the test."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
]
REPORT_VIOLATIONS = """addEventListener("securitypolicyviolation",
    (event) => console.error(`CSP: ${event.violatedDirective} ${event.blockedURI}`))"""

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

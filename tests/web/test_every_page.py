"""What holds on every page: axe-core finds nothing serious, and the user's markup stays text."""

import time
from importlib.resources import files

from playwright.sync_api import expect

from handrail_core.base import clock, series
from handrail_core.contracts.events import Origin, Shell
from handrail_core.guard import record, rules
from handrail_core.settings import file
from support.logs.transcript import Transcript
from support.models.chat_server import FINDING, completion
from support.rewinding.shop import Shop
from support.window.browser import browser_page, go, places, press, settle

AXE = (files("axe_playwright_python") / "axe.min.js").read_text("utf-8")
FIND_FAULTS = """async (options) => {
    const { violations } = await axe.run({ resultTypes: ["violations"], ...options });
    return violations.filter(({ impact }) => ["serious", "critical"].includes(impact))
        .flatMap(({ nodes }) => nodes.map((node) => `${node.html} ${node.failureSummary}`));
}"""
# The dark theme changes only colours, so only the rules about colour can find more there.
RULES = {"light": {}, "dark": {"runOnly": ["color-contrast", "link-in-text-block"]}}
OPEN_ALL = """() => {
    document.querySelectorAll("details").forEach((one) => (one.open = true));
    document.querySelectorAll(".toggle[aria-expanded=false]").forEach((one) => one.click());
}"""
SHOWN_ON = {
    "today": ("prompt", "path", "command", "finding"),
    "rewind": ("prompt", "path", "tool", "command", "line"),
    "activity": ("path", "model", "tool", "skill"),
    "day": ("prompt", "path"),
    "session": ("prompt", "answer", "path", "model", "tool", "skill"),
    "findings": ("prompt", "command", "finding", "suggestion"),
    "guard": ("command", "path", "reason", "rule"),
    "reflection": ("prompt",),
    "privacy": ("path",),
    "data": ("model",),
}


def markup(kind):
    return f"<img src={kind} onerror=alert()>"


def write_markup_everywhere(home, handrail, chat):
    folder = f"/work/{markup('path')}"
    log = Transcript(home, at=clock.now() - clock.HOUR, cwd=folder)
    log.prompt(markup("prompt"))
    log.tool("Skill", {"skill": markup("skill")})
    log.tool(markup("tool"), {})
    for _ in range(300):  # enough to cost a dollar
        log.tool("Bash", {"command": f"make '{markup('command')}'"}, "no", failed=True)
    log.response(markup("answer"), message={"model": markup("model")})
    words = {"observation": markup("finding"), "suggestion": markup("suggestion")}
    chat.body = completion(FINDING | words)
    file.update({"reflection.model": "openai-compatible/smol", "reflection.base_url": chat.url})
    handrail.run("reflect", "run")
    log.task(markup("prompt"))  # for the next payload
    for verdict in ("ask", "deny", "pass"):
        reason = f"This would lose `{markup('reason')}`. Leave it."
        origin = Origin("claude-code", "one", folder)
        record.add(series.new_id(), origin, markup("command"), verdict, reason, "print")
    shop = Shop(home)
    shop.prompt(markup("prompt"))
    with shop.call(Shell(markup("command")), tool=markup("tool")):
        shop.write(markup("path"), markup("line"))
    rules.add("stop", f"'{markup('rule')}'", "")
    file.update({"privacy.excluded_projects": [f"/other/{markup('path')}"]})


def faults(page, name):
    found = []
    for theme, options in RULES.items():
        page.emulate_media(color_scheme=theme)
        found += [f"{name}, {theme}: {fault}" for fault in page.evaluate(FIND_FAULTS, options)]
    return found


def test_every_page_is_accessible_and_shows_markup_as_text(home, handrail, chat, monkeypatch):
    # Where it is about noon, so that today stays today. These names count hours westward.
    monkeypatch.setenv("TZ", f"Etc/GMT{time.gmtime().tm_hour - 12:+}")
    time.tzset()
    (home / ".claude").mkdir()
    write_markup_everywhere(home, handrail, chat)
    everywhere, found = places(handrail), []
    assert everywhere.keys() >= SHOWN_ON.keys()
    with browser_page(handrail.serve().link, reduced_motion="reduce") as page:
        settle(page)
        page.evaluate(AXE)
        for name, place in everywhere.items():
            go(page, place)
            if name in ("today", "findings"):
                expect(page.get_by_text("Sessions and formula")).to_be_visible()
            page.evaluate(OPEN_ALL)
            for kind in SHOWN_ON.get(name, ()):
                expect(page.get_by_role("main")).to_contain_text(markup(kind))
            assert page.locator("main img").count() == 0
            found += faults(page, name)
        go(page, "rewind")
        page.get_by_role("link", name="Versions of").click()
        press(page, "Put back…")
        expect(page.get_by_role("dialog")).to_contain_text(markup("path"))
        found += faults(page, "versions")
        go(page, "agents")
        press(page, "Connect Claude Code…")
        expect(page.get_by_role("dialog")).to_be_visible()
        found += faults(page, "dialog")
    assert not found, "\n".join(found)

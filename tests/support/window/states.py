"""What the window shows only after a click or a fault: dialogs, results, banners and errors."""

from contextlib import closing

from playwright.sync_api import expect

from handrail_core.base import paths
from handrail_core.settings import file
from support.models.chat_server import ChatServer
from support.models.system_one_server import SystemOneServer
from support.window.browser import go, places, press, settle

EXPECTED_ERRORS = ("status of 400", "status of 404", "ERR_CONNECTION_REFUSED")


def tour(page, handrail, home):
    """Takes a furnished home's page through each state, and yields its name while it shows."""
    settle(page)
    for part in (_rewind, _activity, _findings, _guard, _agents, _models, _upkeep, _faults):
        yield from part(page, handrail, home)


def _shows(page, text):
    expect(page.get_by_text(text).first).to_be_visible()
    expect(page.locator(".loading")).to_have_count(0)


def _first(page, name):
    page.get_by_role("button", name=name).first.click()


def _dialog(page, opener, name):
    _first(page, opener)
    expect(page.get_by_role("dialog")).to_be_visible()
    settle(page)
    yield name
    page.keyboard.press("Escape")


def _rewind(page, handrail, home):
    go(page, "rewind")
    page.get_by_role("link", name="The checkout tests fail").click()
    _shows(page, "logo.bin")
    yield "turn"
    yield from _dialog(page, "Rewind turn…", "rewind")
    press(page, "Rewind turn…")
    page.get_by_role("dialog").get_by_role("button", name="Rewind").click()
    _shows(page, "were left as they are")
    yield "rewound"
    page.get_by_role("link", name="Versions of src/cart.py").click()
    _shows(page, "As it was before")
    yield "versions"


def _activity(page, handrail, home):
    go(page, "activity?days=30&agent=codex")
    press(page, "Cumulative")
    yield "filtered"
    go(page, "activity?days=7&project=none")
    yield "no-match"
    go(page, "activity/day/2001-02-03")
    yield "idle-day"
    go(page, "activity/session/0")
    yield "no-session"
    go(page, places(handrail)["session"])
    page.locator(".task summary").first.click()
    yield "task"
    yield from _dialog(page, "Shortcuts", "shortcuts")


def _findings(page, handrail, home):
    go(page, "settings/savings")
    page.get_by_role("switch", name="History folding").click()
    go(page, "findings")
    yield from _dialog(page, "Preview payload", "payload")
    yield from _dialog(page, "Catch up…", "catch-up")
    _first(page, "I tried this")
    _shows(page, "What you tried")
    for count in (1, 2):
        page.get_by_text("Dismiss", exact=True).last.click()
        _shows(page, f"{count} dismissed")
    page.get_by_text("I tried this").last.click()
    _shows(page, "Counting")
    _first(page, "Sessions and formula")
    for summary in ("2 dismissed", "Stuck loop"):
        page.locator("summary", has_text=summary).click()
    press(page, "Reflect now")  # its server has gone
    _shows(page, "Last run")
    yield "answered"


def _guard(page, handrail, home):
    go(page, "guard")
    yield from _dialog(page, "Undo…", "undo")
    _first(page, "Undo…")
    press(page, "Put back")
    page.get_by_text("Allow once").last.click()
    page.locator(".stop summary").nth(1).click()
    page.get_by_label("Command", exact=True).fill("git reset --hard")
    press(page, "Check")
    _shows(page, "Would ask")
    press(page, "Pause for 15 minutes")
    _shows(page, "is paused until")
    yield "paused"
    press(page, "Resume")
    file.update({"reflexes.guard": False})
    page.get_by_role("searchbox").fill("terraform")
    _shows(page, "The guard is off")
    yield "guard-off"
    press(page, "Turn on")


def _agents(page, handrail, home):
    go(page, "agents")
    yield from _dialog(page, "Disconnect Claude Code…", "disconnect")
    handrail.run("disconnect")
    go(page, "welcome/1")
    _shows(page, "Not connected")
    yield "unconnected"
    yield from _dialog(page, "Connect Codex…", "connect")
    handrail.run("connect")


def _models(page, handrail, home):
    with SystemOneServer() as server:
        file.update({"classifier.search_ports": [server.server_port]})
        server.pages["/v1/models"] = {"data": [{"id": "judge", "owned_by": "llamacpp"}]}
        go(page, "welcome/3/classifier")
        page.get_by_text("Already have it?").click()
        press(page, "Look for servers on this machine")
        _shows(page, "1 model: judge")
        yield "servers"
        press(page, f"Choose {server.url}")
        press(page, "Test and use")
        _shows(page, "Saved.")
        yield "verified"
    go(page, "settings/classifier")
    press(page, "Test and use")
    expect(page.get_by_role("alert").first).to_be_visible()
    yield "server-down"
    page.get_by_label("Kind of classifier").select_option("TypeSafe")
    yield "hosted"
    with closing(ChatServer()) as chat:
        go(page, "welcome/3/reflection")
        page.get_by_label("Server address").fill(chat.url)
        press(page, "Show what is sent")
        _shows(page, "The next payload")
        yield "wizard-payload"
    go(page, "settings/reflection")
    page.get_by_label("Provider").select_option("agent/codex")
    yield "own-agent"


def _upkeep(page, handrail, home):
    for section, summary in (("general", "Last fired"), ("savings", "3 changes")):
        go(page, f"settings/{section}")
        page.get_by_text(summary).first.click()
        yield f"{section}-open"
    go(page, "settings/data")
    page.get_by_label("Project to forget").fill("dotfiles")
    yield from _dialog(page, "Forget…", "forget")
    press(page, "Forget…")
    press(page, "Delete and forget")
    _shows(page, "is forgotten")
    page.get_by_label("Folder", exact=True).fill("~/missing")
    press(page, "Add folder")
    press(page, "Export")
    _shows(page, "Wrote")
    yield "exported"
    go(page, "settings/health")
    press(page, "Run the checks")
    _shows(page, "Check again")
    yield "checked"


def _faults(page, handrail, home):
    with next(home.glob(".claude/projects/*/today-0.jsonl")).open("a") as log:
        log.write('{"type": "assistant", "usage": \n')
    handrail.run("sync")
    go(page, "activity?days=7")
    page.get_by_text("could not be read").click()
    yield "unread"
    paths.settings_file().write_text("[reflexes\n")
    go(page, "settings")
    _shows(page, "has a mistake")
    yield "bad-settings"
    handrail.run("stop")
    _shows(page, "Not connected to Handrail")
    yield "stopped"

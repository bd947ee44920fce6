"""The whole app on a real panel, used with mouse and keyboard and read off the screen."""

import csv
import json
import re
import shlex
import shutil
import subprocess
from datetime import date
from pathlib import Path

import pytest

from handrail_core.base import clock
from handrail_core.sessions import saved
from support.agents.real_agents import make_project
from support.app.program import SAMPLES, wait_for
from support.window.desktop import (
    GREY,
    MENU_AREA,
    NOTIFICATION_AREA,
    VIOLET,
    desktop,
    require_webkit,
)

SAMPLE = SAMPLES / "claude-code"
LOGGED = json.loads((SAMPLE / "expected.json").read_text())["recoverable_from_logs"]


@pytest.fixture
def screen(home, monkeypatch):
    require_webkit()
    with desktop(home, monkeypatch) as session:
        session.start_panel()
        yield session


def write_todays_history(home):
    shutil.copytree(SAMPLE / "home", home, dirs_exist_ok=True)
    for log in (home / ".claude").rglob("*.jsonl*"):
        log.write_text(re.sub(r'"\d{4}-\d\d-\d\dT', f'"{date.today()}T', log.read_text()))


def viewer_of(screen, window):
    return Path("/proc", screen.xdotool("getwindowpid", window))


def go_back_and_export(screen, page, home):
    head = screen.find("Export CSV", page)[1]
    export, sessions = (page[2] - 80, head), (page[2] - 290, head)  # OCR may run them together
    screen.click(sessions)
    screen.click(screen.find("add function", page))
    screen.find("Largest context", page)
    screen.click((page[0] + 216, head))  # the arrow before the title
    screen.find("Export CSV", page)
    screen.click(export)
    screen.find("Saved as CSV", page)
    screen.xdotool("key", "Escape")
    with (home / "handrail-by-session-all-time.csv").open() as saved:
        assert sum(int(row["requests"]) for row in csv.DictReader(saved)) == LOGGED["requests"]


def test_the_menu_opens_a_native_window_that_paints_the_imported_history(screen, handrail, home):
    write_todays_history(home)
    app = handrail.spawn("--background")
    wait_for(screen.icon, seconds=60)
    assert screen.windows() == []

    screen.choose("Open")
    (window,) = wait_for(screen.windows, seconds=60)
    page = screen.area(window)
    screen.click(screen.find("Skip setup", page))
    screen.click(screen.find("Activity", page))
    for name in ("cache_read", "cache_write", "input"):
        screen.find(f"{LOGGED[name]:,}", page)
    screen.find(f"{LOGGED['requests']} requests", page)
    go_back_and_export(screen, page, home)
    screen.open_menu()
    cost = handrail.json("activity", "--no-sync")["totals"]["cost_usd"]
    assert cost > 0.01
    screen.find(f"Today: ${cost:.2f}", MENU_AREA)
    screen.xdotool("key", "Escape")

    screen.xdotool("windowminimize", "--sync", window)
    assert screen.windows() == []
    handrail.run()  # a second launch
    assert wait_for(screen.windows) == [window]
    wait_for(lambda: screen.xdotool("getactivewindow") == window)

    viewer = viewer_of(screen, window)
    screen.xdotool("key", "alt+F4")
    wait_for(lambda: not viewer.exists())  # ended and reaped
    screen.click(screen.icon())
    (window,) = wait_for(screen.windows, seconds=60)

    viewer = viewer_of(screen, window)
    screen.choose("Quit")
    assert app.wait(30) == 0
    assert not viewer.exists()
    wait_for(lambda: not screen.icon() and not screen.windows())
    assert not (home / ".handrail" / "logs" / "handrail.log").exists()


def test_the_menu_pauses_the_guard_and_asks_for_a_reflection(screen, handrail, home):
    subprocess.run(["git", "init", "-q", home / "project"], check=True)
    (home / "project" / "notes.txt").write_text("only here")
    event = json.loads((SAMPLE / "hooks/PreToolUse-shell.json").read_text())
    event |= {"cwd": str(home / "project"), "tool_input": {"command": "rm notes.txt"}}
    handrail.spawn("--background")

    screen.choose("Pause guard")
    wait_for(lambda: screen.icon(GREY))
    assert handrail.hook("claude-code", event) == ""

    screen.choose("paused until")
    wait_for(screen.icon)
    assert "notes.txt" in handrail.hook("claude-code", event)

    screen.choose("Reflect now")
    screen.find("model", NOTIFICATION_AREA)  # none has been chosen


def test_start_at_login_brings_the_icon_back(screen, handrail, home):
    autostart = home / ".config" / "autostart"
    app = handrail.spawn("--background")
    screen.choose("at login")
    (entry,) = wait_for(lambda: list(autostart.glob("*.desktop")))
    app.terminate()
    assert app.wait(30) == 0
    wait_for(lambda: not screen.icon())

    screen.start("env", "-u", "HANDRAIL_HOME", "gio", "launch", entry)
    screen.open_menu()
    assert handrail.json("status")["running"]
    assert screen.windows() == []

    screen.click(screen.find("at login", MENU_AREA))
    wait_for(lambda: not entry.exists())


def test_the_window_does_not_outlive_a_killed_app(screen, handrail):
    app = handrail.spawn()
    wait_for(screen.windows, seconds=60)
    app.kill()
    wait_for(lambda: not screen.windows())


def test_a_waiting_session_shows_on_the_panel_and_leads_to_its_terminal(screen, handrail, home):
    if not (shutil.which("tmux") and shutil.which("xterm")):
        pytest.skip("This needs tmux and xterm. See docs/contributing.")
    project = make_project(home)
    event = {"session_id": "one", "cwd": str(project), "tool_name": "Bash"}
    asking = event | {"hook_event_name": "PermissionRequest", "tool_input": {"command": "make"}}
    (home / "asking.json").write_text(json.dumps(asking))
    hook = next(one for one in handrail.json("agents") if one["agent"] == "claude-code")
    (home / "agent.sh").write_text(f"{shlex.join(hook['hook_command'])} < asking.json; read line")

    def tmux(*arguments):
        command = ["tmux", "-S", home / "tmux", *arguments]
        return subprocess.run(command, cwd=home, capture_output=True, text=True).stdout.strip()

    def look_away():
        tmux("new-window")
        screen.xdotool("windowminimize", "--sync", terminal)

    def is_shown():
        is_selected = tmux("display-message", "-p", "#{window_index}") == "0"
        return is_selected and screen.xdotool("getactivewindow") == terminal

    tmux("new-session", "-d", "sh agent.sh")
    try:
        screen.start("xterm", "-geometry", "+800+500", "-e", "tmux", "-S", home / "tmux", "attach")
        terminal = screen.xdotool("search", "--sync", "--onlyvisible", "--class", "xterm")
        (waiting,) = wait_for(lambda: tmux("list-clients") and saved.load_all())
        waiting.waits[""] = waiting.wait._replace(at=clock.now() - clock.MINUTE)
        saved.save(waiting)
        look_away()
        handrail.spawn("--background")
        wait_for(lambda: screen.icon(VIOLET), 60)
        screen.click(screen.find("project needs permission: make", NOTIFICATION_AREA), button=2)
        wait_for(is_shown)

        look_away()
        window = {"used_percentage": 85, "resets_at": clock.now() // 1000 + 3600}
        handrail.run("statusline", input=json.dumps({"rate_limits": {"seven_day": window}}))
        refused = {"hook_event_name": "PreToolUse", "tool_input": {"command": "rm notes.txt"}}
        assert "deny" in handrail.hook("codex", event | refused)
        screen.open_menu()
        screen.find("weekly limit: 85% used", MENU_AREA)
        screen.click(screen.find("Needs permission since", MENU_AREA))
        wait_for(is_shown)
        screen.choose("Allow once for Codex in project")
        for text in ("Allowed once", "weekly limit: 85%", "Codex in project: the guard refused"):
            screen.find(text, NOTIFICATION_AREA)
        assert "deny" not in handrail.hook("codex", event | refused)
    finally:
        tmux("kill-server")
    wait_for(screen.icon)
    assert screen.windows() == []

"""The tray's life around a real session bus. test_desktop.py clicks its menu."""

import threading

import pytest

from handrail_core.agents import connect
from handrail_core.base.errors import HandrailError
from handrail_desktop import tray
from handrail_desktop.controls import TrayState
from handrail_desktop.tray import attention
from handrail_desktop.tray.menu import describe
from support.app.program import wait_for
from support.window.desktop import AMBER, GREY, MENU_AREA, NOTIFICATION_AREA, desktop


class Controls:
    def __init__(self):
        self.state = TrayState("Today: $4.20", False, None, "")
        self.reads = 0

    def tray_state(self):
        self.reads += 1
        if isinstance(self.state, Exception):
            raise self.state
        return self.state

    def reflect_now(self):
        raise HandrailError("Choose a model <first> & retry.")

    open_window = go_to_session = allow_once = toggle_pause = quit = reflect_now


@pytest.fixture
def screen(home, monkeypatch):
    with desktop(home, monkeypatch) as session:
        yield session


@pytest.fixture
def running():
    """Starts a tray, and checks at the end that it ran until it was stopped."""
    controls = Controls()
    icon = tray.Tray(controls)
    thread = threading.Thread(target=icon.run)

    def start():
        thread.start()
        wait_for(lambda: controls.reads)
        return icon, controls

    yield start
    was_alive = thread.is_alive()
    icon.stop()
    thread.join(30)
    assert was_alive
    assert not thread.is_alive()


@pytest.mark.parametrize("name", ["DISPLAY", "WAYLAND_DISPLAY"])
def test_it_is_available_only_with_a_display(name, monkeypatch):
    assert not tray.available()
    monkeypatch.setenv(name, "any")
    assert tray.available()


def test_the_icon_says_when_nothing_is_guarded(home):
    def shown(**changes):
        attention._unguarded.cache_clear()
        state = TrayState("Today: $0", False, None, attention.attention(True, False))
        return describe(state._replace(**changes), starts_at_login=False)

    (home / ".codex").mkdir()
    assert shown().icon == "handrail"
    connect.connect("codex")  # which skips the hook until the user trusts it
    assert shown().icon == "handrail-attention"
    assert shown().rows[1][:3] == ("Codex may not be guarded…", "page", ("settings/health",))
    assert shown(guard_on=False)[:2] == ("handrail-paused", "Handrail · The guard is off")


def test_a_row_keeps_its_id_and_no_other_row_gets_it():
    from handrail_desktop.tray.icon import Menu, MenuItem  # which picks pystray's backend

    # isort: split
    from handrail_desktop.tray.dbus_menu import DBusMenu

    clicked = []
    menu = DBusMenu(lambda item: clicked.append(item.text))

    def show(*labels):
        menu.replace(MenuItem(label, None) if label else Menu.SEPARATOR for label in labels)
        _, (_, (_, _, rows)) = menu.call("GetLayout", (0, -1, []))
        return [number for _, (number, _, _) in rows]

    before = show("Open", "", "Allow once: rm a", "", "Quit")
    after = show("Warning", "Open", "", "Allow once: rm b", "", "Quit")
    assert len(set(after)) == 6
    assert set(before) - set(after) == {before[2]}
    for number in (before[0], before[2], before[4]):
        menu.call("Event", (number, "clicked", None, 0))
    assert clicked == ["Open", "Quit"]


def test_stop_before_run():
    icon = tray.Tray(Controls())
    icon.stop()
    thread = threading.Thread(target=icon.run, daemon=True)
    thread.start()
    thread.join(30)
    assert not thread.is_alive()


@pytest.mark.parametrize("address", ["", "unix:path={home}/gone", "autolaunch:", "nonsense"])
def test_it_runs_without_a_session_bus(address, running, home, monkeypatch, caplog):
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", address.format(home=home))
    icon, controls = running()
    icon.notify("Text")
    icon.refresh()
    wait_for(lambda: controls.reads == 2)
    assert [record.levelname for record in caplog.records] == ["WARNING"]
    assert "handrail open" in caplog.text


def test_the_icon_follows_the_state_and_outlives_panel_and_bus(screen, running):
    icon, controls = running()
    panel = screen.start_panel()
    wait_for(screen.icon)
    screen.end(panel)
    wait_for(lambda: not screen.icon())

    controls.state = TrayState("Today: $4.20", True, 13 * 3_600_000 + 45 * 60_000, "")
    icon.refresh()
    screen.start_panel()
    wait_for(lambda: screen.icon(GREY))
    screen.open_menu()
    for text in ("$4.20", "Reflecting", "paused until 13:45"):
        screen.find(text, MENU_AREA)

    screen.log_out()
    controls.state, reads = controls.state._replace(paused_until=None), controls.reads
    icon.refresh()
    icon.refresh()
    wait_for(lambda: controls.reads == reads + 2)


def test_failures_are_shown_and_leave_the_menu_working(screen, running):
    screen.start_panel()
    _, controls = running()
    controls.state = OSError("disk gone")
    screen.choose("Reflect now")
    screen.find("<first> & retry", NOTIFICATION_AREA)
    wait_for(lambda: screen.icon(AMBER))
    screen.open_menu()
    screen.find("Today: unknown", MENU_AREA)

"""A real Linux desktop on a virtual screen, read by OCR and driven by mouse and keyboard."""

import csv
import io
import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

import pytest
from PIL import Image, ImageGrab, ImageOps

from support.app.program import wait_for

PROGRAMS = ("Xvfb", "dbus-daemon", "openbox", "xfce4-panel", "dunst", "xdotool", "tesseract")
PANEL_HEIGHT = 32
TEAL, GREY, AMBER = (15, 118, 110), (100, 116, 139), (245, 158, 11)  # guarding, paused, attention
VIOLET = (109, 40, 217)  # a session waits
MENU_AREA = (0, PANEL_HEIGHT, 640, 360)
NOTIFICATION_AREA = (1080, PANEL_HEIGHT, 1600, 300)

_PANEL = f"""<?xml version="1.0" encoding="UTF-8"?>
<channel name="xfce4-panel" version="1.0">
  <property name="configver" type="int" value="2"/>
  <property name="panels" type="array">
    <value type="int" value="1"/>
    <property name="panel-1" type="empty">
      <property name="position" type="string" value="p=6;x=0;y=0"/>
      <property name="length" type="uint" value="100"/>
      <property name="size" type="uint" value="{PANEL_HEIGHT}"/>
      <property name="position-locked" type="bool" value="true"/>
      <property name="plugin-ids" type="array"><value type="int" value="1"/></property>
    </property>
  </property>
  <property name="plugins" type="empty">
    <property name="plugin-1" type="string" value="systray"/>
  </property>
</channel>
"""
_NOTIFICATIONS = """[global]
font = DejaVu Sans 11
width = 480
icon_position = off
[urgency_normal]
background = "#ffffff"
foreground = "#000000"
timeout = 0
"""
_READ_GREY_TEXT = ("-c", "thresholding_method=2", "-c", "thresholding_kfactor=0.15")
_WEBKIT = "import gi; gi.require_version('WebKit2', '4.1')"


@contextmanager
def desktop(home, monkeypatch):
    """A screen, a session bus and a window manager. The panel starts when it is asked for."""
    if missing := [name for name in PROGRAMS if not shutil.which(name)]:
        pytest.skip(f"No test desktop: {', '.join(missing)} missing. See docs/contributing.")
    session = Desktop(home)
    try:
        session.log_in(monkeypatch)
        yield session
    finally:
        session.log_out()


def require_webkit():
    probe = ["/usr/bin/python3", "-c", _WEBKIT]
    if not shutil.which(probe[0]) or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("The system's Python has no WebKitGTK. See docs/contributing.")


class Desktop:
    def __init__(self, home):
        self._home = home
        self._started = []

    def log_in(self, monkeypatch):
        runtime = self._home / "run"
        runtime.mkdir(mode=0o700)
        monkeypatch.setenv("XDG_RUNTIME_DIR", str(runtime))
        monkeypatch.setenv("NO_AT_BRIDGE", "1")
        screen = ("-screen", "0", "1600x1000x24", "-nolisten", "tcp", "-noreset")
        monkeypatch.setenv("DISPLAY", f":{self._first_line('Xvfb', '-displayfd', '1', *screen)}")
        bus = ("--session", "--nofork", "--print-address", f"--address=unix:path={runtime}/bus")
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", self._first_line("dbus-daemon", *bus))
        self.start("openbox")
        (runtime / "dunstrc").write_text(_NOTIFICATIONS)
        self.start("dunst", "-config", runtime / "dunstrc")

    def log_out(self):
        for process in self._started[::-1]:
            self.end(process)

    def start_panel(self):
        settings = self._home / ".config/xfce4/xfconf/xfce-perchannel-xml/xfce4-panel.xml"
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text(_PANEL)
        return self.start("xfce4-panel", "--disable-wm-check")

    def start(self, *command, stdout=subprocess.DEVNULL):
        streams = {"stdin": subprocess.DEVNULL, "stdout": stdout, "stderr": subprocess.DEVNULL}
        self._started.append(subprocess.Popen(command, start_new_session=True, **streams))
        return self._started[-1]

    def end(self, process):
        self._started.remove(process)
        with suppress(ProcessLookupError):
            # Xvfb must remove its socket; the rest have nothing to save.
            os.killpg(process.pid, signal.SIGTERM if process.args[0] == "Xvfb" else signal.SIGKILL)
        process.communicate()

    def _first_line(self, *command):
        return self.start(*command, stdout=subprocess.PIPE).stdout.readline().decode().strip()

    def xdotool(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=30).stdout.strip()

    def screenshot(self, area=None):
        return ImageGrab.grab(area, xdisplay=os.environ["DISPLAY"]).convert("RGB")

    def lines(self, area=None):
        """Each line of text on the screen, with the place of its first word."""
        zoom, (left, top) = 2, area[:2] if area else (0, 0)
        picture = ImageOps.scale(self.screenshot(area).convert("L"), zoom, Image.Resampling.LANCZOS)
        picture.save(image := io.BytesIO(), "BMP")
        table = subprocess.run(
            ["tesseract", "-", "-", "--psm", "11", *_READ_GREY_TEXT, "tsv"],
            input=image.getvalue(),
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},
            capture_output=True,
            check=True,
        ).stdout.decode()
        found = {}
        for word in csv.DictReader(table.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE):
            if word["text"].strip():
                found.setdefault((word["block_num"], word["line_num"]), []).append(word)
        return {
            " ".join(word["text"] for word in words): (
                left + (int(words[0]["left"]) + int(words[0]["width"]) // 2) // zoom,
                top + (int(words[0]["top"]) + int(words[0]["height"]) // 2) // zoom,
            )
            for words in found.values()
        }

    def find(self, text, area=None, seconds=40):
        """Wait until the screen shows `text`, and say where."""
        deadline = time.monotonic() + seconds
        while True:
            lines = self.lines(area)
            if places := [place for line, place in lines.items() if text.lower() in line.lower()]:
                return places[0]
            assert time.monotonic() < deadline, f"{text!r} is not on the screen: {list(lines)}"

    def click(self, place, button=1):
        self.xdotool("mousemove", *place, "sleep", 0.3, "click", button)

    def icon(self, colour=TEAL):
        """Where the panel shows the tray icon in this colour, if it does."""
        strip = self.screenshot((0, 0, 100, PANEL_HEIGHT))
        middle = PANEL_HEIGHT // 2
        columns = [
            x for x in range(100) for y in range(PANEL_HEIGHT) if strip.getpixel((x, y)) == colour
        ]
        return (sum(columns) // len(columns), middle) if len(columns) > 30 else None

    def open_menu(self):
        shown = wait_for(
            lambda: list(filter(None, map(self.icon, (TEAL, GREY, AMBER, VIOLET)))), 60
        )
        self.click(shown[0], button=3)
        self.find("Quit", MENU_AREA)

    def choose(self, label):
        self.open_menu()
        self.click(self.find(label, MENU_AREA))

    def windows(self):
        """The ids of Handrail's windows that are on the screen."""
        query = ("--all", "--onlyvisible", "--class", "--name", "^Handrail$")
        return self.xdotool("search", *query).split()

    def area(self, window):
        lines = self.xdotool("getwindowgeometry", "--shell", window).split()
        box = {name: int(value) for name, value in (line.split("=") for line in lines)}
        # xdotool counts the title bar twice.
        return box["X"], box["Y"] - 40, box["X"] + box["WIDTH"], box["Y"] + box["HEIGHT"]

"""The window's process and its fallback. Stand-in viewers play the ways that a real one fails."""

import itertools
import os
import queue
import sys

import pytest

from handrail_desktop.window import Window, backends, process
from support.app.program import wait_for

CRASHES = "raise SystemExit(1)"
GIVES_UP = "input()"  # as on Windows without WebView2
HANGS = "import time; time.sleep(600)"
WORKS = """
import os, sys
with open(os.path.expanduser('~/viewer'), 'a', buffering=1) as seen:
    print(os.getpid(), file=seen)
    for line in sys.stdin:
        seen.write(line)
        print('loaded', flush=True)
"""


@pytest.fixture
def browser(home, monkeypatch):
    """The links that the user's browser was started with."""
    script, log = home / "browser", home / "browser.log"
    script.write_text(f'#!/bin/sh\necho "$1" >> {log}\n')
    script.chmod(0o700)
    log.touch()
    monkeypatch.setenv("BROWSER", str(script))
    monkeypatch.setattr("webbrowser._tryorder", None)
    return lambda: log.read_text().split()


@pytest.fixture
def said():
    return queue.SimpleQueue()


@pytest.fixture
def window(browser, said):
    tickets = itertools.count(1)
    window = Window(lambda page: f"http://127.0.0.1:1/#{page}-{next(tickets)}", said.put)
    yield window
    window.close()


@pytest.fixture
def viewers(home, monkeypatch):
    """Sets the viewers to try. Its result reads the pid and the input of those that work."""
    (home / "viewer").touch()

    def use(*programs):
        monkeypatch.setattr(
            backends, "commands", lambda: [[sys.executable, "-c", p] for p in programs]
        )
        return lambda: (home / "viewer").read_text().splitlines()

    return use


def is_gone(pid):
    try:
        os.kill(int(pid), 0)  # a zombie still answers
    except ProcessLookupError:
        return True
    return False


@pytest.mark.linux
def test_the_real_viewer_without_a_screen_gives_way_to_the_browser(window, browser, said):
    window.open("activity")
    assert wait_for(browser, seconds=90)[0].startswith("http://127.0.0.1:1/#activity-")
    assert "sudo apt install python3-gi" in said.get_nowait()


@pytest.mark.parametrize("program", [CRASHES, GIVES_UP, HANGS])
def test_the_browser_gets_an_unused_link(program, viewers, window, browser, monkeypatch):
    monkeypatch.setattr(process, "_LOAD_SECONDS", 1)
    viewers(program)
    window.open("guard")
    assert wait_for(browser) == ["http://127.0.0.1:1/#guard-2"]


def test_the_advice_is_given_once(viewers, window, browser, said):
    viewers()
    window.open()
    window.open()
    wait_for(lambda: len(browser()) == 2)
    assert said.qsize() == 1


def test_with_no_browser_either_the_link_is_shown(viewers, window, said, monkeypatch):
    monkeypatch.setattr("webbrowser.open", lambda url: False)
    viewers()
    window.open()
    assert "native window" in said.get(timeout=30)
    assert said.get(timeout=30).endswith("http://127.0.0.1:1/#-2")


def test_the_next_viewer_is_tried_and_then_reused(viewers, window, browser, said):
    seen = viewers(CRASHES, WORKS)
    for count, page in enumerate(["today", "", "findings"], start=2):
        window.open(page)
        wait_for(lambda count=count: len(seen()) == count)
    pid, *lines = seen()
    assert lines == ["http://127.0.0.1:1/#today-2", "", "http://127.0.0.1:1/#findings-3"]
    window.close()
    assert is_gone(pid)
    assert (browser(), said.qsize()) == ([], 0)


def test_many_clicks_open_one_window(viewers, window):
    seen = viewers(WORKS)
    for _ in range(5):
        window.open()
    wait_for(lambda: len(seen()) >= 6)
    assert sum(map(str.isdigit, seen())) == 1


def test_a_closed_window_is_reaped_and_can_be_opened_again(viewers, window, browser):
    seen = viewers(WORKS.replace("'loaded', flush=True)", "'closed', flush=True)"))
    window.open()
    wait_for(lambda: seen() and is_gone(seen()[0]))
    window.open()
    wait_for(lambda: sum(map(str.isdigit, seen())) == 2)
    assert browser() == []  # though the user closed it before the page had loaded

"""The window's own process. Each line of input raises the window, at that URL if it has one.

It prints "loaded" and "closed", and closes at the end of input. The system's Python may run this
file, so it imports nothing of Handrail's and keeps to Python 3.8.
"""

from __future__ import annotations

import argparse
import os
import sys
import threading
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from webview import Window


def main() -> None:
    options = _options()
    if options.packages:
        sys.path.insert(0, options.packages)
    if options.gui == "qt" and sys.platform == "linux" and os.geteuid() == 0:
        os.environ["QTWEBENGINE_DISABLE_SANDBOX"] = "1"  # as root, Qt will not start otherwise
    sys.argv = ["handrail"]  # GTK and Qt name the window's class after this
    import webview

    _move_input()
    url = sys.stdin.readline().strip()
    if not url:  # the doctor asks whether the toolkit loads
        from webview.guilib import initialize

        toolkit = initialize(options.gui)
        has_screen = not hasattr(toolkit, "Gdk") or toolkit.Gdk.Display.get_default()
        sys.exit(0 if has_screen and toolkit.renderer != "mshtml" else 1)
    window = webview.create_window(
        "Handrail", url, width=1180, height=800, min_size=(760, 520), text_select=True
    )
    assert window
    # Without WebView2, Windows would fall back on Internet Explorer, which cannot run the page.
    window.events.initialized += lambda renderer: renderer != "mshtml"
    window.events.loaded += lambda: _report("loaded")
    window.events.closing += lambda: _report("closed")
    threading.Thread(target=_follow_input, args=(window,), daemon=True).start()
    webview.settings["ALLOW_FILE_URLS"] = False
    webview.start(gui=options.gui, icon=options.icon)
    os._exit(0)  # a normal exit would trip over the thread that is reading stdin


def _move_input() -> None:
    """On Windows, a DLL that inspects standard input as it loads would wait for our next line."""
    sys.stdin = os.fdopen(os.dup(0), encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser()
    for name in ("--icon", "--gui", "--packages"):
        parser.add_argument(name)
    return parser.parse_args()


def _report(event: str) -> None:
    with suppress(OSError):  # the app has gone
        os.write(1, f"{event}\n".encode())


def _follow_input(window: Window) -> None:
    maximized = threading.Event()
    window.events.maximized += lambda: maximized.set()
    window.events.restored += lambda: maximized.clear()
    try:
        for line in sys.stdin:
            if line.strip():
                window.load_url(line.strip())
            _bring_forward(window, maximized.is_set())
        window.destroy()
    except Exception:  # the window never came up, and must not outlive the app
        os._exit(1)


def _bring_forward(window: Window, maximized: bool) -> None:
    window.restore()
    if maximized and sys.platform != "darwin":  # on Qt and Windows, `restore` also undoes this
        window.maximize()
    window.show()


if __name__ == "__main__":
    main()

"""The ways to get a native window on this system, best first."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

from handrail_desktop import starting

_SYSTEM_PYTHON = "/usr/bin/python3"
_VIEWER = str(Path(__file__).with_name("viewer.py"))


def commands() -> list[list[str]]:
    viewer = [_VIEWER, "--icon", str(starting.icon("ico" if sys.platform == "win32" else "png"))]
    if sys.platform in ("darwin", "win32"):
        return [[sys.executable, "-P", *viewer]]
    found = []
    spec = find_spec("webview")
    if spec and spec.origin and os.access(_SYSTEM_PYTHON, os.X_OK):
        # GTK's bindings have no wheels, so the system's Python runs our pure-Python pywebview.
        packages = str(Path(spec.origin).parents[1])
        found.append([_SYSTEM_PYTHON, "-I", *viewer, "--gui", "gtk", "--packages", packages])
    if find_spec("qtpy"):
        found.append([sys.executable, "-P", *viewer, "--gui", "qt"])
    return found


def remedy() -> str:
    remedies = {
        "darwin": "reinstall Handrail, which brings its WebKit bindings",
        "win32": "install Microsoft's WebView2 Runtime",
    }
    linux = (
        "install WebKitGTK (on Debian or Ubuntu: sudo apt install python3-gi gir1.2-webkit2-4.1)"
        " or Handrail's `qt` extra"
    )
    return f"For a native window, {remedies.get(sys.platform, linux)}."

"""Which tests each system runs. Single tests are marked `linux` or `posix`; files are here."""

import sys

_LINUX_FILES = (
    "agents/*",  # the real programs are pinned for Linux
    "core/guard/test_against_bash.py",  # and GNU's tools
    "desktop/test_desktop.py",
    "desktop/test_tray.py",
    "faults/*",  # they fork, and limit other processes
)
_POSIX_FILES = (
    "core/guard/test_cases.py",  # labelled for a POSIX file system
    "desktop/test_window.py",  # its stand-ins are scripts
    "packaging/test_start.py",
    "packaging/test_wheel.py",
)

FOREIGN_MARKS = {"darwin": ["linux"], "win32": ["linux", "posix"]}.get(sys.platform, [])
FOREIGN_FILES = [
    pattern
    for mark in FOREIGN_MARKS
    for pattern in {"linux": _LINUX_FILES, "posix": _POSIX_FILES}[mark]
]


def is_private(path):
    """Windows has no such bits. There, files take their rights from the user's profile."""
    return sys.platform == "win32" or path.stat().st_mode & 0o077 == 0

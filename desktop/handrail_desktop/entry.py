"""The `handrail` program. A status line is drawn over and over, so it first tries the running app.

Starting Python is nearly all of that time, so this imports only what the hook client does.
"""

import os
import sys

STDIN_SECONDS = 0.05  # a status bar may leave it open, and send nothing


def main() -> None:
    if sys.argv[1:] == ["statusline"]:
        print_status_line()
        os._exit(0)  # clearing up takes longer than the call
    from handrail_desktop import cli

    cli.main(prog_name="handrail")


def print_status_line() -> None:
    from handrail_core.contracts.transport import ask_for_status_line

    given = _piped()
    try:
        line = ask_for_status_line(likely_home(), given)
    except (OSError, ValueError):
        from handrail_core.runtime import status_line

        line = status_line.without_the_app(given).encode()
    sys.stdout.buffer.write(line + b"\n")
    sys.stdout.buffer.flush()


def likely_home() -> str:
    """`paths.home`, without its libraries. Where that differs, no app answers here."""
    if chosen := os.environ.get("HANDRAIL_HOME"):
        return os.path.abspath(os.path.expanduser(chosen))
    usual = "~/Library/Application Support" if sys.platform == "darwin" else "~/.local/share"
    moved = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_DATA_HOME")
    return os.path.join(moved or os.path.expanduser(usual), "handrail")


def _piped() -> bytes:
    if sys.stdin is None or sys.stdin.isatty():
        return b""
    if sys.platform != "win32":
        from select import select

        if not select([sys.stdin], [], [], STDIN_SECONDS)[0]:
            return b""
    return os.read(sys.stdin.fileno(), 1 << 16)

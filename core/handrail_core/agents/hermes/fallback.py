"""The hook client, for when the app gives no answer, and a warning if that fails too."""

import contextlib
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

CLIENT_SECONDS = 10

_warned_at: dict[object, float] = {}  # by session


def ask_client(config: Any, event: dict[str, Any], payload: bytes) -> bytes:
    failure, notice = config["failure"], ""
    try:
        done = run(config["client"], payload, CLIENT_SECONDS)
        lines = done.stderr.decode(errors="replace").splitlines()
        notice = next((line for line in lines if line.startswith(failure["opening"])), "")
        if not (done.returncode or notice):
            return done.stdout
        kind = "killed" if done.returncode < 0 else "broken"
    except subprocess.TimeoutExpired:
        kind = "late"
    except OSError:
        kind = "gone"
    # A session that was open when Handrail was disconnected still runs this code.
    if "handrail" in event or not Path(__file__).exists():
        return b""
    if not notice:
        notice = failure["notice"].replace("{}", failure["causes"][kind], 1)
        with contextlib.suppress(OSError):
            trace = Path(failure["trace"])
            trace.parent.mkdir(mode=0o700, exist_ok=True)
            trace.touch(mode=0o600)
            trace.write_text(failure["causes"][kind])
    session = event.get("session_id")
    if time.time() - _warned_at.get(session, 0) >= failure["quietMs"] / 1000:
        _warned_at[session] = time.time()
        show(notice)
    return b""


def run(command: list[str], payload: bytes, seconds: int) -> "subprocess.CompletedProcess[bytes]":
    hidden = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    return subprocess.run(
        command, input=payload, capture_output=True, timeout=seconds, creationflags=hidden
    )


def show(text: str) -> None:
    """Hermes has no call for this. Its screen draws what is printed above the prompt."""
    print(f"\N{WARNING SIGN} {text}", file=sys.stderr, flush=True)

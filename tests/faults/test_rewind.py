"""What keeps Rewind from working costs no verdict, and the doctor tells of it."""

import contextlib
import json
import os
import shutil
import sqlite3

import pytest

from handrail_core.base import paths
from handrail_core.guard import limits, pause
from handrail_core.rewind import comparison, keeper
from handrail_core.runtime import dispatch
from handrail_core.runtime.doctor import Link, rewind
from handrail_core.runtime.live import Live
from handrail_core.settings import file
from handrail_core.snapshots import checkpoints
from support.rewinding.shop import Shop

pytestmark = pytest.mark.posix


@pytest.fixture(params=["app", "hook"])
def ask(request, shop):
    """Sends a whole call, and gives its verdict."""
    live = Live() if request.param == "app" else None

    def send(command):
        payload = {"session_id": "one", "cwd": str(shop.root), "tool_name": "Bash"}
        payload |= {"tool_input": {"command": command}, "tool_response": {}}
        before, _ = (
            dispatch.answer(
                "claude-code",
                json.dumps(payload | {"hook_event_name": event}).encode(),
                shop.env,
                live,
            )
            for event in ("PreToolUse", "PostToolUse")
        )
        said = json.loads(before or "{}").get("hookSpecificOutput", {})
        return said.get("permissionDecision", "pass")

    yield send
    if live:
        live.keeper.rest(at_once=True)


@pytest.fixture
def shop(home, monkeypatch):
    monkeypatch.setattr(limits, "SECONDS", 60)
    monkeypatch.setattr(keeper, "HOOK_SECONDS", 60)
    shop = Shop(home)
    shop.write("notes.md", "mine")
    return shop


def doctor(app_running=True):
    return rewind.check(Link("rewind", "Rewind"), app_running)


@pytest.fixture(params=["damaged", "locked", "read-only", "full"])
def fault(request, shop, monkeypatch):
    """Gives the doctor's words for it."""
    shop.prompt()
    with contextlib.ExitStack() as stack:
        if request.param == "damaged":
            checkpoints.file().write_bytes(b"damaged" * 1000)
            yield "not a database"
        elif request.param == "locked":
            holder = stack.enter_context(contextlib.closing(sqlite3.connect(checkpoints.file())))
            holder.execute("BEGIN IMMEDIATE")
            yield "locked"
        elif request.param == "read-only":
            if os.geteuid() == 0:  # no mode stops root
                connect = sqlite3.connect
                monkeypatch.setattr(
                    sqlite3,
                    "connect",
                    lambda path, *a, **k: connect(f"file:{path}?mode=ro", *a, **k | {"uri": True}),
                )
            for path in (checkpoints.file(), paths.home()):
                stack.callback(path.chmod, path.stat().st_mode)
                path.chmod(0o500)
            yield "cannot be used"
        else:
            usage = shutil.disk_usage(shop.root)._replace(free=50 << 20)
            monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
            yield "50 MB left"


def test_verdicts_stand_and_the_doctor_says_what_is_wrong(ask, fault):
    assert [ask("ls"), ask("rm notes.md")] == ["pass", "ask"]
    assert doctor().state in ("fault", "warning")
    assert fault in doctor().detail


def test_the_switch_stops_checkpoints_but_a_pause_of_the_guard_does_not(ask):
    file.update({"reflexes.rewind": False})
    assert ask("rm notes.md") == "ask"
    assert (checkpoints.file().exists(), doctor().state) == (False, "off")
    file.update({"reflexes.rewind": True})
    pause.pause()
    assert ask("rm notes.md") == "pass"
    assert len(checkpoints.blobs()) == 1


def test_the_doctor_names_what_is_not_covered_and_what_needs_the_app(shop):
    shop.prompt()
    assert (doctor().state, "stopped" in doctor().detail) == ("ok", False)
    with (shop.root / "film.mov").open("wb") as film:
        film.truncate(comparison.LARGEST_FILE + 1)
    shop.prompt()
    assert "In ~/shop: Not covered: film.mov" in doctor().detail
    assert "syntax check" in doctor(app_running=False).detail

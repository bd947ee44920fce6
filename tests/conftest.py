"""Keeps every test away from the real home folder, and makes a skip fail under CI."""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from handrail_core import paths
from handrail_core.privacy import exact
from support.chat_server import ChatServer
from support.program import Handrail
from support.system_one_server import SystemOneServer

UNDER_CI = os.environ.get("CI", "").lower() not in ("", "0", "false")
KEPT_VARIABLES = ("PATH", "SYSTEMROOT", "PYTEST_CURRENT_TEST")
FOREIGN_MARKS = {"darwin": ["linux"], "win32": ["linux", "posix"]}.get(sys.platform, [])

paths.default_home()  # platformdirs picks its system once, so before any test pretends otherwise

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(monkeypatch):
    """An empty environment around a throwaway home, short enough for a Unix socket's path."""
    folder = Path(tempfile.mkdtemp(prefix="hr-")).resolve()
    for name in os.environ.keys() - KEPT_VARIABLES:
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("HANDRAIL_HOME", str(folder / ".handrail"))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.setenv("TZ", "UTC")
    if hasattr(time, "tzset"):
        time.tzset()
    exact.refresh()  # it is kept for a second, and the last test had another home
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def handrail(home):
    """The real `handrail` program. Whatever it started is ended after the test."""
    program = Handrail()
    yield program
    program.end_all()


@pytest.fixture(params=["win32"] if sys.platform == "win32" else ["linux", "darwin"])
def system(request, monkeypatch):
    """Each system whose files can be written here."""
    monkeypatch.setattr(sys, "platform", request.param)


@pytest.fixture
def chat():
    """A scripted model server for reflections."""
    server = ChatServer()
    yield server
    server.close()


@pytest.fixture
def system_one():
    with SystemOneServer() as server:
        yield server


def pytest_collection_modifyitems(config, items):
    """A test for another system is left out, since a skip would fail under CI."""
    foreign = [item for item in items if any(map(item.get_closest_marker, FOREIGN_MARKS))]
    config.hook.pytest_deselected(items=foreign)
    items[:] = [item for item in items if item not in foreign]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if UNDER_CI and report.skipped:
        report.outcome = "failed"
        report.longrepr = f"Under CI a skip fails. {report.longrepr[2]}"
    return report

"""Keeps every test away from the real home folder, and makes a skip fail under CI on Linux."""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from handrail_core.base import own_command, paths
from handrail_core.privacy import exact
from support.app.program import Handrail
from support.models.chat_server import ChatServer
from support.models.system_one_server import SystemOneServer
from support.systems import FOREIGN_FILES, FOREIGN_MARKS

UNDER_CI = os.environ.get("CI", "").lower() not in ("", "0", "false")
KEPT_VARIABLES = ("PATH", "SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP", "PYTEST_CURRENT_TEST")

collect_ignore_glob = FOREIGN_FILES

paths.default_home()  # platformdirs picks its system once, so before any test pretends otherwise

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def command_folder(tmp_path_factory):
    """Holds `handrail`, which messages spell as a path unless it is on the PATH."""
    if sys.platform == "win32":
        return own_command.program().parent
    folder = tmp_path_factory.mktemp("bin")
    (folder / "handrail").symlink_to(own_command.program())
    return folder


@pytest.fixture(autouse=True)
def home(monkeypatch, command_folder):
    """An empty environment around a throwaway home, short enough for a Unix socket's path."""
    folder = Path(tempfile.mkdtemp(prefix="hr-")).resolve()
    for name in os.environ.keys() - KEPT_VARIABLES:
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("PATH", str(command_folder), prepend=os.pathsep)
    monkeypatch.setenv("HANDRAIL_HOME", str(folder / ".handrail"))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.setenv("TZ", "UTC")
    if sys.platform != "linux":
        monkeypatch.setenv("SSH_CONNECTION", "no display")  # or the real desktop would be used
    if sys.platform == "win32":
        monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(folder))  # read by platformdirs
        monkeypatch.setenv("HERMES_HOME", str(folder / ".hermes"))  # where the samples have it
    else:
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
    foreign = [item for item in items if any(map(item.get_closest_marker, FOREIGN_MARKS))]
    config.hook.pytest_deselected(items=foreign)
    items[:] = [item for item in items if item not in foreign]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    is_skip = report.skipped and not hasattr(report, "wasxfail")
    if UNDER_CI and is_skip and not FOREIGN_MARKS:  # only Linux can install everything
        report.outcome = "failed"
        report.longrepr = f"Under CI a skip fails. {report.longrepr[2]}"
    return report

"""packaging/start in a fresh checkout, with nothing on the PATH but what each test puts there."""

import json
import platform
import re
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from support.app.program import Handrail
from support.installs.install import UV, copy_checkout, run, use_downloaded_wheels

BASE_PYTHON = Path(sys._base_executable).resolve()


@pytest.fixture
def checkout(home, monkeypatch):
    use_downloaded_wheels(home, monkeypatch)
    (home / "bin").mkdir()
    (home / "bin" / "python3").symlink_to(BASE_PYTHON)
    (home / "bin" / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(home / "bin"))
    return copy_checkout(home / "my códe" / "handrail")


@pytest.fixture
def start(checkout):
    program = Handrail([checkout / "packaging" / "start"])
    yield program
    program.end_all()


@pytest.fixture
def with_uv(home, checkout):
    (home / "bin" / "uv").symlink_to(UV)


@pytest.fixture
def slim(checkout):
    """Only what `--version` needs, for the tests in which it does not matter what is installed."""
    project = checkout / "pyproject.toml"
    few = 'dependencies = [\n    "click",\n    "platformdirs",\n]'
    project.write_text(re.sub(r"(?ms)^dependencies = \[.*?^\]", few, project.read_text()))


def installed(checkout, package):
    return [path.name for path in checkout.glob(f".venv/lib/*/site-packages/{package}-*-info")]


def test_the_first_run_sets_up_and_the_next_does_not(start, checkout, home, with_uv):
    work = home / "work"
    run("git", "init", work)
    (work / "notes.txt").write_text("only here")
    (work / "click.py").write_text("raise SystemExit('imported from the working folder')")

    first = start.run("check", "rm notes.txt", "--json", cwd=work)

    assert json.loads(first.stdout)["verdict"] != "pass"  # so it ran in the caller's folder
    assert "with uv" in first.stderr
    assert list(checkout.glob(".venv/lib/*/site-packages/litestar/__pycache__/app.*.pyc"))
    assert list(checkout.glob("desktop/handrail_desktop/tray/__pycache__/menu.*.pyc"))
    assert start.run("--version").stderr == ""
    assert start.run("no-such-command", check=False).returncode == 2


@pytest.mark.usefixtures("slim")
def test_without_uv_pip_does_the_same(start, checkout):
    assert "with pip" in start.run("--version").stderr
    assert list(checkout.glob(".venv/lib/*/site-packages/click/__pycache__/core.*.pyc"))
    assert list(checkout.glob("desktop/handrail_desktop/tray/__pycache__/menu.*.pyc"))
    assert start.run("--version").stderr == ""


@pytest.mark.usefixtures("slim", "with_uv")
def test_changed_pins_and_dependencies_are_obeyed_even_after_a_failure(start, checkout):
    start.run("--version")
    pins = checkout / "constraints.txt"
    good = pins.read_text()
    pins.write_text(good + "click==0.0.1\n")

    for _ in range(2):
        failed = start.run("--version", check=False)
        assert (failed.returncode, failed.stdout) == (1, "")
        assert "click" in failed.stderr
        assert failed.stderr.endswith("then try again.\n")
        assert installed(checkout, "click")  # what worked before is left in place

    pins.write_text(good)
    start.run("--version")
    assert not installed(checkout, "editables")
    project = checkout / "pyproject.toml"
    project.write_text(project.read_text().replace('    "click', '    "editables",\n    "click'))
    start.run("--version")
    assert installed(checkout, "editables")


@pytest.mark.usefixtures("slim")
@pytest.mark.parametrize("installer", ["uv", pytest.param("pip", marks=pytest.mark.thorough)])
def test_a_failed_install_names_its_own_cause(start, checkout, monkeypatch, request, installer):
    if installer == "uv":
        request.getfixturevalue("with_uv")

    def last_words():
        return start.run("--version", check=False).stderr.splitlines()[-1]

    (checkout / "constraints.txt").write_text("click==0.0.1\n")
    assert f"has no release that fits Python {platform.python_version()} on " in last_words()

    (checkout / "constraints.txt").write_text("")
    for name in ("UV_CONFIG_FILE", "UV_CACHE_DIR", "PIP_NO_INDEX", "PIP_FIND_LINKS"):
        monkeypatch.delenv(name)
    monkeypatch.setenv("UV_HTTP_RETRIES", "0")
    monkeypatch.setenv("PIP_RETRIES", "1")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for name in ("UV_DEFAULT_INDEX", "PIP_INDEX_URL"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{deaf.getsockname()[1]}/simple")
        assert "could not be reached. Check the network" in last_words()


@pytest.mark.usefixtures("slim")
@pytest.mark.thorough
def test_an_interrupted_set_up_is_redone_once_by_rival_starts(start, checkout, home):
    uv = home / "bin" / "uv"
    uv.write_text(f'#!/bin/sh\n"{UV}" "$@"\n[ "$1" = venv ] || kill -KILL $PPID\n')
    uv.chmod(0o700)
    assert start.run("--version", check=False).returncode == -signal.SIGKILL
    uv.unlink()
    uv.symlink_to(UV)
    (module,) = checkout.glob(".venv/lib/*/*/click/core.py")
    module.unlink()  # a half-written package, which its record calls installed

    rivals = [start.spawn("--version", stderr=subprocess.PIPE) for _ in range(3)]

    outputs = [rival.communicate(timeout=200) for rival in rivals]
    assert all("version" in out for out, _ in outputs), outputs
    assert sum("Setting up" in err for _, err in outputs) == 1


@pytest.mark.usefixtures("slim", "with_uv")
def test_a_moved_checkout_still_starts(start, checkout):
    start.run("--version")
    moved = checkout.rename(checkout.with_name("moved"))
    assert "version" in run(moved / "packaging" / "start", "--version").stdout


def test_a_python_without_ensurepip_names_the_package_to_install(checkout):
    as_on_debian = (
        "import runpy, sys; sys.modules['ensurepip'] = None; sys.path.insert(0, 'packaging');"
        "runpy.run_path('packaging/start')"
    )
    result = Handrail([BASE_PYTHON, "-c", as_on_debian]).run(check=False, cwd=checkout)
    assert result.returncode == 1
    assert f"sudo apt install python3.{sys.version_info.minor}-venv" in result.stderr
    assert not (checkout / ".venv").exists()

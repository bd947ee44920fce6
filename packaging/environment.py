"""Makes the checkout's own Python environment, .venv, for packaging/start and tests/run.

It uses the standard library alone, and loads on Python 3.8 so that it can ask for a newer one.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NoReturn

import install_failure

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")

_OLDEST = (3, 11)
_MADE_FOR = VENV / "handrail-checkout"
_UNFINISHED = ROOT / ".cache" / "environment.unfinished"


def ensure(group: str | None = None) -> None:
    """Install Handrail, and one dependency group if named, unless that is already done."""
    stamp = VENV / f"handrail-{group or 'app'}.stamp"
    if _is_current(stamp):
        return
    _require_new_python()
    try:
        with _only_installer():
            if not _is_current(stamp):
                _set_up(group)
                for done in {stamp, VENV / "handrail-app.stamp"}:
                    done.write_bytes(_fingerprint())
    except OSError as error:
        sys.exit(f"Cannot set up {VENV}: {error}. Check that you may write there, then try again.")
    except KeyboardInterrupt:
        sys.exit("Set-up was interrupted. Run the same command to try again.")


def become(command: list[str]) -> NoReturn:
    if sys.platform != "win32":
        os.execv(command[0], command)
    # On Windows, exec starts a second process and hands the prompt back at once.
    child = subprocess.Popen(command)
    while True:
        try:
            sys.exit(child.wait())
        except KeyboardInterrupt:
            continue  # the child has had it too


def project() -> dict[str, Any]:
    import tomllib

    return tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))


def _fingerprint() -> bytes:
    inputs = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    return hashlib.sha256(inputs).hexdigest().encode()


def _is_current(stamp: Path) -> bool:
    return _is_whole() and stamp.exists() and stamp.read_bytes() == _fingerprint()


def _is_whole() -> bool:
    """False after an interruption, a move of the checkout, or the removal of its Python."""
    moved = _MADE_FOR.exists() and _MADE_FOR.read_bytes() != bytes(ROOT)
    return PYTHON.exists() and not moved and not _UNFINISHED.exists()


def _require_new_python() -> None:
    if sys.version_info >= _OLDEST:
        return
    for minor in range(_OLDEST[1], 20):
        found = shutil.which(f"python3.{minor}")
        if found and _works([found, "-c", ""]):  # a version manager's shim may lead nowhere
            become([found, *sys.argv])
    sys.exit(
        f"Handrail needs Python 3.11 or newer, and this is {sys.version.split()[0]}."
        " Install a newer one from https://www.python.org/downloads/, then try again."
    )


@contextmanager
def _only_installer() -> Iterator[None]:
    (ROOT / ".cache").mkdir(exist_ok=True)
    with (ROOT / ".cache" / "environment.lock").open("ab") as file:
        if sys.platform == "win32":
            import msvcrt

            try:
                msvcrt.locking(file.fileno(), msvcrt.LK_LOCK, 1)  # waits for ten seconds
            except OSError:
                sys.exit("Another set-up is running. Try again when it has finished.")
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _set_up(group: str | None) -> None:
    uv = shutil.which("uv")
    print(f"Setting up {VENV} with {'uv' if uv else 'pip'}...", file=sys.stderr, flush=True)
    # A whole environment is updated in place, since a running app and its hooks depend on it.
    usable = _is_whole() and _works([PYTHON, "-c", "import tomllib" + ("" if uv else ", pip")])
    if not usable:
        _check_can_create(uv)
    _UNFINISHED.touch()
    if not usable:
        _create(uv)
    _MADE_FOR.write_bytes(bytes(ROOT))
    _install(uv, group)


def _install(uv: str | None, group: str | None) -> None:
    if uv:
        install: list[str | Path] = [uv, "pip", "install", "--compile-bytecode", "--python", PYTHON]
    else:
        install = [PYTHON, "-I", "-m", "pip", "install", "--disable-pip-version-check"]
    settings = project()
    extras = settings["dependency-groups"][group] if group else []
    # Relative paths, because uv splits a constraints path at its spaces.
    status, output = _run([*install, "--quiet", "-c", "constraints.txt", "-e", ".", *extras])
    if status in (0, 1, 2):  # the installer was not killed, so no package is half written
        _UNFINISHED.unlink()
    if status:
        sys.exit(install_failure.explain(output, status, _described_python()))
    sources = settings["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    _run([PYTHON, "-I", "-m", "compileall", "-q", *sources])


def _check_can_create(uv: str | None) -> None:
    if not uv and not find_spec("ensurepip"):
        sys.exit(
            "This Python cannot make an environment, because it has no ensurepip. On Debian or"
            f" Ubuntu run `sudo apt install python3.{sys.version_info[1]}-venv`, or install uv."
            " Then try again."
        )


def _create(uv: str | None) -> None:
    python = os.path.realpath(getattr(sys, "_base_executable", sys.executable))  # not .venv's own
    if VENV.exists():
        shutil.rmtree(VENV)
    make = [uv, "venv", "--quiet", "--python", python] if uv else [python, "-m", "venv"]
    status, _ = _run([*make, VENV])
    if status:
        sys.exit(f"Could not make {VENV}. Mend what the message above names, then try again.")


def _described_python() -> str:
    """That of .venv, which need not be the one that runs this."""
    script = "import platform as p; print('Python', p.python_version(), 'on', p.platform())"
    asked = subprocess.run([PYTHON, "-I", "-c", script], capture_output=True, text=True)
    return asked.stdout.strip() or str(PYTHON)


def _run(command: list[str | Path]) -> tuple[int, str]:
    """Its status, and what it printed. Stdout and stdin are left for the program about to start."""
    lines = []
    with subprocess.Popen(
        command,
        cwd=ROOT,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    ) as child:
        for line in child.stdout or ():
            print(line, end="", file=sys.stderr, flush=True)
            lines.append(line)
    return child.returncode, "".join(lines)


def _works(command: list[str | Path]) -> bool:
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0

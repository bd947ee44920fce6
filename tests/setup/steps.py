"""What the set-up scripts share. One that cannot install its part says why, and its tests skip."""

import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = ROOT / ".cache"


class Unavailable(Exception):
    """This machine cannot install it."""


@contextmanager
def step(what):
    started = time.monotonic()
    try:
        yield
    except Unavailable as reason:
        print(f"Could not install {what}, so the tests that need it will skip: {reason}")
    else:
        print(f"Installed {what} in {time.monotonic() - started:.0f} s")


def fill(name, pin, what, install):
    """Have `install` fill a folder of the cache, unless it already holds this pin."""
    folder = CACHE / name
    stamp, wanted = folder / "pinned", f"{pin} in {folder}"  # some installs cannot be moved
    if stamp.exists() and stamp.read_text("utf-8") == wanted:
        return
    with step(what):
        shutil.rmtree(folder, ignore_errors=True)
        CACHE.mkdir(exist_ok=True)
        install(folder)
        stamp.write_text(wanted, "utf-8")


def run(*command):
    options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": 600}
    for _ in range(2):  # a registry may drop one connection
        try:
            result = subprocess.run(command, cwd=ROOT, **options)
        except FileNotFoundError:
            raise Unavailable(f"{command[0]} is not on the PATH") from None
        except subprocess.TimeoutExpired:
            raise Unavailable(f"{command[0]} did not finish in ten minutes") from None
        if result.returncode == 0:
            return
    raise Unavailable(f"{command[0]} failed: {(result.stderr or result.stdout).strip()[-600:]}")


def python_with(packages, *arguments):
    """Run Python in a passing environment, which keeps these packages out of .venv."""
    uv = [sys.executable, "-m", "uv", "run", "--quiet", "--no-project", "--isolated"]
    wanted = [f"--with={package}" for package in packages]
    run(*uv, "--python", sys.executable, *wanted, "python", *arguments)

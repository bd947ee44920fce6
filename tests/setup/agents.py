"""Installs the pinned agents that tests/agents drives, under .cache/agents.

    python tests/setup/agents.py [NAME]...

It needs npm, and micromamba for Node 22. What cannot be installed is named, and its tests skip.
"""

import os
import platform
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

CACHE = (Path(__file__).parents[2] / ".cache" / "agents").resolve()
ARM = platform.machine().lower() in ("arm64", "aarch64")
TARGET = f"{sys.platform}-{'arm64' if ARM else 'x64'}"
BUN = f"@oven/bun-{sys.platform}-{'aarch64' if ARM else 'x64'}"
RUST_TARGET = ("aarch64" if ARM else "x86_64") + (
    "-apple-darwin" if sys.platform == "darwin" else "-unknown-linux-musl"
)


class Pin(NamedTuple):
    installer: str
    packages: tuple[str, ...]
    program: str  # inside its folder


def _native(package, version, program):
    """Only this machine's binary: the package that users install brings up to four."""
    return Pin("npm", (f"{package}@{version}",), f"node_modules/{package}/{program}")


PINS = {
    "oh-my-pi": Pin(
        "npm",
        (
            "@oh-my-pi/pi-coding-agent@18.2.3",
            f"@oh-my-pi/pi-natives-{TARGET}@18.2.3",
            f"{BUN}@1.5.0",
        ),
        "node_modules/.bin/omp",
    ),
    "node": Pin("conda", ("nodejs=22.22.3",), "bin/node"),
    "hermes": Pin("pip", ("hermes-agent==0.19.0",), "bin/hermes"),
    "pi": Pin("npm", ("@earendil-works/pi-coding-agent@1.11.0",), "node_modules/.bin/pi"),
    "qwen-code": Pin("npm", ("@qwen-code/qwen-code@0.24.4",), "node_modules/.bin/qwen"),
    "claude-code": _native(f"@anthropic-ai/claude-code-{TARGET}", "2.1.358", "claude"),
    "codex": _native("@openai/codex", f"0.177.4-{TARGET}", f"vendor/{RUST_TARGET}/bin/codex"),
    "opencode-v1": _native(f"opencode-{TARGET}", "1.19.5", "bin/opencode"),
    "opencode-v2": _native(f"@opencode/cli-{TARGET}", "2.2.5", "bin/opencode"),
    "mimo-code": _native(f"@mimo-ai/mimocode-{TARGET}", "0.1.15", "bin/mimo"),
}


def program(name):
    """The installed program, or None."""
    stamp, path = CACHE / name / "pinned", CACHE / name / PINS[name].program
    return path if stamp.exists() and stamp.read_text() == _stamp(name) and path.exists() else None


def install(name):
    """None, or why it failed."""
    if program(name):
        return None
    folder, started = CACHE / name, time.monotonic()
    shutil.rmtree(folder, ignore_errors=True)
    CACHE.mkdir(parents=True, exist_ok=True)
    for command in _commands(PINS[name], folder):
        if failure := _run(command) and _run(command):  # a registry may drop one connection
            return failure
    (folder / "pinned").write_text(_stamp(name))
    print(f"Installed {name} in {time.monotonic() - started:.0f} s", flush=True)
    return None if program(name) else f"it has no {PINS[name].program}"


def _stamp(name):
    return f"{PINS[name].packages} in {CACHE}"  # Node and a venv cannot be moved


def _commands(pin, folder):
    if pin.installer == "npm":
        quick = ["--ignore-scripts", "--legacy-peer-deps", "--omit=optional", "--no-audit"]
        return [["npm", "install", *quick, "--prefix", folder, *pin.packages]]
    if pin.installer == "conda":
        channel = ["--override-channels", "-c", "conda-forge"]
        return [["micromamba", "create", "-qy", "-p", folder, *channel, *pin.packages]]
    python = folder / "bin" / "python"
    if uv := shutil.which("uv", path=f"{Path(sys.executable).parent}:{os.environ['PATH']}"):
        return [
            [uv, "venv", "-q", "--python", sys.executable, folder],
            [uv, "pip", "install", "-q", "--python", python, *pin.packages],
        ]
    return [[sys.executable, "-m", "venv", folder], [python, "-m", "pip", "install", *pin.packages]]


def _run(command):
    try:
        result = subprocess.run(command, capture_output=True, text=True, timeout=400)
    except FileNotFoundError:
        return f"{command[0]} is not on the PATH"
    except subprocess.TimeoutExpired:
        return f"{command[0]} did not finish in 400 s"
    return f"{command[0]} failed: {result.stderr.strip()[-600:]}" if result.returncode else None


def main(names):
    if unknown := set(names) - set(PINS):
        sys.exit(f"Unknown: {', '.join(unknown)}. Choose from: {', '.join(PINS)}.")
    if sys.platform == "win32":
        print("The real agents are not installed on Windows. Their tests will skip.")
        return
    with ThreadPoolExecutor(5) as pool:
        for name, failure in zip(names, pool.map(install, names), strict=True):
            if failure:
                print(f"Could not install {name}, so its tests will skip: {failure}")


if __name__ == "__main__":
    main(sys.argv[1:] or list(PINS))

"""Installs the pinned agents that tests/agents drives, under .cache/agents.

    python tests/setup/agents.py [--latest] [NAME]...

It needs npm, and micromamba for Node 22. What cannot be installed is named, and its tests skip.
With --latest it installs each agent's newest release instead, and fails if it cannot.
"""

import json
import os
import platform
import re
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
LATEST = CACHE / "latest.json"  # what `--latest` last found
USE_LATEST = "HANDRAIL_TESTS_LATEST"


class Pin(NamedTuple):
    installer: str
    version: str
    requirements: tuple[str, ...]  # with `{}` for the version; the first is the agent itself
    program: str  # inside its folder

    @property
    def packages(self):
        return tuple(one.format(self.version) for one in self.requirements)


def _script(package, version, program, *others):
    return Pin("npm", version, (f"{package}@{{}}", *others), f"node_modules/.bin/{program}")


def _native(package, version, program, suffix=""):
    """Only this machine's binary: the package that users install brings up to four."""
    return Pin("npm", version, (f"{package}@{{}}{suffix}",), f"node_modules/{package}/{program}")


PINS = {
    "oh-my-pi": _script(
        "@oh-my-pi/pi-coding-agent",
        "19.9.4",
        "omp",
        f"@oh-my-pi/pi-natives-{TARGET}@{{}}",
        f"{BUN}@1.5.0",
    ),
    "node": Pin("conda", "22.22.3", ("nodejs={}",), "bin/node"),
    "hermes": Pin("pip", "0.19.0", ("hermes-agent=={}",), "bin/hermes"),
    "pi": _script("@earendil-works/pi-coding-agent", "1.12.0", "pi"),
    "qwen-code": _script("@qwen-code/qwen-code", "0.35.1", "qwen"),
    "gemini-cli": _script("@google/gemini-cli", "0.72.0", "gemini"),
    "copilot-cli": _native(f"@github/copilot-{TARGET}", "1.0.102", "copilot"),
    "claude-code": _native(f"@anthropic-ai/claude-code-{TARGET}", "2.1.358", "claude"),
    "codex": _native("@openai/codex", "0.177.4", f"vendor/{RUST_TARGET}/bin/codex", f"-{TARGET}"),
    "opencode-v1": _native(f"opencode-{TARGET}", "1.19.6", "bin/opencode"),
    "opencode-v2": _native(f"@opencode/cli-{TARGET}", "2.2.5", "bin/opencode"),
    "mimo-code": _native(f"@mimo-ai/mimocode-{TARGET}", "0.1.15", "bin/mimo"),
}


def _use(versions):
    PINS.update({name: PINS[name]._replace(version=one) for name, one in versions.items()})


def folder(name):
    """Each version has its own, so a new one never pulls the old from under a running test."""
    return CACHE / f"{name}-{PINS[name].version}"


def program(name):
    """The installed program, or None."""
    stamp, path = folder(name) / "pinned", folder(name) / PINS[name].program
    return path if stamp.exists() and stamp.read_text() == _stamp(name) and path.exists() else None


def install(name):
    """None, or why it failed."""
    if program(name):
        return None
    started = time.monotonic()
    shutil.rmtree(folder(name), ignore_errors=True)
    for command in _commands(PINS[name], folder(name)):
        if failure := _run(command) and _run(command):  # a registry may drop one connection
            return failure
    (folder(name) / "pinned").write_text(_stamp(name))
    print(f"Installed {folder(name).name} in {time.monotonic() - started:.0f} s", flush=True)
    return None if program(name) else f"it has no {PINS[name].program}"


def _newest(name):
    pin = PINS[name]
    package = pin.requirements[0].partition("{}")[0].rstrip("@=")
    if pin.installer == "npm":
        return subprocess.check_output(["npm", "view", package, "version"], text=True).strip()
    resolve = [_uv(), "pip", "compile", "-q", "--no-deps", "--python", sys.executable, "-"]
    resolved = subprocess.check_output(resolve, input=package, text=True)
    return re.search(r"==(\S+)", resolved)[1]


def _find_latest(names):
    found = {name: _newest(name) for name in names if PINS[name].installer != "conda"}
    for name, version in found.items():
        if version != PINS[name].version:
            print(f"{name} is at {version}; its pin is {PINS[name].version}.", flush=True)
    LATEST.write_text(json.dumps(found))
    _use(found)


def _uv():
    return shutil.which("uv", path=f"{Path(sys.executable).parent}:{os.environ['PATH']}")


def _stamp(name):
    return f"{PINS[name].packages} in {CACHE}"  # Node and a venv cannot be moved


def _commands(pin, place):
    if pin.installer == "npm":
        quick = ["--ignore-scripts", "--legacy-peer-deps", "--omit=optional", "--no-audit"]
        return [["npm", "install", *quick, "--prefix", place, *pin.packages]]
    if pin.installer == "conda":
        channel = ["--override-channels", "-c", "conda-forge"]
        return [["micromamba", "create", "-qy", "-p", place, *channel, *pin.packages]]
    python = place / "bin" / "python"
    if uv := _uv():
        return [
            [uv, "venv", "-q", "--python", sys.executable, place],
            [uv, "pip", "install", "-q", "--python", python, *pin.packages],
        ]
    return [[sys.executable, "-m", "venv", place], [python, "-m", "pip", "install", *pin.packages]]


def _run(command):
    try:
        result = subprocess.run(command, capture_output=True, text=True, timeout=400)
    except FileNotFoundError:
        return f"{command[0]} is not on the PATH"
    except subprocess.TimeoutExpired:
        return f"{command[0]} did not finish in 400 s"
    return f"{command[0]} failed: {result.stderr.strip()[-600:]}" if result.returncode else None


def main(arguments):
    latest = "--latest" in arguments
    names = [name for name in arguments if name != "--latest"] or list(PINS)
    if unknown := set(names) - set(PINS):
        sys.exit(f"Unknown: {', '.join(unknown)}. Choose from: {', '.join(PINS)}.")
    if sys.platform == "win32":
        print("The real agents are not installed on Windows. Their tests will skip.")
        return
    CACHE.mkdir(parents=True, exist_ok=True)
    if latest:
        _find_latest(names)
    with ThreadPoolExecutor(5) as pool:
        failures = dict(zip(names, pool.map(install, names), strict=True))
    for name, failure in failures.items():
        if failure:
            print(f"Could not install {name}, so its tests will skip: {failure}")
    if latest and any(failures.values()):
        sys.exit(1)


if __name__ == "__main__":
    main(sys.argv[1:])
elif os.environ.get(USE_LATEST):
    _use(json.loads(LATEST.read_text()))

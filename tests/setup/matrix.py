"""Checks that Handrail would install from wheels on every supported system and Python.

It asks the package index, and installs nothing: `python tests/setup/matrix.py [CHECKOUT]`.
"""

import os
import subprocess
import sys
import tempfile
import tomllib
from itertools import product
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement
from steps import ROOT, Unavailable

MINORS = range(11, 16)
PURE_SOURCE = "proxy-tools"  # pywebview needs it, and it has no wheel and nothing to compile


class System(NamedTuple):
    name: str
    target: str  # uv's name
    sys_platform: str
    machine: str
    release: str
    model_until: int  # the newest Python 3.x that must get the built-in model
    macos: str = ""


SYSTEMS = (
    System("Linux, x86-64", "x86_64-manylinux_2_28", "linux", "x86_64", "6.1.0-21.el9", 14),
    System("Linux, arm64", "aarch64-manylinux_2_28", "linux", "aarch64", "5.15.0-1-aws", 14),
    System("Windows", "x86_64-pc-windows-msvc", "win32", "AMD64", "10", 14),
    System("macOS 12, Intel", "x86_64-apple-darwin", "darwin", "x86_64", "21.6.0", 0, "12.0"),
    System("macOS 13, Intel", "x86_64-apple-darwin", "darwin", "x86_64", "22.6.0", 13, "13.0"),
    System("macOS 15, Intel", "x86_64-apple-darwin", "darwin", "x86_64", "24.6.0", 13, "15.0"),
    System("macOS 12, arm64", "aarch64-apple-darwin", "darwin", "arm64", "21.6.0", 0, "12.0"),
    System("macOS 13, arm64", "aarch64-apple-darwin", "darwin", "arm64", "22.6.0", 13, "13.0"),
    System("macOS 14, arm64", "aarch64-apple-darwin", "darwin", "arm64", "23.0.0", 14, "14.0"),
    System("macOS 13, arm64, from afar", "aarch64-apple-darwin", "darwin", "arm64", "", 13, "13.0"),
)


def as_seen_on(system: System, minor: int, lines: list[str]) -> list[str]:
    """The requirements whose markers hold there. uv cannot be told another machine's release."""
    markers = {
        "sys_platform": system.sys_platform,
        "platform_machine": system.machine,
        "platform_release": system.release,
        "python_version": f"3.{minor}",
        "python_full_version": f"3.{minor}.0",
    }
    wanted = map(Requirement, lines)
    held = [one for one in wanted if not one.marker or one.marker.evaluate(markers)]
    return [str(one).partition(";")[0] for one in held]


def fault(root: Path, cache: str, system: System, minor: int, is_pinned: bool) -> str:
    project = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["project"]
    pins = (root / "constraints.txt").read_text("utf-8").splitlines() if is_pinned else []
    command = [sys.executable, "-m", "uv", "pip", "compile", "wanted.in", "-c", "pins.txt"]
    command += ["--python", sys.executable, "--only-binary=:all:", "--no-binary", PURE_SOURCE]
    command += ["--python-version", f"3.{minor}", "--python-platform", system.target]
    env = os.environ | {"UV_CACHE_DIR": cache, "MACOSX_DEPLOYMENT_TARGET": system.macos}
    with tempfile.TemporaryDirectory() as folder:
        for name, lines in (("wanted.in", project["dependencies"]), ("pins.txt", pins)):
            Path(folder, name).write_text("\n".join(as_seen_on(system, minor, lines)), "utf-8")
        options = {"cwd": folder, "env": env, "capture_output": True, "encoding": "utf-8"}
        result = subprocess.run([*command, "--offline"], **options)  # from this run's answers
        if result.returncode:
            result = subprocess.run(command, **options)
    if "error sending request" in result.stderr:
        raise Unavailable(result.stderr.strip())
    if result.returncode:
        cause = result.stderr.strip()
    elif minor <= system.model_until and "\nonnxruntime==" not in result.stdout:
        cause = "The built-in model is left out, though it has a wheel."
    else:
        return ""
    return f"{system.name}, Python 3.{minor}, {'pinned' if is_pinned else 'newest'}: {cause}"


def main(root: Path) -> bool:
    cases = list(product(SYSTEMS, MINORS, (True, False)))
    with tempfile.TemporaryDirectory() as cache:
        faults = [found for case in cases if (found := fault(root, cache, *case))]
    print(*faults, f"{len(cases) - len(faults)} of {len(cases)} installs resolve.", sep="\n\n")
    return bool(faults)


if __name__ == "__main__":
    try:
        sys.exit(main(Path(sys.argv[1]) if sys.argv[1:] else ROOT))
    except Unavailable as reason:
        print(f"Could not check that Handrail installs on every system: {reason}")
        sys.exit(os.environ.get("CI") == "true")

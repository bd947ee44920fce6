"""Lays out a bundle: a private CPython, Handrail and its packages, and the programs that start it.

Nothing is frozen. A frozen program needs a quarter of a second to start, which no hook can spare,
and the hook, the shims and the child processes can then run just as they do in a normal install.
"""

import argparse
import compileall
import io
import os
import platform
import py_compile
import shutil
import subprocess
import sys
import tempfile
import zipfile
from importlib.resources import files
from pathlib import Path

import bundle_notices
import bundle_python
from environment import ROOT, project
from handrail_desktop import entry_formats

# conda-forge's name for each system, and uv's.
PLATFORMS = {
    "linux-64": "x86_64-manylinux_2_28",
    "linux-aarch64": "aarch64-manylinux_2_28",
    "osx-arm64": "aarch64-apple-darwin",
    "osx-64": "x86_64-apple-darwin",
    "win-64": "x86_64-pc-windows-msvc",
}
OLDEST_MACOS = "13.0"
_START = """#!/bin/sh
self=$(command -p readlink -f "$0")
exec "${self%/bin/*}/python/bin/python" -m handrail_desktop "$@"
"""
_START_MAC = 'exec "${0%/MacOS/*}/Resources/bin/handrail" open'


def build(system: str) -> Path:
    """Gives the archive. The same files stay unpacked in dist/SYSTEM."""
    work = ROOT / "dist" / system
    if work.exists():
        shutil.rmtree(work)
    is_mac, is_windows = system.startswith("osx"), system.startswith("win")
    top = work / ("Handrail.app" if is_mac else "handrail")
    folder = top / "Contents" / "Resources" if is_mac else top
    python = bundle_python.install(folder / "python", system)
    _install_packages(python.packages, system)
    python.isolate()
    _compile(python.library, top)
    if is_windows:
        _write(folder / "bin" / "handrail.exe", _windows_program("t64", r"..\python\python"))
        _write(folder / "Start Handrail.exe", _windows_program("w64", r"python\pythonw"))
    else:
        _write(folder / "bin" / "handrail", _START.encode())
    if is_mac:
        for name, content in entry_formats.application(
            "Handrail", "app.handrail", _START_MAC
        ).items():
            _write(top / name, content)
    shutil.copy(ROOT / "LICENSE", folder)
    notices = bundle_notices.text([*python.parts, *bundle_notices.packages(python.packages)])
    _write(folder / "THIRD-PARTY-NOTICES.txt", notices.encode())
    archive = work.with_name(f"handrail-{project()['project']['version']}-{system}")
    return Path(shutil.make_archive(str(archive), "zip" if is_windows else "gztar", work, top.name))


def _install_packages(folder: Path, system: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        _uv("build", "--wheel", "--out-dir", scratch)
        wheel = next(Path(scratch).glob("*.whl"))
        target = ["--python", sys.executable, "--python-platform", PLATFORMS[system]]
        place = ["--target", str(folder), "--link-mode=copy"]
        # tzdata, since this Python looks for time zones in the folder that it was installed to.
        _uv("pip", "install", *target, *place, "-c", "constraints.txt", str(wheel), "tzdata")
    for scripts in ("bin", "Scripts"):  # they name the build's own Python
        shutil.rmtree(folder / scripts, ignore_errors=True)
    next(folder.glob("handrail-*/direct_url.json")).unlink()


def _uv(*arguments: str) -> None:
    env = os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    subprocess.run([sys.executable, "-m", "uv", "-q", *arguments], cwd=ROOT, env=env, check=True)


def _compile(library: Path, top: Path) -> None:
    """By hash, since unpacking changes the files' dates, and the folder may be read-only."""
    mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
    compileall.compile_dir(library, quiet=2, workers=0, stripdir=top, invalidation_mode=mode)


def _windows_program(launcher: str, python: str) -> bytes:
    """What pip makes for a script: a launcher, the path of its Python, and a zip to run."""
    script = io.BytesIO()
    with zipfile.ZipFile(script, "w") as archive:
        archive.writestr("__main__.py", "import handrail_desktop.__main__\n")
    program = (files("distlib") / f"{launcher}.exe").read_bytes()
    return program + f"#!<launcher_dir>\\{python}.exe\n".encode() + script.getvalue()


def _write(file: Path, content: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
    file.chmod(0o755 if content.startswith((b"#!", b"MZ")) else 0o644)


def this_platform() -> str:
    is_arm = platform.machine().lower() in ("arm64", "aarch64")
    choices = {"darwin": ("osx-64", "osx-arm64"), "win32": ("win-64", "win-64")}
    return choices.get(sys.platform, ("linux-64", "linux-aarch64"))[is_arm]


def main() -> None:
    parser = argparse.ArgumentParser(prog="packaging/bundle", description=__doc__)
    parser.add_argument("--platform", choices=PLATFORMS, default=this_platform())
    system = parser.parse_args().platform
    if not shutil.which("micromamba"):
        sys.exit("The bundle's Python comes from conda-forge. Install micromamba, then try again.")
    try:
        print(build(system))
    except subprocess.CalledProcessError:
        sys.exit("Could not build the bundle. Mend what the message above names, then try again.")


if __name__ == "__main__":
    main()

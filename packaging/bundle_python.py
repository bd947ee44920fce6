"""A bundle's own CPython: conda-forge's build, which runs from any folder, less the unused."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from bundle_notices import Part

VERSION = "{}.{}".format(*sys.version_info)  # the build's own, which compiles the bytecode
# Paths that are compiled in, such as OpenSSL's config, must lead where only root may write.
_NOMINAL_FOLDER = "/opt/handrail/python"
_UNUSED_PARTS = (
    "pip",
    "setuptools",
    "wheel",
    "packaging",
    "tzdata",
    "ca-certificates",
    "ld_impl",
    "tk",
    "readline",
    "ncurses",
    "libnsl",
    "libxcrypt",
    "libpython",
    "libgcc",
    "libgomp",
    "_openmp_mutex",
    "zstd",
)
_UNUSED_FILES = (
    ".mambarc",
    "man",
    "ssl",
    "Library/ssl",
    "conda-meta",
    "include",
    "share",
    "etc",
    "compiler_compat",
    "libs",
    "Scripts",
    "Tools",
    "Library/include",
    "Library/lib",
    "Library/share",
    "lib/pkgconfig",
    "lib/cmake",
    "**/*.a",
    "**/*.pdb",
    "**/__pycache__",
    "DLLs/_tk*",
    "DLLs/_test*",
    "Library/bin/*.pl",
)
_UNUSED_MODULES = (
    "test",
    "idlelib",
    "tkinter",
    "turtledemo",
    "ensurepip",
    "lib2to3",
    "config-*",
    "curses",
    *(f"lib-dynload/{name}*" for name in ("_tk", "_test", "_curses", "readline", "nis", "_crypt")),
)


class Python(NamedTuple):
    program: Path
    library: Path
    extensions: Path
    parts: list[Part]

    @property
    def packages(self) -> Path:
        return self.library / "site-packages"

    def isolate(self) -> None:
        """With a ._pth file, Python ignores PYTHONPATH, PYTHONHOME and the user's own packages."""
        folders = [self.library, self.extensions, self.packages]
        for listing in self.packages.glob("*.pth"):  # which it no longer reads
            lines = listing.read_text("utf-8").replace("\\", "/").splitlines()
            folders += [self.packages / x for x in lines if x and (self.packages / x).is_dir()]
        for library in self.packages.glob("pywin32_system32/*.dll"):  # found by way of its .pth
            shutil.copy(library, self.program.parent)
        lines = [Path(os.path.relpath(path, self.program.parent)).as_posix() for path in folders]
        # On Windows it is named after the DLL, and so serves python.exe and pythonw.exe alike.
        name = f"python{VERSION.replace('.', '')}" if self.program.suffix else "python"
        self.program.with_name(f"{name}._pth").write_text("\n".join([*lines, ""]), "utf-8")


def install(folder: Path, system: str) -> Python:
    is_windows = system.startswith("win")
    source = ["--override-channels", "-c", "conda-forge", "--platform", system]
    place = ["-p", str(folder), "--always-copy", "--no-pyc"]
    place += [] if is_windows else ["--relocate-prefix", _NOMINAL_FOLDER]
    subprocess.run(
        ["micromamba", "create", "-qy", *source, *place, f"python={VERSION}"], check=True
    )
    parts = list(_keep_used_parts(folder))
    if is_windows:
        python = Python(folder / "python.exe", folder / "Lib", folder / "DLLs", parts)
        _remove(folder, "bin")
    else:
        library = folder / "lib" / f"python{VERSION}"
        python = Python(folder / "bin" / "python", library, library / "lib-dynload", parts)
        (folder / "bin" / f"python{VERSION}").replace(folder / "python")
        _remove(folder, "bin/*", "lib/python3.1")
        (folder / "python").replace(python.program)
    _remove(folder, *_UNUSED_FILES)
    _remove(python.library, *_UNUSED_MODULES, "site-packages/*")
    for name, _, _ in os.walk(folder, topdown=False):
        with suppress(OSError):  # only an empty one goes
            os.rmdir(name)
    return python


def _keep_used_parts(folder: Path) -> Iterator[Part]:
    for file in sorted(folder.glob("conda-meta/*.json")):
        record = json.loads(file.read_bytes())
        if record["name"].startswith(_UNUSED_PARTS):
            for name in record["files"]:
                (folder / name).unlink(missing_ok=True)
        elif record["files"]:
            licences = sorted(Path(record["link"]["source"]).glob("info/licenses/**/*"))
            texts = [path for path in licences if path.is_file() and path.suffix.lower() != ".rtf"]
            yield Part(record["name"], record["version"], record["license"], texts)


def _remove(folder: Path, *patterns: str) -> None:
    for path in [path for pattern in patterns for path in folder.glob(pattern)]:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)

"""The files by which Linux and macOS know a program: a desktop entry, and an application folder."""

import plistlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from handrail_core.base.errors import HandrailError
from handrail_core.base.files import write_atomically
from handrail_desktop import starting

SUMMARY = "Guards, steers and reflects on your coding agents"


def desktop_entry(command: list[str]) -> bytes:
    lines = [
        "[Desktop Entry]",
        "Type=Application",
        f"Name={_escape(starting.title())}",
        f"Comment={SUMMARY}",
        f"Icon={_escape(str(starting.icon('svg')))}",
        exec_line(command),
        "Terminal=false",
        "Categories=Development;",
        "StartupWMClass=handrail",
    ]
    return "".join(f"{line}\n" for line in lines).encode()


def exec_line(command: list[str]) -> str:
    # The format unescapes three times: the whole value, each quoted word, then field codes.
    words = (re.sub(r'["`$\\]', r"\\\g<0>", word).replace("%", "%%") for word in command)
    return "Exec=" + _escape(" ".join(f'"{word}"' for word in words))


def application(title: str, identifier: str, shell_line: str) -> dict[str, bytes]:
    """The files of a `.app` folder, by their paths in it."""
    from importlib.metadata import version  # slow to load, and only macOS gets here

    properties = {
        "CFBundleName": title,
        "CFBundleIdentifier": identifier,
        "CFBundlePackageType": "APPL",
        "CFBundleExecutable": "Handrail",
        "CFBundleIconFile": "handrail.icns",
        "CFBundleShortVersionString": version("handrail"),
        "LSUIElement": True,
        # For a script, Apple silicon would otherwise ask to install Rosetta.
        "LSArchitecturePriority": ["arm64", "x86_64"],
    }
    return {
        "Contents/Info.plist": plistlib.dumps(properties),
        "Contents/Resources/handrail.icns": starting.icon("icns").read_bytes(),
        "Contents/MacOS/Handrail": f"#!/bin/sh\n{shell_line}\n".encode(),
    }


def save(file: Path, content: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(file, content, 0o700 if content.startswith(b"#!") else 0o600)


@contextmanager
def changing(place: Path | str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise HandrailError(
            f"Cannot change {place}: {error.strerror}. Check that you may write there."
        ) from error


def _escape(value: str) -> str:
    return value.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r")

"""A bundle's third-party notices, from the metadata of what is installed in it."""

import re
from collections.abc import Sequence
from importlib.metadata import Distribution, distributions
from pathlib import Path
from typing import NamedTuple

_LICENCE_FILE = re.compile(r"licen[sc]e|copying|notice", re.IGNORECASE)
_PREFACE = """Third-party notices

This bundle holds the software that is listed below, each under its own licence. Where a package
ships its licence or notices, the text follows the list. The source of each Python package is on
PyPI, and that of CPython and its libraries on conda-forge, under the name and version given here.

pystray is under the GNU Lesser General Public License, version 3. It is included unchanged, as
Python source, in site-packages/pystray. You may change or replace it. Delete its __pycache__
folders afterwards, or the old code will go on running. The same goes for every other package.
"""


class Part(NamedTuple):
    name: str
    version: str
    licence: str
    texts: list[Path]


def packages(folder: Path) -> list[Part]:
    found = sorted(distributions(path=[str(folder)]), key=lambda one: one.name.lower())
    return [Part(one.name, one.version, _licence(one), _texts(one)) for one in found]


def text(parts: Sequence[Part]) -> str:
    sections = [_PREFACE, "\n".join(f"{one.name} {one.version}: {one.licence}" for one in parts)]
    for part in parts:
        for file in part.texts:
            heading = f"{part.name} {part.version}, {file.name}"
            sections += ["=" * 100 + f"\n{heading}", file.read_text("utf-8", "replace").strip()]
    return "\n\n".join(sections) + "\n"


def _licence(package: Distribution) -> str:
    """Packages state it in one of three fields, and some put the whole text in the oldest."""
    fields = package.metadata.get_all
    kinds = [x.split(" :: ")[-1] for x in fields("Classifier") or () if x.startswith("License")]
    free = [value.partition("\n")[0] for value in fields("License") or ()]
    return ", ".join(fields("License-Expression") or kinds or free) or "see its text below"


def _texts(package: Distribution) -> list[Path]:
    named = [file for file in package.files or () if _LICENCE_FILE.search(file.name)]
    paths = [Path(file.locate()) for file in named if not file.suffix.startswith(".py")]
    return [path for path in paths if path.is_file()]

"""Downloads Handrail's dependencies to .cache/wheels, so that install tests need no network."""

import sys
import tomllib

from steps import ROOT, fill, python_with

project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
# hatchling asks for `editables` only in the middle of an editable install.
WANTED = [*project["project"]["dependencies"], *project["build-system"]["requires"], "editables"]


def download(folder):
    python_with(["pip"], "-m", "pip", "wheel", "-c", "constraints.txt", "-w", folder, *WANTED)


if __name__ == "__main__":
    pin = (sys.version, WANTED, (ROOT / "constraints.txt").read_text("utf-8"))
    fill("wheels", pin, "the wheels of Handrail's dependencies", download)

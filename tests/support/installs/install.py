"""Installing Handrail as a user would, from the wheels that tests/setup/wheels.py downloaded."""

import json
import os
import shutil
import subprocess

import pytest
import uv

from support.app.program import ROOT

UV = uv.find_uv_bin()
WHEELS = ROOT / ".cache" / "wheels"
_SHIPPED = ("assets", "core", "desktop", "packaging", "web")


def use_downloaded_wheels(home, monkeypatch):
    if not (WHEELS / "pinned").exists():
        pytest.skip("The wheels of Handrail's dependencies are missing. tests/run downloads them.")
    config = home / "uv.toml"
    config.write_text(f"no-index = true\nfind-links = [{json.dumps(str(WHEELS))}]\n")
    monkeypatch.setenv("UV_CONFIG_FILE", str(config))
    monkeypatch.setenv("UV_CACHE_DIR", str(WHEELS / "unpacked"))  # once, for all the tests
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", WHEELS.as_uri())


def copy_checkout(folder):
    """The files of a fresh clone, without the tests."""
    for name in _SHIPPED:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ROOT.iterdir():
        if file.is_file() and file.name != ".git":
            shutil.copy(file, folder)
    return folder


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result

"""Losing work in a test's own workspace, and telling whether it came back."""

import os
import subprocess
import sys

import pytest


def run(space, command, guarded=True, **options):
    """Really runs it, whatever the guard says. Only for plain file and git commands."""
    if sys.platform == "win32":
        pytest.skip("it needs bash")
    decision = space.before(command, **options) if guarded else None
    subprocess.run(["bash", "-ec", command], cwd=space.dirty, env=space.env, check=True)
    return decision


def state(folder):
    """Each entry's mode and content, without git's own files and Python's caches."""
    found = {}
    for path in folder.rglob("*"):
        name = path.relative_to(folder)
        if not {".git", "__pycache__"} & set(name.parts):
            content = os.readlink(path) if path.is_symlink() else path.is_dir() or path.read_bytes()
            found[name.as_posix()] = path.lstat().st_mode, content
    return found


def forget_unreachable(space):
    space.git("reflog", "expire", "--expire=now", "--all")
    space.git("gc", "-q", "--prune=now")

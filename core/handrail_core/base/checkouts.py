"""Where git keeps a checkout's state, read from the disk without starting git."""

import os
from collections.abc import Iterator
from pathlib import Path

from handrail_core.base import places


def is_root(folder: str) -> bool:
    return os.path.isfile(f"{folder}/.git") or os.path.exists(f"{folder}/.git/HEAD")


def is_git_folder(folder: str) -> bool:
    return os.path.isfile(f"{folder}/HEAD") and os.path.isdir(f"{folder}/objects")


def git_folder(root: str) -> str:
    """In a linked worktree or a submodule, `.git` is a file that names it."""
    link = _text(f"{root}/.git").partition("gitdir:")[2].strip()
    return places.real(places.join(root, link or ".git"))


def main_root(root: str) -> str:
    """The checkout, or bare repository, that a linked worktree belongs to. Others are their own."""
    folder = git_folder(root)
    common = _text(f"{folder}/commondir").strip()
    return places.real(places.join(folder, common)).removesuffix("/.git") if common else root


def in_main(path: str) -> str:
    """The same place in the repository's main checkout."""
    root = next(filter(is_root, places.lineage(path)), None)
    return main_root(root) + path[len(root) :] if root else path


def submodule_folders(folder: str) -> Iterator[str]:
    """The git folders of its submodules, which a git folder holds, and theirs."""
    for parent, names, _ in os.walk(f"{folder}/modules"):
        if is_git_folder(parent):
            names[:] = [name for name in names if name == "modules"]
            yield places.slashed(parent)


def detached_worktrees(folder: str) -> dict[str, str]:
    """The file in a git folder that holds each one's HEAD, with that commit."""
    try:
        names = sorted(os.listdir(f"{folder}/worktrees"))
    except OSError:
        return {}
    paths = [f"{folder}/worktrees/{name}/HEAD" for name in names]
    return {path: id for path in paths if (id := _text(path).strip()).isalnum()}


def _text(path: str) -> str:
    try:
        return Path(path).read_text("utf-8-sig", "replace") if os.path.isfile(path) else ""
    except OSError:
        return ""

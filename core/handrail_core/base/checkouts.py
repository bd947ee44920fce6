"""Where git keeps a checkout's state, read from the disk without starting git."""

import os
import re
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


def may_be_checkout(folder: str) -> bool:
    """A home with dotfiles in git is none. Two slashes would have Windows look for a server."""
    is_here = os.path.isabs(folder) and "\0" not in folder and not folder.startswith("//")
    return is_here and not holds_many(folder)


def holds_many(folder: str) -> bool:
    """Whether it is a home, a temp folder or one of the system's, on this machine or another."""
    home = places.slashed(os.path.expanduser("~"))
    is_temp = folder.removeprefix("/private") in ("/tmp", "/var/tmp")
    return is_temp or places.is_system(folder) or places.within(home, folder)


def root_around(folder: str) -> str | None:
    return next(filter(is_root, filter(may_be_checkout, places.lineage(folder))), None)


def worktrees(root: str) -> list[str]:
    """Git lists a deleted one until it is pruned."""
    folder = f"{git_folder(root)}/worktrees"
    try:
        notes = [f"{folder}/{name}" for name in sorted(os.listdir(folder))]
    except OSError:
        return []
    named = ((note, _text(f"{note}/gitdir").strip()) for note in notes)
    return [places.real(places.join(*pair)).removesuffix("/.git") for pair in named if pair[1]]


def remote_urls(root: str) -> list[str]:
    text = _text(f"{git_folder(root)}/config")
    return re.findall(r'(?m)^\s*\[remote "[^\[]*?^\s*url\s*=\s*(\S+)', text)


def in_main(path: str) -> str:
    """The same place in the repository's main checkout."""
    root = next(filter(is_root, places.lineage(path)), None)
    return main_root(root) + path[len(root) :] if root else path


def branch(path: str) -> str | None:
    """Of the checkout that holds the path. None outside one, and where HEAD is detached."""
    root = next(filter(is_root, places.lineage(path)), None)
    name = root and _text(f"{git_folder(root)}/HEAD").partition("refs/heads/")[2].strip()
    return name if name and name != ".invalid" else None  # which stands in for a reftable's HEAD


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

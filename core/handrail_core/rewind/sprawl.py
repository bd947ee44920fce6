"""A folder with no git, such as a home, may hold more folders than can be watched."""

import contextlib
import os
from collections.abc import Callable, Iterator

from handrail_core.base import places

MOST_FOLDERS = 10_000


def left_out(root: str, is_passed_over: Callable[[str], bool]) -> list[str]:
    """The largest of its subfolders, until the rest fit. Each is left out whole."""
    sizes = {top: _size(top, is_passed_over) for top in _subfolders(root, is_passed_over)}
    total, over = 0, []
    for top in sorted(sizes, key=lambda top: (sizes[top], top)):
        total += sizes[top]
        if total > MOST_FOLDERS:
            over.append(top)
    return over


def _size(top: str, is_passed_over: Callable[[str], bool]) -> int:
    folders = [top]
    for folder in folders:
        if len(folders) > MOST_FOLDERS:
            break
        folders.extend(_subfolders(folder, is_passed_over))
    return len(folders)


def _subfolders(folder: str, is_passed_over: Callable[[str], bool]) -> Iterator[str]:
    with contextlib.suppress(OSError), os.scandir(folder) as entries:  # the survey names the cause
        for entry in entries:
            path = places.slashed(entry.path)
            if entry.is_dir(follow_symlinks=False) and not is_passed_over(path):
                yield path

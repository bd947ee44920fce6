"""Telling lone files from bulk, for when not all can be copied."""

from collections import Counter
from collections.abc import Collection
from functools import cache

from handrail_core.base import places


def crowds(paths: Collection[str]) -> dict[str, int]:
    """One of how many each file is, if each folder's share is split evenly between its subfolders
    and its types of file. So a bulk folder, however nested, takes no room from a lone file."""
    groups = {path: _group(path) for path in paths}
    alike = Counter(groups.values())
    folders = {up for folder, _ in alike for up in places.lineage(folder) if up.strip("/")}
    parts = Counter(folder for folder, _ in alike)
    parts.update(folder.rpartition("/")[0] for folder in folders)

    @cache
    def split(folder: str) -> int:
        return parts[folder] * split(folder.rpartition("/")[0]) if folder else 1

    return {path: alike[group] * split(group[0]) for path, group in groups.items()}


def _group(path: str) -> tuple[str, str]:
    folder, _, name = path.rpartition("/")
    return folder, name.rpartition(".")[2] if "." in name else ""

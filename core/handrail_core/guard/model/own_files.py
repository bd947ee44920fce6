"""Handrail's own files, and the files of an agent's that hold its hook."""

import os
import re
from functools import cached_property

from handrail_core.base import checkouts, paths, places
from handrail_core.guard.model.disk import Disk, Node

_SETTINGS_FILES = (".json", ".jsonc", ".toml", ".yaml", ".yml")


class OwnFiles:
    def __init__(self, disk: Disk, known: places.Places) -> None:
        self._disk, self._places = disk, known

    def __contains__(self, path: str) -> bool:
        return places.within(path, self._own_folder) or self._holds_hook(path)

    @cached_property
    def _own_folder(self) -> str:
        return places.real(str(paths.home()))

    @cached_property
    def _agents_folders(self) -> list[str]:
        """Where each was connected, which a variable such as CODEX_HOME may have moved."""
        notes = Node("folder", f"{self._own_folder}/connect").entries()
        return [places.real(node.text()) for name, node in notes if name.endswith(".folder")]

    def _holds_hook(self, path: str) -> bool:
        """In an agent's folder, what is named after Handrail, and settings that mention it."""
        if not (node := self._disk.get(path)):
            return False
        if any(places.within(folder, path) for folder in self._agents_folders):
            return True
        top = next((one for one in self._agents_folders if places.within(path, one)), None)
        if (
            not top
            and path.startswith(f"{self._places.home}/.")
            and not self._places.is_cache(path)
        ):
            top = self._places.home
        if not top:
            return False
        named = re.search(r"/handrail(?:/|$|[-.][^/]*$)", path[len(top) :])
        if not (named or (path.endswith(_SETTINGS_FILES) and "handrail" in node.text())):
            return False
        # Some agents keep their worktrees in there too.
        root = next(filter(checkouts.is_root, places.lineage(path)), top)
        return places.within(top, root) or not os.path.isfile(f"{root}/.git")

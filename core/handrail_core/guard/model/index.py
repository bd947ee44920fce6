"""Git's index and working tree as the command would leave them."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from handrail_core.guard.model.disk import Node, unknown_file, walk

if TYPE_CHECKING:
    from handrail_core.guard.model.repository import Repository

Tree = dict[str, Node | None]  # by relative path, where it differs from the real HEAD
Matcher = Callable[[str], bool]
STAGED_APART = ("MM", "AM", "MD", "AD")  # the index alone has this version


def everything(relative: str) -> bool:
    return True


class Index:
    def __init__(self, repository: "Repository") -> None:
        self._repository, self._disk = repository, repository.world.disk

    @cached_property
    def staged(self) -> Tree:
        found: Tree = {}
        for relative, code in self._repository.edits.items():
            in_index, in_tree = code[0], code[1]
            if in_index != " ":
                origin = self._repository.path(relative) if in_tree == " " else None
                found[relative] = None if in_index == "D" else Node("file", origin)
        return found

    def in_head(self, relative: str) -> bool:
        committed = self._repository.history.head_tree()
        if relative in committed:
            return committed[relative] is not None
        if code := self._repository.edits.get(relative):
            return "A" not in code
        return relative in self._repository.tracked

    def is_tracked(self, relative: str) -> bool:
        if relative in self.staged:
            return self.staged[relative] is not None
        return self._repository.edits.get(relative) == " A" or self.in_head(relative)

    def modified(self, wanted: Matcher = everything) -> list[str]:
        """Paths in the index or in HEAD whose content may differ from HEAD's."""
        names = {*self._repository.edits, *self.staged, *self._made()}
        known = (n for n in names if wanted(n) and (self.is_tracked(n) or self.in_head(n)))
        return sorted(known)

    def untracked(self, wanted: Matcher = everything) -> list[str]:
        names = {*self._repository.untracked, *self.loose()}
        return sorted(n for n in names if wanted(n) and self.node(n) and not self.is_tracked(n))

    def loose(self, ignored: bool = False) -> list[str]:
        """Files that are untracked only because of what the command did."""
        names = [
            n
            for n in {*self._made(), *self._repository.edits, *self.staged}
            if not self.is_tracked(n)
        ]
        hidden = self._repository.ignored(names)
        return [name for name in names if (name in hidden) == ignored]

    def node(self, relative: str) -> Node | None:
        return self._disk.get(self._repository.path(relative))

    def capture(self, relatives: Iterable[str]) -> Tree:
        return {name: node.copy() if (node := self.node(name)) else None for name in relatives}

    def check_out(self, wanted: Matcher) -> None:
        """Overwrite files from the index."""
        for relative in self._at_stake(wanted):
            if self.is_tracked(relative):
                self._overwrite(relative, self._repository.history.head_tree() | self.staged)

    def reset(self, wanted: Matcher = everything) -> None:
        """Overwrite files from HEAD, and remove those that only the index has."""
        for relative in self._at_stake(wanted):
            self._follow_head(relative)
            self.staged.pop(relative, None)

    def uncommit(self, changes: dict[str, str], keeps_staged: bool) -> None:
        """HEAD has moved back off real commits, so what they changed is now unsaved."""
        repository, staged = self._repository, self.staged
        for relative, letter in changes.items():
            if letter != "D" and relative not in repository.edits:
                repository.known[relative] = repository.edits[relative] = f"{letter} "
                if keeps_staged:
                    staged[relative] = Node("file", repository.path(relative))

    def leave(self, old: Tree) -> None:
        """HEAD has moved off a commit that the command made, and the files follow it."""
        new = self._repository.history.head_tree()
        for relative in {*old, *new}:
            if old.get(relative) is not new.get(relative):
                self._follow_head(relative)

    def _follow_head(self, relative: str) -> None:
        if self.in_head(relative):
            self._overwrite(relative, self._repository.history.head_tree())
        else:
            self._repository.world.remove(self._repository.path(relative), "discard")

    def _at_stake(self, wanted: Matcher) -> list[str]:
        return [*self.modified(wanted), *filter(wanted, self._repository.hidden_edits)]

    def _overwrite(self, relative: str, source: Tree) -> None:
        kept = source.get(relative)
        node = kept.copy() if kept else unknown_file()
        self._repository.world.replace(self._repository.path(relative), node, "discard")

    def _made(self) -> list[str]:
        changes = self._disk.changes(self._repository.root)
        names = [name for top, node in changes if node for name, _ in walk(top, node)]
        return [name for name in names if not name.startswith(".git/")]

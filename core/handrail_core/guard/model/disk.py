"""The file system as the command would leave it. The real one is only ever read.

Each node remembers which real file's content it has, so content can be followed through moves,
copies and archives, and is lost only if no node has it at the end.
"""

import os
import stat
import time
from collections.abc import Iterable, Iterator
from typing import Literal

from handrail_core.base import places
from handrail_core.guard.model.stream import UNKNOWN, Stream

Kind = Literal["file", "folder", "link", "device", "hidden"]  # hidden: looking is denied
LARGEST_TEXT = 256 << 10
_LONGEST_PATH = 4096
_MOST_LINKS = 40


class Node:
    __slots__ = ("changed", "children", "content", "denied", "kind", "link", "listed", "origin")

    def __init__(
        self,
        kind: Kind = "file",
        origin: str | None = None,
        link: str = "",
        denied: list[str] | None = None,
    ) -> None:
        self.kind, self.origin, self.link = kind, origin, link
        self.denied = [] if denied is None else denied  # what could not be read, for a whole disk
        self.children: dict[str, Node | None] = {}  # None marks a removed name
        self.content: Stream | None = None  # what the command wrote, after the origin's content
        self.changed = False
        self.listed = origin is None

    def child(self, name: str) -> "Node | None":
        if name in self.children or self.origin is None or self.kind not in ("folder", "hidden"):
            return self.children.get(name)
        path = f"{self.origin.rstrip('/')}/{name}"
        try:
            mode = os.lstat(path).st_mode
            link = places.slashed(os.readlink(path)) if stat.S_ISLNK(mode) else ""
        except PermissionError:
            self.denied.append(path)
            return self._adopt(name, "hidden", path)
        except (OSError, ValueError):
            return None
        kind: Kind = "folder" if stat.S_ISDIR(mode) else "file" if stat.S_ISREG(mode) else "device"
        return self._adopt(name, "link" if link else kind, path, link)

    def entries(self) -> list[tuple[str, "Node"]]:
        if not self.listed and self.origin and self.kind in ("folder", "hidden"):
            self.listed = True
            try:
                self._list(self.origin)
            except PermissionError:
                self.denied.append(self.origin)
                unseen = self._adopt("*", "hidden", self.origin)  # stands for all that it holds
                unseen.listed = True
            except OSError:
                pass
        return sorted((name, node) for name, node in self.children.items() if node)

    def _list(self, folder: str) -> None:
        with os.scandir(folder) as found:
            for entry in found:
                if entry.name not in self.children and entry.is_file(follow_symlinks=False):
                    self._adopt(entry.name, "file", places.slashed(entry.path))
                else:
                    self.child(entry.name)

    def _adopt(self, name: str, kind: Kind, origin: str, link: str = "") -> "Node":
        node = self.children[name] = Node(kind, origin, link, self.denied)
        return node

    def copy(self) -> "Node":
        twin = Node(self.kind, self.origin, self.link, self.denied)
        twin.listed = self.listed
        twin.changed = self.changed
        twin.children = {name: node and node.copy() for name, node in self.children.items()}
        if self.content:
            twin.append().pour(self.content)
        return twin

    def append(self) -> Stream:
        self.changed = True
        self.content = self.content or Stream()
        return self.content

    def stat(self) -> os.stat_result | None:
        """None for what the command itself makes."""
        try:
            return os.lstat(self.origin) if self.origin else None
        except OSError:
            return None

    def sources(self) -> set[str]:
        """The real files that its content comes from."""
        return {*filter(None, [self.origin]), *(self.content.derived if self.content else ())}

    def modified(self) -> float:
        return status.st_mtime if (status := self.stat()) else time.time()

    def text(self) -> str:
        added = self.content.text if self.content else ""
        if self.kind != "file":
            return UNKNOWN
        if self.origin is None:
            return added
        try:
            with open(self.origin, "rb") as file:
                content = file.read(LARGEST_TEXT + 1)
        except OSError as error:
            self.denied += [self.origin] if isinstance(error, PermissionError) else []
            return UNKNOWN
        if len(content) > LARGEST_TEXT or b"\0" in content:
            return UNKNOWN
        return content.decode("utf-8-sig", "replace") + added

    def is_intact(self) -> bool:
        return all(n and not n.changed and n.is_intact() for n in self.children.values())


class Disk:
    def __init__(self) -> None:
        self._roots: dict[str, Node] = {}
        # What is known of folders, until one changes: a glob can name thousands of files in one.
        self._resolved: dict[str, str] = {}
        self._folders: dict[str, Node | None] = {}
        self.written: dict[str, None] = {}  # in order
        self.denied: list[str] = []  # real paths that this process may not read

    def resolve(self, path: str, follow: bool = True) -> str:
        """The path with `.`, `..` and links worked out. A last link is kept unless `follow`."""
        folder, _, name = path.rpartition("/")
        if folder and name not in ("", ".", ".."):
            if folder not in self._resolved:
                self._resolved[folder] = self._resolve(folder, follow=True).rstrip("/")
            node = self.get(plain := f"{self._resolved[folder]}/{name}")
            if not (follow and node and node.link):
                return plain
        return self._resolve(path, follow)

    def _resolve(self, path: str, follow: bool) -> str:
        done, *pending = path[:_LONGEST_PATH].split("/")
        pending.reverse()
        nodes: list[Node | None] = [self._root(done)]
        hops = 0
        while pending:
            name = pending.pop()
            if name == ".." and nodes[1:]:
                done = done.rpartition("/")[0]
                nodes.pop()
            if name in ("", ".", ".."):
                continue
            node = nodes[-1].child(name) if nodes[-1] else None
            if node and node.link and (pending or follow) and (hops := hops + 1) < _MOST_LINKS:
                done, *names = places.join(f"{done}/", node.link).split("/")
                pending += reversed(names)
                nodes = [self._root(done)]
            else:
                done = f"{done}/{name}"
                nodes.append(node)
        return done if "/" in done else f"{done}/"

    def get(self, path: str) -> Node | None:
        folder, slash, name = path.rstrip("/").rpartition("/")
        if not slash:
            return self._root(name)
        if folder not in self._folders:
            root, *names = folder.split("/")
            self._folders[folder] = _descend(self._root(root), names)
        parent = self._folders[folder]
        return parent.child(name) if parent else None

    def is_folder(self, path: str) -> bool:
        node = self.get(path)
        return bool(node and node.kind in ("folder", "hidden"))

    def put(self, path: str, node: Node | None) -> None:
        """Place a node, or with None remove one. Missing folders above it are made."""
        folder, _, name = path.rpartition("/")
        if not name:
            return
        parent = self.get(folder)
        if parent is None:
            parent = Node("folder")
            self.put(folder, parent)
        if any(one and one.kind != "file" for one in (node, parent.child(name))):
            self._resolved, self._folders = {}, {}
        parent.children[name] = node
        if node:
            node.changed = True
            self.written[path] = None

    def changes(self, folder: str) -> Iterator[tuple[str, Node | None]]:
        """What the command has placed or removed under a folder, by relative path."""
        top = self.get(folder)
        pending = [("", top)] if top else []
        while pending:
            prefix, parent = pending.pop()
            for name, node in list(parent.children.items()):
                if node is None or node.changed:
                    yield prefix + name, node
                elif node.children:
                    pending.append((f"{prefix}{name}/", node))

    def survivors(self, elsewhere: Iterable[Node]) -> "Survivors":
        return Survivors(self, [*self._roots.values(), *elsewhere], packed=True)

    def plain_survivors(self) -> "Survivors":
        """Only those that are files of their own, and so not in an archive, a patch or git."""
        return Survivors(self, [*self._roots.values()], packed=False)

    def _root(self, name: str) -> Node:
        if name not in self._roots:
            origin = None if UNKNOWN in name else f"{name}/"
            self._roots[name] = Node("folder", origin, denied=self.denied)
        return self._roots[name]


class Survivors:
    """Which original content still exists somewhere, once the command is over."""

    def __init__(self, disk: Disk, tops: list[Node], packed: bool) -> None:
        self._disk = disk
        self._grafts: dict[str, list[Node]] = {}
        pending = [(node, True) for node in tops]
        while pending:
            node, top = pending.pop()
            if node.origin and (top or node.changed):
                self._grafts.setdefault(node.origin, []).append(node)
            pending += [(child, False) for child in node.children.values() if child]
            if packed and node.content:
                pending += [(held, True) for held in node.content.holds]

    def __contains__(self, origin: str) -> bool:
        for above in places.lineage(origin):
            names = origin[len(above) :].split("/")
            for graft in self._grafts.get(above, ()):
                node = _descend(graft, filter(None, names))
                if node and node.origin == origin and node.is_intact():
                    return True
        return False

    def is_edited(self, origin: str) -> bool:
        """Whether the file is replaced by something that is made from it."""
        node = self._disk.get(origin)
        return bool(node and node.content and origin in node.content.derived)


def unknown_file() -> Node:
    node = Node()
    node.append().write(UNKNOWN)
    return node


def walk(path: str, node: Node) -> Iterator[tuple[str, Node]]:
    """Everything but folders, at or under a node."""
    if node.kind != "folder":
        yield path, node
    for name, child in node.entries():
        yield from walk(f"{path}/{name}", child)


def _descend(top: Node, names: Iterable[str]) -> Node | None:
    node: Node | None = top
    for name in names:
        if node is None:
            break
        node = node.child(name)
    return node

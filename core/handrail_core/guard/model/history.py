"""Branches, tags and stashes as the command would leave them."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from handrail_core.base import checkouts
from handrail_core.base.git import HEADS, REMOTES, STASH, TAGS
from handrail_core.guard.model.disk import Node
from handrail_core.guard.model.index import Tree
from handrail_core.guard.model.stream import UNKNOWN

if TYPE_CHECKING:
    from handrail_core.guard.model.repository import Repository


class Commit(NamedTuple):
    """One that the command itself would make."""

    parents: list[str]
    tree: Tree
    replaces: list[str]  # commits whose changes it carries, after an amend or a rebase


class Stash(NamedTuple):
    id: str
    message: str
    tree: Tree | None = None  # for one that the command itself makes
    staged: Tree | None = None


class LostCommits(NamedTuple):
    root: str
    ref: str
    id: str
    number: int
    subject: str
    kept: list[str]  # commits that stay, so a snapshot can leave them out
    git_dir: str = ""  # where the command names one that lies apart from the root
    spared: bool = False  # copied, but not asked about
    rule: str = ""  # the user's rule that allows it


class Dropped(NamedTuple):
    """A commit that a ref no longer leads to."""

    ref: str
    id: str
    spared: bool = False  # copied, but not asked about
    rule: str = ""  # the user's rule that allows it


class History:
    def __init__(self, repository: "Repository") -> None:
        self._repository = repository
        self.made: dict[str, Commit] = {}
        self.upstreams: dict[str, str] = {}
        self.aliases: dict[str, str] = {}
        self.dropped: list[Dropped] = []
        self.dropped_stashes: list[tuple[Stash, str]] = []  # each with the rule that allows it
        self.previous = ""  # the branch that this command has switched from
        self.is_fetched = False  # by this command, so the remote has commits that we have not seen
        self.uncommitted: list[tuple[str, str]] = []  # commits that a soft reset turned into edits

    @cached_property
    def refs(self) -> dict[str, str]:
        found = {}
        layout = "--format=%(refname) %(objectname) %(upstream) %(symref)"
        for line in self._repository.lines("for-each-ref", layout):
            name, id, upstream, target = line.split(" ")
            if target:
                self.aliases[name] = target
            elif name != STASH:
                found[name], self.upstreams[name] = id, upstream
        if not self.head.startswith("refs/"):
            found["HEAD"] = self._repository.ask("rev-parse", "HEAD").strip()
        return found

    @cached_property
    def head(self) -> str:
        """The current branch's ref, or "HEAD" when detached."""
        text = Node("file", f"{self._repository.folder}/HEAD").text().strip()
        if not text.startswith("ref: "):
            return "HEAD"
        if text.endswith(".invalid"):  # the reftable format
            return (self._repository.attempt("symbolic-ref", "-q", "HEAD") or "HEAD").strip()
        return text.removeprefix("ref: ")

    @cached_property
    def stashes(self) -> list[Stash]:
        lines = self._repository.lines("stash", "list", "--format=%H %gs")
        return [Stash(*line.partition(" ")[::2]) for line in lines]

    def head_tree(self) -> Tree:
        commit = self.made.get(self.refs.get(self.head, "")) if self.made else None
        return commit.tree if commit else {}

    def full_name(self, name: str) -> str | None:
        refs = self.refs
        if found := re.fullmatch(r"(.*)@\{(?:u|upstream|push)\}", name):
            return self.upstreams.get(self.full_name(found[1] or "HEAD") or "") or None
        if name in ("HEAD", "@"):
            return self.head
        spellings = (name, TAGS + name, HEADS + name, REMOTES + name, f"{REMOTES}{name}/HEAD")
        return next((ref for s in spellings if (ref := self.aliases.get(s, s)) in refs), None)

    def resolve(self, revision: str) -> str | None:
        name, steps = re.findall(r"(?s)^([^~^]*)(.*)", revision)[0]
        if UNKNOWN in revision or revision.startswith("-"):
            return None
        id = name if name in self.made else self.refs.get(self.full_name(name) or "")
        if id and not steps:
            return id
        if id in self.made and re.fullmatch(r"(?:~\d{0,3}|\^)+", steps):
            back = sum(int(number or 1) for number in re.findall(r"[~^](\d*)", steps))
            while back and id in self.made and self.made[id].parents:
                id, back = self.made[id].parents[0], back - 1
            if id in self.made:
                return id
            steps = f"~{back}"
        found = self._repository.attempt(
            "rev-parse", "--verify", "-q", f"{id or name}{steps}^{{commit}}"
        )
        return found.strip() if found else None

    def move(self, ref: str, id: str | None) -> None:
        """Point a ref elsewhere, or with None delete it. What it pointed at may be lost."""
        old = self.refs.pop(ref, None)
        if id:
            self.refs[ref] = id
        if old and old != id:
            self.drop(ref, old)

    def drop(self, ref: str, id: str, spared: bool = False) -> None:
        self.dropped.append(Dropped(ref, id, spared, self._repository.world.allowed))

    def leave_detached(self, keeper: "History | None" = None) -> None:
        """Commits made on no branch go with HEAD. One only checked out came from elsewhere.

        `keeper` is the main checkout's history, for a linked worktree that is removed.
        """
        id = self.refs.pop("HEAD", None) if self.head == "HEAD" else None
        if not (id and self.only_in(id, self.refs.values())):
            return
        steps = [step for step in self.reflog() if not step.startswith("reset:")]
        came_as_it_is = not (self.made or (steps and not steps[0].startswith("checkout:")))
        (keeper or self).drop("HEAD", id, spared=came_as_it_is)

    def reflog(self) -> list[str]:
        """What has moved HEAD, latest first."""
        return self._repository.lines("log", "-g", "-500", "--format=%gs", "HEAD", may_fail=True)

    def commit(self, parents: Iterable[str | None], replaces: Iterable[str | None] = ()) -> None:
        commit = Commit([*filter(None, parents)], dict(self.head_tree()), [*filter(None, replaces)])
        self.refs[self.head] = self.add(commit)

    def add(self, commit: Commit) -> str:
        self.made[id := f"made-{len(self.made)}"] = commit
        return id

    def reachable(self, tips: Iterable[str], carried: bool = True) -> set[str]:
        """The made commits behind these tips, and the real commits that those rest on."""
        found, pending = set(), list(tips)
        while pending:
            found.add(id := pending.pop())
            if commit := self.made.get(id):
                behind = commit.parents + (commit.replaces if carried else [])
                pending += [parent for parent in behind if parent not in found]
        return found

    def only_in(self, id: str, others: Iterable[str], carried: bool = True) -> list[str]:
        """The real commits behind `id` and behind none of the others, as "AUTHOR SUBJECT"."""
        kept = self.reachable(others, carried) - self.made.keys()
        tips = self.reachable([id]) - self.made.keys() - kept
        feed = "".join([*(f"{tip}\n" for tip in tips), *(f"^{tip}\n" for tip in kept)])
        layout = ("--format=%ae %s", "--no-show-signature")
        return self._repository.lines("log", *layout, "--stdin", feed=feed) if tips else []

    def is_unpushed(self) -> bool:
        remote = [id for ref, id in self.refs.items() if ref.startswith(REMOTES)]
        detached = checkouts.detached_worktrees(self._repository.folder)
        self.made["all"] = Commit([*self.refs.values(), *detached.values()], {}, [])
        return bool(self.stashes or self.only_in("all", remote))

    def holders(self, deleted: bool) -> Iterator[Node]:
        """The file contents that the command's own commits and stashes keep."""
        trees = []
        if self.made:
            tips = [id for ref, id in self.refs.items() if not deleted or ref.startswith(REMOTES)]
            trees += [self.made[id].tree for id in self.reachable(tips) if id in self.made]
        if "stashes" in vars(self) and not deleted:
            trees += [tree for stash in self.stashes for tree in (stash.tree, stash.staged) if tree]
        return (node for tree in trees for node in tree.values() if node)

    def lost(self, dropped: Dropped) -> LostCommits | None:
        ref, id, spared, rule = dropped
        commits = self.only_in(id, self.refs.values(), carried=not spared)
        real = sorted(self.reachable([id]) - self.made.keys())
        if not commits or self._is_absorbed(ref, real[0], carried=not spared):
            # It is still worth a copy, since the remote may have dropped its own by now.
            local = [tip for name, tip in self.refs.items() if not name.startswith(REMOTES)]
            commits = [] if ref.startswith(REMOTES) else commits or self.only_in(id, local)
            spared, rule = True, ""
        if not commits:
            return None
        return self.loss(ref, real[0], len(commits), commits[0].partition(" ")[2], spared, rule)

    def loss(
        self, ref: str, id: str, number: int, subject: str, spared: bool, rule: str
    ) -> LostCommits:
        root, git_dir = self._repository.root, self._repository.git_dir
        stay = self.reachable(self.refs.values(), carried=False) - self.made.keys() - {id}
        spared = spared or bool(rule)
        return LostCommits(root, ref, id, number, subject, sorted(stay), git_dir, spared, rule)

    def stash_files(self, stash: Stash) -> dict[str, str]:
        """Each file that a real stash changes or adds, with its blob."""
        compare = ("diff-tree", "-r", "-z", "--no-commit-id", "--root")
        rows = self._repository.lines(*compare, f"{stash.id}^", stash.id)
        rows += self._repository.lines(*compare, f"{stash.id}^3", may_fail=True)
        return {name: row.split()[3] for row, name in zip(rows[::2], rows[1::2], strict=True)}

    def _is_absorbed(self, ref: str, id: str, carried: bool) -> bool:
        """A squashed or rebased branch has commits of its own, but no change of its own."""
        mains = {self.head, ref, self.aliases.get(f"{REMOTES}origin/HEAD", f"{HEADS}main")}
        for main in self.reachable((self.refs[name] for name in mains & self.refs.keys()), carried):
            ask = self._repository.lines
            if main in self.made or not (base := ask("merge-base", main, id, may_fail=True)):
                continue
            changed = ask("diff-tree", "-r", "-z", "--name-only", base[0], id)
            if not set(changed) & set(ask("diff-tree", "-r", "-z", "--name-only", main, id)):
                return True
            marks = {line[0] for line in ask("cherry", main, id)}
            if marks == {"-"}:
                return True
        return False

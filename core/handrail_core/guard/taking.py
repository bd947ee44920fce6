"""Taking a snapshot of what a command would lose. Over a limit, the smallest things are saved."""

import contextlib
import os
import re
import stat
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from handrail_core.base import clock, git, places
from handrail_core.base.clock import Deadline
from handrail_core.base.wording import few
from handrail_core.contracts.events import Edit, Shell
from handrail_core.guard.model import losses
from handrail_core.guard.model.losses import LostFile
from handrail_core.privacy.scrub import clip, scrub
from handrail_core.privacy.terminal import printable
from handrail_core.settings import quick
from handrail_core.snapshots import manifests, staging, surroundings
from handrail_core.snapshots.copier import TOO_LARGE, Copier, cause_of, walk
from handrail_core.snapshots.crowds import crowds
from handrail_core.snapshots.manifests import Occasion, SavedCommits, SavedFile, Snapshot
from handrail_core.snapshots.surroundings import Item

if TYPE_CHECKING:
    from handrail_core.guard.judge import Judgement
    from handrail_core.guard.model.history import LostCommits

_CROWD = 20  # files; so few are copied in the order of their sizes alone
_BLOCK = 4096  # what the smallest file costs
_GIT_COST = 1 << 20
_CLOSING_SHARE = 0.2  # of the time that is left, for the manifest and the reply
_LEAST_SECONDS = 0.1  # even when the verdict came late
_OUTPUT = (
    r"(?i)\.(?:[cm]?js|css|html|map|d\.ts|json|xml|svg|ico|woff2?|log(?:\.\d+)?|lock|tmp|out)$"
)
_UNCOUNTED = "the files that were not counted"


class _Job(NamedTuple):
    spared: bool
    cost: int
    name: str
    size: int = 0  # if it is known beforehand
    is_routine: bool = False
    copy: Callable[[Deadline], None] | None = None  # for what is no plain file


class Taking:
    """First `copy`, and then, once the verdict is known, `save`."""

    def __init__(
        self, found: "Judgement", cwd: str, action: Shell | Edit, env: Mapping[str, str]
    ) -> None:
        named = action.cwd if isinstance(action, Shell) else None
        self._found, self._cwd, self._env = found, places.real(places.join(cwd, named or "")), env
        self._copier: Copier
        self._commits: dict[int, SavedCommits] = {}
        self._staged: list[SavedFile] = []
        self._items: list[Item] = []
        self._histories: dict[str, list[Item]] = {}
        self._heads: dict[str, str] = {}
        self._missed: dict[str, str] = {}  # each name with the cause
        self._spared: set[str] = set()
        self._jobs = sorted(self._plan(), key=lambda job: job[:3])

    def lacks(self) -> str:
        """What has no copy, in words."""
        show, by_cause = places.Places(self._env).show, dict[str, list[str]]()
        for name in sorted(self._missed, key=self._spared.__contains__):
            by_cause.setdefault(self._missed[name], []).append(name)
        phrases = []
        for cause, names in by_cause.items():
            first = [clip(printable(show(name, self._cwd)), 120) for name in names[:3]]
            phrases.append(f"{few([*first, *names[3:]], 3)} ({cause})")
        return "; ".join(phrases)

    def is_enough(self) -> bool:
        """Whether all has a copy that would be asked about."""
        return self._missed.keys() <= self._spared

    def lifts_doubt(self) -> bool:
        """Rewind then sees what really went, and tells the user. Without it, no one would."""
        return self._found.is_only_unsure and self.is_enough() and quick.last_good().rewind

    def foresee(self) -> bool:
        """In place of `copy`, only notes what is too large. False if that leaves nothing."""
        room = manifests.LARGEST_SNAPSHOT
        for job in self._jobs:
            if job.size > room:
                self._missed[job.name] = TOO_LARGE
            else:
                room -= job.size
        return self._has_any()

    def copy(self, deadline: Deadline) -> None:
        if not self._has_any():
            return
        seconds = max(deadline.left() * (1 - _CLOSING_SHARE), _LEAST_SECONDS)
        full, brief = Deadline(seconds), Deadline(max(seconds / 2, _LEAST_SECONDS))
        try:
            self._copier = Copier()
        except OSError as error:
            self._miss_all(error)
            return
        for job in self._jobs:
            try:
                self._copier.check_room(job.size)
                if job.copy:
                    job.copy(full)
                else:
                    self._copier.add_file(job.name, brief if job.spared else full, job.is_routine)
            except OSError as error:
                self._missed[job.name] = cause_of(error)
            except git.Failed:
                self._missed[job.name] = "git failed"
        self._copier.finish()
        for path, cause in self._copier.failed.items():
            histories = [up for up in places.lineage(path) if up in self._histories]
            self._missed |= dict.fromkeys(histories or [path], cause)
        with contextlib.suppress(TimeoutError):
            self._note_heads(full)

    def save(self, id: str, occasion: Occasion, is_own: bool) -> bool:
        """False if there is no snapshot."""
        if not self._has_any():
            return False
        lost = self._found.files
        histories = self._whole_histories()
        tops, begun = (tuple(f"{path}/" for path in some) for some in (histories, self._histories))
        copied = {file.path: file for file in self._copier.files}.values()
        files = [f for f in copied if f.path.startswith(tops) or not f.path.startswith(begun)]
        if is_own:
            scratch = {file.path for file in lost if file.kind != "edited"}
            files = [file._replace(routine=file.routine or file.path in scratch) for file in files]
        elif occasion == "pass" and self._found.is_only_unsure:  # a checkpoint tells what went
            files = [file._replace(routine=places.within(file.path, self._cwd)) for file in files]
        around = [*surroundings.note(self._found.removed, self._found.written), *self._items]
        asked = (file for file in lost if file.effect.rule or not (file.spared or is_own))
        snapshot = Snapshot(
            id,
            clock.now(),
            files,
            [saved for _, saved in sorted(self._commits.items())],
            self._copier.size,
            around + [item for items in histories.values() for item in items],
            self._staged,
            list(histories),
            self._cwd,
            occasion=occasion,
            lacks=self.lacks(),
            heads=self._heads,
            overwrites=occasion != "refusal"
            and any(file.effect.how == "overwrite" for file in asked),
        )
        try:
            manifests.save(snapshot)
        except OSError as error:
            self._miss_all(error)
            return False
        return True

    def _whole_histories(self) -> dict[str, list[Item]]:
        """Half a git directory is of no use. A submodule's may lie within its parent's."""
        whole = self._histories.keys() - self._missed.keys()
        outer = (path for path in whole if whole.isdisjoint([*places.lineage(path)][1:]))
        return {path: self._histories[path] for path in sorted(outer)}

    def _note_heads(self, deadline: Deadline) -> None:
        edited = (file for file in self._found.files if file.kind == "edited")
        folders = {os.path.dirname(file.path) for file in edited if file.effect.how == "discard"}
        for root in filter(None, set(map(surroundings.root_of, folders))):
            if head := git.run(root, ("rev-parse", "HEAD"), self._env, deadline.left()):
                self._heads[root] = head.decode().strip()

    def _has_any(self) -> bool:
        return bool(self._items) or any(job.name not in self._missed for job in self._jobs)

    def _miss_all(self, error: OSError) -> None:
        names = (*(job.name for job in self._jobs), *(item.path for item in self._items))
        self._missed |= dict.fromkeys(names, cause_of(error))
        self._items = []

    def _plan(self) -> Iterable[_Job]:
        found = self._found
        self._spared = {file.path for file in found.files if file.spared}
        if len(found.files) - len(self._spared) > losses.MOST_FILES:
            self._missed[_UNCOUNTED] = "too many"
        crowd = crowds([file.path for file in found.files])
        for file in found.files:
            try:
                yield from self._jobs_for(file, 1 if file.kind == "edited" else crowd[file.path])
            except OSError as error:
                self._missed[file.path] = cause_of(error)
        for root, names in found.staged.items():
            copy = partial(self._copy_staged, root, names)
            yield _Job(False, _GIT_COST, f"the staged version of {few(names, 3)}", copy=copy)
        for index, lost in enumerate(found.commits):
            name = f"commit {lost.id[:7]} of {lost.ref.split('/', 2)[-1]}"
            self._spared |= {name} if lost.spared else set()
            yield _Job(lost.spared, _GIT_COST, name, copy=partial(self._copy_commits, index, lost))

    def _jobs_for(self, file: LostFile, crowd: int) -> Iterable[_Job]:
        status = os.lstat(file.path)
        if stat.S_ISLNK(status.st_mode):
            self._items.append(Item(file.path, "link", target=os.readlink(file.path), is_work=True))
        elif file.kind == "history":
            yield self._history_job(file)
        elif stat.S_ISREG(status.st_mode):
            cost = max(status.st_size, _BLOCK) * crowd if crowd > _CROWD else status.st_size
            yield _Job(file.spared, cost, file.path, status.st_size, _is_routine(file))
        else:
            raise OSError(0, "not a file")

    def _history_job(self, history: LostFile) -> _Job:
        files, items, size = [], [], 0
        for path, status in walk(history.path):
            if stat.S_ISDIR(status.st_mode):
                items.append(Item(path, "folder", stat.S_IMODE(status.st_mode)))
            elif stat.S_ISLNK(status.st_mode):
                items.append(Item(path, "link", target=os.readlink(path)))
            elif stat.S_ISREG(status.st_mode) and not path.endswith(".lock"):
                files.append(path)
                size += status.st_size
            if size > manifests.LARGEST_SNAPSHOT or len(files) > losses.MOST_FILES:
                raise OSError(0, TOO_LARGE)

        def copy(deadline: Deadline) -> None:
            self._histories[history.path] = items
            for path in files:
                self._copier.add_file(path, deadline)

        return _Job(history.spared, max(size, _GIT_COST), history.path, size, copy=copy)

    def _copy_staged(self, root: str, names: Sequence[str], deadline: Deadline) -> None:
        for name, (content, mode) in staging.read(root, names, self._env, deadline).items():
            self._staged.append(SavedFile(f"{root}/{name}", self._copier.add([content]), mode))

    def _copy_commits(self, index: int, lost: "LostCommits", deadline: Deadline) -> None:
        revisions = "".join(f"{line}\n" for line in (lost.id, *(f"^{id}" for id in lost.kept)))
        place = [f"--git-dir={lost.git_dir}"] if lost.git_dir else []
        command = (*place, "pack-objects", "--stdout", "--revs", "--quiet")
        pack, _ = git.outputs(lost.root, command, self._env, deadline.left(), revisions.encode())
        blob, subject = self._copier.add([pack]), scrub(lost.subject)
        self._commits[index] = SavedCommits(
            lost.root, lost.ref, lost.id, subject, blob, lost.git_dir
        )


def _is_routine(file: LostFile) -> bool:
    is_output = file.kind == "ignored" and bool(re.search(_OUTPUT, file.path))
    return file.spared and not file.effect.rule and (file.effect.how == "overwrite" or is_output)

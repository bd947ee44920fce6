"""A verdict in words: what would be lost, and a safer way."""

import re
import shlex
from collections.abc import Mapping, Sequence
from itertools import count
from typing import TYPE_CHECKING

from handrail_core.base.wording import counted, few
from handrail_core.guard.model import merges
from handrail_core.guard.model.losses import MOST_FILES, LostFile
from handrail_core.guard.model.world import World

if TYPE_CHECKING:
    from handrail_core.guard.model.history import LostCommits
    from handrail_core.guard.model.repository import Repository

_MOST_NAMED = 3
_MOST_STASHED = 5
_LONGEST_NAME = 120
_NO_ADVICE = "Leave this step to the user."
_NOUNS = {
    "edited": "edited {}",
    "untracked": "untracked {}",
    "ignored": "ignored {} that git does not keep",
    "personal": "{} outside any repository",
    "unknown": "{} that may be unsaved",
}


def explain(
    world: World, cwd: str, files: Sequence[LostFile], commits: Sequence["LostCommits"]
) -> str:
    dangers = sorted(dict.fromkeys(world.dangers), key=lambda danger: not danger.catastrophe)
    clauses = [_tidy(danger.what, 2 * _LONGEST_NAME) for danger in dangers[:_MOST_NAMED]]
    unknown = [file.path for file in files if file.kind == "unknown"]
    doubt = _doubt(world, cwd, world.unseen or unknown, obstacle(world, files))
    files = [file for file in files if file.kind != "unknown"]
    if not (dangers or files or commits):
        return _encodable(f"{doubt} Check that the work there is saved, before this runs.")
    lost = _lost(world, cwd, files, commits)
    guessed = bool(files) and all(file.effect.how == "guess" for file in files)
    if lost:
        clauses.append(f"lose {lost}")
    opening = "What this removes is not known until it runs. It could" if guessed else "This would"
    if dangers:
        advice = f"To look first, run `{dangers[0].safer}`." if dangers[0].safer else ""
    else:
        advice = _save_files(world, cwd, files) if files else _save_commits(world, cwd, commits[0])
    sentences = (f"{opening} {', and '.join(clauses)}.", doubt, advice or _NO_ADVICE)
    return _encodable(" ".join(filter(None, sentences)))


def excuse(
    world: World,
    cwd: str,
    files: Sequence[LostFile],
    commits: Sequence["LostCommits"],
    staged: Mapping[str, list[str]],
) -> str:
    """Why a command passes, though it may lose something."""
    allowed = [file for file in files if file.effect.rule], [one for one in commits if one.rule]
    rules = [file.effect.rule for file in allowed[0]] + [one.rule for one in allowed[1]]
    harms = [_tidy(what, 2 * _LONGEST_NAME) for _, what in world.waived[:_MOST_NAMED]]
    harms += [f"lose {_lost(world, cwd, *allowed)}"] if rules else []
    if harms:
        rule = _tidy([*rules, *(rule for rule, _ in world.waived)][0])
        return _encodable(f'Your rule "{rule}" allows this. It would {", and ".join(harms)}.')
    if files or commits:
        touched = _lost(world, cwd, files, commits)
        return _encodable(f"This looks routine. It may replace or remove {touched}.")
    if names := [_tidy(name) for names in staged.values() for name in names]:
        return _encodable(f"This drops the staged version of {few(names, _MOST_NAMED)}.")
    return ""


def obstacle(world: World, files: Sequence[LostFile]) -> str:
    """Why not all that is at stake could be seen, if that is so."""
    if not (world.unseen or any(file.kind == "unknown" for file in files)):
        return ""
    denied = (f"reading {world.places.show(p, world.start)} is denied" for p in world.disk.denied)
    return _tidy([*world.obstacles, *denied, "it could not be read"][0], 2 * _LONGEST_NAME)


def _doubt(world: World, cwd: str, paths: Sequence[str], cause: str) -> str:
    if not paths:
        return ""
    names = few([_tidy(world.places.show(p, cwd)) for p in dict.fromkeys(paths)], _MOST_NAMED)
    return f"Handrail cannot tell what this would discard in {names}, because {cause}."


def _encodable(reason: str) -> str:
    return reason.encode(errors="replace").decode()  # a name need not be UTF-8, and a reply must


def _lost(
    world: World, cwd: str, files: Sequence[LostFile], commits: Sequence["LostCommits"]
) -> str:
    lost = [*_files(world, cwd, files), *map(_commits, commits[:_MOST_NAMED])]
    if len(commits) > _MOST_NAMED:
        lost.append(f"{len(commits) - _MOST_NAMED} more branches or stashes")
    return "; ".join(lost)


def _files(world: World, cwd: str, files: Sequence[LostFile]) -> list[str]:
    phrases = []
    for kind, noun in _NOUNS.items():
        if names := [world.places.show(file.path, cwd) for file in files if file.kind == kind]:
            number = f"{'at least ' if len(files) > MOST_FILES else ''}{len(names)}"
            more = f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else ""
            shown = ", ".join(map(_tidy, names[:_MOST_NAMED])) + more
            phrases.append(f"{number} {noun.format('files' if names[1:] else 'file')}: {shown}")
    stores = [world.places.show(file.path, cwd) for file in files if file.kind == "history"]
    return phrases + [
        f"the stashes or unpushed commits in {_tidy(s)}" for s in stores[:_MOST_NAMED]
    ]


def _commits(lost: "LostCommits") -> str:
    subject = _tidy(lost.subject)
    if lost.ref == "refs/stash":
        return f'the stash "{subject}"'
    if lost.spared and not lost.rule:
        return f'{counted(lost.number, "commit")} of {lost.ref.split("/", 2)[-1]} ("{subject}")'
    kind = "pushed commit" if lost.ref.startswith("refs/remotes/") else "unpushed commit"
    return f'{counted(lost.number, kind)} that only {lost.ref.split("/", 2)[-1]} has ("{subject}")'


def _save_files(world: World, cwd: str, files: Sequence[LostFile]) -> str:
    targets = list(dict.fromkeys(file.effect.path for file in files))
    repository = world.repository(targets[0])
    inside = all(world.repository(path) is repository for path in (*targets, files[-1].path))
    kinds = {file.kind for file in files}
    can_stash = bool(repository and inside and _can_stash(repository, files))
    if repository and can_stash and repository.root not in targets and "history" not in kinds:
        # Renamed, an ignored file such as .env would stop being ignored, so it is stashed too.
        stash = f"stash push {'--all' if 'ignored' in kinds else '--include-untracked'}"
        git = _git(world, cwd, repository.root)
        start = cwd if git == "git" else repository.root
        named = " ".join(_word(world, start, path) for path in targets[:_MOST_STASHED])
        chosen = f" -- {named}" if len(targets) <= _MOST_STASHED else ""
        return f"To keep the work, first run `{git} {stash}{chosen}`."
    if "/.git/" in targets[0]:
        return ""
    spare = next(s for n in count() if not world.disk.get(targets[0] + (s := f".kept{n or ''}")))
    source = _word(world, cwd, targets[0])
    if "edited" in kinds and not can_stash:
        return f"To keep the work, copy it first, as with `cp -a {source} {source}{spare}`."
    return f"To keep the work, move it aside first, as with `mv -n {source} {source}{spare}`."


def _can_stash(repository: "Repository", files: Sequence[LostFile]) -> bool:
    """Git will not stash in a conflict, and passes over a file that is marked as unchanged."""
    hidden = vars(repository).get("hidden_edits", ())
    is_hidden = any(repository.relative(file.path) in hidden for file in files)
    return not (is_hidden or merges.is_under_way(repository))


def _save_commits(world: World, cwd: str, lost: "LostCommits") -> str:
    git = _git(world, cwd, lost.root)
    if lost.git_dir:
        git = f"git --git-dir {_word(world, cwd, lost.git_dir)}"
    return f"To keep the work, first run `{git} branch kept-{lost.id[:7]} {lost.id[:12]}`."


def _git(world: World, cwd: str, root: str) -> str:
    here = world.repository(cwd)
    return "git" if here and here.root == root else f"git -C {_word(world, cwd, root)}"


def _word(world: World, cwd: str, path: str) -> str:
    shown = world.places.show(path, cwd)
    if shown.startswith("~/") and not path.endswith(shown):
        return f"~/{shlex.quote(shown[2:])}"
    return shlex.quote(path if shown[0] in "-~" else shown)


def _tidy(name: str, limit: int = _LONGEST_NAME) -> str:
    name = re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069`\udc80-\udcff]", "?", name)
    return name if len(name) <= limit else f"{name[: limit - 1]}…"

"""`git worktree`."""

from handrail_core.base.git import HEADS
from handrail_core.guard.model.repository import Repository
from handrail_core.guard.model.stream import UNKNOWN, Status
from handrail_core.guard.programs import copies
from handrail_core.guard.programs.call import Call
from handrail_core.guard.programs.git.refs import point


def worktree(call: Call, repository: Repository) -> Status:
    options = call.options("-b -B --reason --expire")
    match options.operands:
        case ["add", path, *start]:
            call.make_folder(f"{path}/.git")
            call.world.surprises = True
            if options.has("-B"):
                call.world.may_discard()
                point(repository, HEADS + options.value("-B"), start, forced=True)
        case ["move", old, new]:
            copies.rename(call, old, new)
        case ["remove", word]:
            call.world.may_discard()
            for facts in _linked(repository):
                path = facts["worktree"]
                if word == UNKNOWN or path == call.path(word) or path.endswith(f"/{word}"):
                    _remove(call, repository, facts, options.has("-f --force"))
        case ["prune"] if not options.has("-n --dry-run"):
            for facts in _linked(repository):
                _forget(repository, facts)
        case ["list"] if call.stdout.heard and call.world.looks_closely(only_output=True):
            layout = ["--porcelain"] if options.has("--porcelain") else []
            call.stdout.write(repository.ask("worktree", "list", *layout))
        case _:
            call.stdout.write(UNKNOWN)
    return None


def _linked(repository: Repository) -> list[dict[str, str]]:
    entries = repository.ask("worktree", "list", "--porcelain").strip().split("\n\n")
    return [dict(row.partition(" ")[::2] for row in entry.split("\n")) for entry in entries[1:]]


def _remove(call: Call, repository: Repository, facts: dict[str, str], forced: bool) -> None:
    """Unforced, git refuses if there are edits or untracked files, but not for ignored ones."""
    _forget(repository, facts)
    other = call.world.repository(path := facts["worktree"])
    if other and (forced or not (other.index.modified() or other.index.untracked())):
        call.world.remove(path)


def _forget(repository: Repository, facts: dict[str, str]) -> None:
    """Once a worktree's folder has gone, only git's note of it leads to its detached HEAD."""
    if "prunable" in facts and "detached" in facts:
        repository.history.drop("HEAD", facts["HEAD"])

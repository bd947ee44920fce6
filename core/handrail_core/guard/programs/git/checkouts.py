"""Worktrees and submodules: the other checkouts that a repository manages."""

from handrail_core.guard.model.history import HEADS
from handrail_core.guard.model.repository import Repository
from handrail_core.guard.model.stream import UNKNOWN, Status
from handrail_core.guard.programs import copies
from handrail_core.guard.programs.call import Call, Options
from handrail_core.guard.programs.git.refs import point


def worktree(call: Call, repository: Repository) -> Status:
    options = call.options("-b -B --reason")
    match options.operands:
        case ["add", path, *start]:
            call.make_folder(f"{path}/.git")
            call.world.surprises = True
            if options.has("-B"):
                point(repository, HEADS + options.value("-B"), start, forced=True)
        case ["move", old, new]:
            copies.rename(call, old, new)
        case ["remove", word]:
            call.world.needs_facts()
            rows = repository.lines("worktree", "list", "--porcelain")
            for path in [row.partition(" ")[2] for row in rows if row.startswith("worktree ")][1:]:
                if word == UNKNOWN or path == call.path(word) or path.endswith(f"/{word}"):
                    _remove_worktree(call, path, options.has("-f --force"))
        case ["list"] if call.stdout.heard and call.world.looks_closely(only_output=True):
            layout = ["--porcelain"] if options.has("--porcelain") else []
            call.stdout.write(repository.ask("worktree", "list", *layout) or UNKNOWN)
        case _:
            call.stdout.write(UNKNOWN)
    return None


def _remove_worktree(call: Call, path: str, forced: bool) -> None:
    """Unforced, git refuses if there are edits or untracked files, but not for ignored ones."""
    other = call.world.repository(path)
    if other and (forced or not (other.index.modified() or other.index.untracked())):
        call.world.remove(path)


def submodule(call: Call, repository: Repository) -> Status:
    verb, *rest = call.options(stop=True).operands or [""]
    inner = Options(rest, stop=verb == "foreach")
    if verb != "foreach" and not inner.has("-f --force"):
        return call.opaque()
    rows = repository.lines("config", "--file", ".gitmodules", "--get-regexp", r"\.path$")
    named = [call.path(word) for word in inner.operands]
    for path in (repository.path(row.partition(" ")[2]) for row in rows):
        if verb == "foreach":
            call.child(path).script(" ".join(inner.operands))
        elif verb in ("deinit", "update") and (path in named or named in ([], [repository.root])):
            call.run(["git", "reset", "--hard"] if verb == "update" else ["rm", "-rf", path], path)
    return None

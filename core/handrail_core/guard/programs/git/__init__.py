"""Git. Each subcommand that saves, discards or lists something has a handler."""

import shlex
from importlib import import_module
from typing import TYPE_CHECKING

from handrail_core.guard.model import places
from handrail_core.guard.model.stream import UNKNOWN, Status
from handrail_core.guard.programs.call import Call

if TYPE_CHECKING:
    from handrail_core.guard.model.repository import Repository

_HANDLERS = {
    "discard:checkout": "checkout switch",
    "discard:restore": "restore",
    "discard:reset": "reset",
    "discard:overwrite_all": "checkout-index read-tree",
    "discard:remove": "rm",
    "discard:apply": "apply",
    "clean:clean": "clean",
    "save:add": "add",
    "save:move": "mv",
    "save:commit": "commit",
    "save:combine": "merge pull rebase cherry-pick revert",
    "save:export": "bundle format-patch",
    "listings:archive": "archive",
    "refs:fetch": "fetch",
    "stash:stash": "stash",
    "refs:branch": "branch",
    "refs:tag": "tag",
    "refs:update_ref": "update-ref",
    "checkouts:worktree": "worktree",
    "checkouts:submodule": "submodule",
    "refs:purge": "filter-branch filter-repo reflog",
    "push:push": "push",
    "listings:names": "status ls-files ls-tree grep rev-parse for-each-ref check-ignore",
    "listings:changed_by": "log show diff-tree",
    "listings:diff": "diff",
}
_BY_NAME = {name: handler for handler, names in _HANDLERS.items() for name in names.split()}
_ONLY_LISTS = (
    *("status", "ls-files", "ls-tree", "grep", "rev-parse", "for-each-ref", "check-ignore"),
    *("diff", "log", "show", "diff-tree"),
)
_ONLY_SAVES = (
    *("add", "commit", "merge", "pull", "rebase", "cherry-pick", "revert"),
    *("bundle", "format-patch", "archive"),
)
_READS = (
    *("remote", "config", "blame", "describe", "ls-remote", "cat-file"),
    *("merge-base", "rev-list", "symbolic-ref", "shortlog", "show-ref"),
)
_TELLING = (
    "--quiet --exit-code --error-unmatch --output"  # a listing counts even if nothing reads it
)
_NEW_VALUES = "-b --branch --initial-branch --depth -o -c --reference --filter -j"


def git(call: Call) -> Status:
    options = call.options("-C -c --git-dir --work-tree --namespace", stop=True)
    name, *args = options.operands or [""]
    shell = call.shell.subshell()
    for folder in options.values("-C --work-tree"):
        shell.cwd = places.join(shell.cwd, folder) if shell.away else shell.path(folder)
    call = Call(shell, name, args)
    call.args = [word for arg in args for word in _pathspecs_from(call, arg)]
    if name == "clean" and "clean.requireforce=false" in map(str.lower, options.values("-c")):
        call.args.insert(0, "-f")
    if name in ("clone", "init"):
        return _start(call)
    if _is_idle(call):
        call.stdout.write(UNKNOWN)
        return None
    repository = _repository(call)
    if repository is None:
        return call.opaque()
    if name not in _BY_NAME:
        return _alias(call, repository)
    module, function = _BY_NAME[name].split(":")
    status: Status = getattr(import_module(f"{__name__}.{module}"), function)(call, repository)
    return status


def patch(call: Call) -> Status:
    options = call.options("-p -i -d")
    if options.has("-R --reverse") and not options.has("--dry-run"):
        return call.run(["git", "apply", "-R", *options.values("-i")])
    return call.opaque()


def _pathspecs_from(call: Call, arg: str) -> list[str]:
    option, _, file = arg.partition("=")
    if option != "--pathspec-from-file":
        return [arg]
    return (call.input() if file == "-" else call.shell.read(file).text).splitlines()


def _is_idle(call: Call) -> bool:
    """Saving and listing only matter once something is destroyed, and asking git takes time."""
    if call.name in _READS or "--help" in call.args or call.args == ["-h"]:
        return True
    if call.name in ("log", "show") and "--name-only" not in call.args:
        return True
    if call.name in _ONLY_LISTS:
        used = call.stdout.heard or call.name == "check-ignore" or call.options().has(_TELLING)
        return not (used and call.world.looks_closely(only_output=True))
    return call.name in _ONLY_SAVES and not call.world.looks_closely()


def _start(call: Call) -> Status:
    words = call.options(_NEW_VALUES).operands or ["."]
    named = words[0].rstrip("/").rpartition("/")[2].removesuffix(".git")
    target = words[-1] if call.name == "init" or words[1:] else named
    if call.name == "init" or not call.node(target):
        call.make_folder(f"{target}/.git")
    call.world.surprises = True
    return True


def _repository(call: Call) -> "Repository | None":
    """None in a repository that the command itself makes, which holds nothing old."""
    here = call.path(".")
    if UNKNOWN in here:
        call.world.needs_facts()
    marks = (call.disk.get(f"{folder.rstrip('/')}/.git") for folder in places.lineage(here))
    nearest = next(filter(None, marks), None)
    if not (nearest and nearest.origin and call.disk.get(here)):
        return None
    repository = call.world.repository(here)
    return repository if repository and nearest.origin == repository.path(".git") else None


def _alias(call: Call, repository: "Repository") -> Status:
    alias = "".join(repository.lines("config", "--get", f"alias.{call.name}"))
    if alias.startswith("!"):
        return call.child(repository.root).script(f"{alias[1:]} {shlex.join(call.args)}")
    return call.shell.source(f"git {alias} {shlex.join(call.args)}") if alias else call.opaque()

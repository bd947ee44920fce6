"""Git. Each subcommand that saves, discards or lists something has a handler."""

import shlex
from importlib import import_module
from typing import TYPE_CHECKING

from handrail_core.base import checkouts, places
from handrail_core.guard.limits import Blind
from handrail_core.guard.model.stream import UNKNOWN, Status
from handrail_core.guard.programs.call import Call, Options

if TYPE_CHECKING:
    from handrail_core.guard.model.repository import Repository

_HANDLERS = {
    "switch:checkout": "checkout switch",
    "switch:bisect": "bisect",
    "switch:sparse_checkout": "sparse-checkout",
    "discard:restore": "restore",
    "discard:reset": "reset",
    "discard:overwrite_all": "checkout-index read-tree",
    "discard:remove": "rm",
    "discard:apply": "apply",
    "clean:clean": "clean",
    "save:add": "add",
    "save:move": "mv",
    "save:commit": "commit",
    "combine:combine": "merge pull rebase cherry-pick revert am",
    "save:export": "bundle format-patch",
    "listings:archive": "archive",
    "refs:fetch": "fetch",
    "stash:stash": "stash",
    "refs:branch": "branch",
    "refs:tag": "tag",
    "refs:update_ref": "update-ref",
    "worktrees:worktree": "worktree",
    "submodules:submodule": "submodule",
    "refs:purge": "filter-branch filter-repo reflog",
    "push:push": "push",
    "listings:names": "status ls-files ls-tree grep rev-parse for-each-ref check-ignore",
    "listings:changed_by": "log show diff-tree",
    "listings:diff": "diff",
}
_BY_NAME = {name: handler for handler, names in _HANDLERS.items() for name in names.split()}
_ONLY_LISTS = ("listings:names", "listings:changed_by", "listings:diff")
_ONLY_SAVES = ("add", "commit", "bundle", "format-patch", "archive")
_DISCARDS = ("clean", "reset", "checkout", "switch", "restore")
_READS = (
    "remote config blame describe ls-remote cat-file merge-base rev-list symbolic-ref shortlog "
    "show-ref"
)
_TELLING = (
    "--quiet --exit-code --error-unmatch --output"  # a listing counts even if nothing reads it
)
_NEW_VALUES = "-b --branch --initial-branch --depth -o -c --reference --filter -j"


def git(call: Call) -> Status:
    options = call.options("-C -c --git-dir --work-tree --namespace", stop=True)
    name, *args = options.operands or [""]
    shell = call.shell.subshell()
    for folder in options.values("-C"):
        shell.cwd = places.join(shell.cwd, folder) if shell.away else shell.path(folder)
    call = Call(shell, name, args)
    call.args = [word for arg in args for word in _pathspecs_from(call, arg)]
    settings = dict(_setting(word) for word in options.values("-c"))
    if name == "clean" and settings.get("clean.requireforce") == "false":
        call.args.insert(0, "-f")
    if name in _DISCARDS and settings.get("submodule.recurse") == "true":
        call.args.insert(0, "--recurse-submodules")
    if name in ("clone", "init"):
        return _start(call)
    if _is_idle(call):
        call.stdout.write(UNKNOWN)
        return None
    repository = None
    call.world.discarding = False
    try:
        repository = _chosen_repository(call, options)
        return _follow(call, repository, settings) if repository else call.opaque()
    except Blind:
        if call.world.discarding or (name in _DISCARDS and not repository):
            call.world.cannot_see(repository.root if repository else call.path("."))
        call.stdout.write(UNKNOWN)
        return None


def _follow(call: Call, repository: "Repository", settings: dict[str, str]) -> Status:
    if call.name not in _BY_NAME:
        return _alias(call, repository, settings)
    module, function = _BY_NAME[call.name].split(":")
    status: Status = getattr(import_module(f"{__name__}.{module}"), function)(call, repository)
    return status


def patch(call: Call) -> Status:
    options = call.options("-p -i -d")
    if options.has("-R --reverse") and not options.has("--dry-run"):
        return call.run(["git", "apply", "-R", *options.values("-i")])
    return call.opaque()


def _setting(word: str) -> tuple[str, str]:
    key, equals, value = word.partition("=")
    return key.lower(), value if equals else "true"


def _pathspecs_from(call: Call, arg: str) -> list[str]:
    option, _, file = arg.partition("=")
    if option != "--pathspec-from-file":
        return [arg]
    return (call.input() if file == "-" else call.shell.read(file).text).splitlines()


def _is_idle(call: Call) -> bool:
    """Saving and listing only matter once something is destroyed, and asking git takes time."""
    if call.name in _READS.split() or "--help" in call.args or call.args == ["-h"]:
        return True
    if call.name in ("log", "show") and "--name-only" not in call.args:
        return True
    if _BY_NAME.get(call.name) in _ONLY_LISTS:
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


def _chosen_repository(call: Call, options: Options) -> "Repository | None":
    """`--git-dir` and `--work-tree` may point elsewhere, as for dotfiles in a bare repository."""

    def chosen(option: str, variable: str) -> str:
        is_set = variable in call.shell.exported
        word = options.value(option) or (call.shell.variable(variable) if is_set else "")
        return word and call.path(word)

    git_dir, root = chosen("--git-dir", "GIT_DIR"), chosen("--work-tree", "GIT_WORK_TREE")
    if not (git_dir or root) or call.shell.away:
        return _repository(call)
    if UNKNOWN in git_dir + root:
        call.world.obstacles.append("its repository is not known until it runs")
        raise Blind
    git_dir = git_dir or (found.folder if (found := _repository(call)) else "")
    if not _is_real(call, git_dir):
        return None
    if not root:
        setting = call.world.open_repository(call.path("."), git_dir).setting("core.worktree")
        root = call.path(places.join(git_dir, setting) if setting else ".")
    if not _is_real(call, root):
        return None
    if not places.within(call.path("."), root):
        call.shell.cwd = root
    is_usual = checkouts.is_root(root) and checkouts.git_folder(root) == git_dir
    return call.world.open_repository(root, "" if is_usual else git_dir)


def _is_real(call: Call, path: str) -> bool:
    node = call.disk.get(path) if path else None
    return bool(node and node.origin)


def _repository(call: Call) -> "Repository | None":
    """None in a repository that the command itself makes."""
    here = call.path(".")
    if UNKNOWN in here:
        call.world.needs_facts()
    if checkouts.is_git_folder(here) and not here.endswith("/.git"):
        return call.world.open_repository(here, here)
    for folder in places.lineage(here) if call.disk.get(here) else ():
        mark = call.disk.get(path := f"{folder.rstrip('/')}/.git")
        if mark and mark.kind == "hidden":
            return call.world.open_repository(folder)
        if mark and mark.origin != path:
            if call.name in _DISCARDS:  # the folder may be older than the repository
                call.world.risk(folder)
            return None
        if mark and checkouts.is_root(folder):
            return call.world.open_repository(folder)
    return None


def _alias(call: Call, repository: "Repository", settings: dict[str, str]) -> Status:
    alias = settings.get(f"alias.{call.name}") or repository.setting(f"alias.{call.name}")
    if repository.git_dir:
        call.shell.export({"GIT_DIR": repository.git_dir, "GIT_WORK_TREE": repository.root})
    if alias.startswith("!"):
        return call.child(repository.root).script(f"{alias[1:]} {shlex.join(call.args)}")
    return call.shell.source(f"git {alias} {shlex.join(call.args)}") if alias else call.opaque()

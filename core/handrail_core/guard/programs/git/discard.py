"""Git commands that throw away edits."""

import re

from handrail_core.guard.model.history import HEADS, REMOTES
from handrail_core.guard.model.index import Matcher, everything
from handrail_core.guard.model.repository import Repository
from handrail_core.guard.model.stream import UNKNOWN, Status
from handrail_core.guard.programs.call import Call, Options
from handrail_core.guard.programs.git import stash
from handrail_core.guard.programs.git.pathspecs import matcher

_CREATE, _RECREATE = "-b -c --create --orphan", "-B -C --force-create"


def checkout(call: Call, repository: Repository) -> Status:
    options = call.options(f"{_CREATE} {_RECREATE}")
    forced = options.has("-f --force --discard-changes")
    if options.has("-p --patch") and "y" not in call.stdin.text:
        return None
    if call.name == "switch" or options.has(f"{_CREATE} {_RECREATE} --detach"):
        revision, paths = "".join(options.operands[:1]), list[str]()
    else:
        revision, paths = _revision_and_paths(call, repository, options)
    paths = paths or (["."] if options.has("-p --patch") else [])
    if paths or forced or options.has(_RECREATE):
        call.world.needs_facts()
    elif not call.world.looks_closely():
        return None
    if paths and revision:
        _from_commit(call, repository, revision, matcher(call, repository, paths), removes=False)
    elif paths:
        repository.index.check_out(matcher(call, repository, paths))
    else:
        if forced:
            _from_commit(call, repository, revision or "HEAD", everything, removes=True)
        old = repository.history.head_tree()
        _switch(repository, options, revision)
        repository.index.leave(old)
    return True if paths else None


def _revision_and_paths(
    call: Call, repository: Repository, options: Options
) -> tuple[str, list[str]]:
    first, *rest = options.operands or [""]
    if options.after_dashes is not None:
        named = len(options.operands) > len(options.after_dashes)
        return first if named else "", options.after_dashes
    if UNKNOWN in first:
        call.world.needs_facts()
        return first, rest
    could_be_path = rest or call.node(first) or re.search(r"[*?[]|^:", first)
    if not could_be_path or repository.history.resolve(first) or first.startswith("origin/"):
        return first, rest
    return "", options.operands


def _switch(repository: Repository, options: Options, revision: str) -> None:
    history = repository.history
    target = history.resolve(revision or "HEAD")
    name = options.value(f"{_CREATE} {_RECREATE}")
    if name and HEADS + name in history.refs and not options.has(_RECREATE):
        return
    if options.has("--orphan"):
        history.head = HEADS + name
        return
    remote = history.refs.get(f"{REMOTES}origin/{revision}")
    if (name and target) or (remote and not target):
        history.move(HEADS + (name or revision), target or remote)
    elif not (revision and target) or revision == "HEAD":
        return
    branch = HEADS + (name or revision)
    history.refs.pop("HEAD", None)
    history.head = branch if branch in history.refs and not options.has("--detach") else "HEAD"
    if history.head == "HEAD" and target:
        history.refs["HEAD"] = target


def _from_commit(
    call: Call, repository: Repository, revision: str, wanted: Matcher, removes: bool
) -> None:
    """Overwrite files from a commit. With `removes`, tracked files that it lacks go too."""
    index = repository.index
    added: list[str] = []
    if revision != "HEAD" and (id := repository.history.resolve(revision)):
        added = repository.lines(
            "diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", "HEAD", id
        )
    index.reset(lambda name: wanted(name) and (removes or index.in_head(name)))
    for name in filter(wanted, added):
        call.world.remove(repository.path(name), "discard")
    stash.take_files(repository, revision, wanted)


def restore(call: Call, repository: Repository) -> Status:
    options = call.options("-s --source")
    staged, source = options.has("-S --staged"), options.value("-s --source")
    wanted = matcher(call, repository, options.operands)
    if not options.operands or (options.has("-p --patch") and "y" not in call.stdin.text):
        return None
    if staged and not options.has("-W --worktree"):
        return _unstage(call, repository, wanted)
    call.world.needs_facts()
    if staged or source:
        before = dict(repository.index.staged)
        _from_commit(call, repository, source or "HEAD", wanted, removes=True)
        repository.index.staged |= {} if staged else before
    else:
        repository.index.check_out(wanted)
    return True


def _unstage(call: Call, repository: Repository, wanted: Matcher) -> Status:
    if call.world.looks_closely():
        for name in list(filter(wanted, repository.index.staged)):
            del repository.index.staged[name]
    return True


def reset(call: Call, repository: Repository) -> Status:
    options, history = call.options(), repository.history
    moves_files = options.has("--hard --keep --merge")
    if moves_files:
        call.world.needs_facts()
    elif not call.world.looks_closely():
        return None
    revision, paths = _revision_and_paths(call, repository, options)
    if paths:
        return not moves_files and _unstage(call, repository, matcher(call, repository, paths))
    target = history.resolve(revision) if revision not in ("", "HEAD") else None
    if options.has("--hard"):
        _from_commit(call, repository, revision or "HEAD", everything, removes=True)
        history.dropped += history.uncommitted
    elif options.has("--merge"):
        repository.index.reset(lambda name: repository.edits.get(name, "??")[1] == " ")
    elif not options.has("--soft"):
        _unstage(call, repository, everything)
    if target and moves_files:
        old = history.head_tree()
        history.move(history.head, target)
        repository.index.leave(old)
    elif target:
        history.uncommitted.append((history.head, history.refs.get(history.head, target)))
        repository.index.staged |= history.head_tree() if options.has("--soft") else {}
        history.refs[history.head] = target
    return True


def overwrite_all(call: Call, repository: Repository) -> Status:
    options = call.options("--prefix")
    if call.name == "read-tree" and options.has("-u") and options.has("--reset"):
        call.world.needs_facts()
        repository.index.reset()
    elif options.has("-f --force") and not options.has("--prefix"):
        call.world.needs_facts()
        words = ["."] if options.has("-a --all") else options.operands or call.input().split()
        repository.index.check_out(matcher(call, repository, words or ["/"]))
    return True


def apply(call: Call, repository: Repository) -> Status:
    """Applying the current edits in reverse discards them."""
    options = call.options("-p --directory")
    if options.has("-R --reverse") and not options.has("--check --stat --cached"):
        call.world.needs_facts()
        patch = (
            call.shell.read(options.operands[0])
            if options.operands[:1] not in ([], ["-"])
            else call.stdin
        )
        origins = {node.origin for node in patch.holds}
        repository.index.check_out(lambda name: repository.path(name) in origins)
    return call.opaque()


def remove(call: Call, repository: Repository) -> Status:
    """Unforced, git refuses to remove a file with edits."""
    options, index = call.options(), repository.index
    forced = options.has("-f --force") and not options.has("--cached")
    if options.has("-n --dry-run") or not options.operands:
        return None
    if not (forced or call.world.looks_closely()):
        return None
    call.world.needs_facts()
    wanted = matcher(call, repository, options.operands)
    for name in filter(wanted, {*repository.tracked, *index.staged}):
        if forced and index.is_tracked(name):
            call.world.remove(repository.path(name))
        if forced or options.has("--cached"):
            index.staged[name] = None
    return None

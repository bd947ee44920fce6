"""Git commands that throw away edits."""

import os
import re

from handrail_core.base import places
from handrail_core.guard.model import merges
from handrail_core.guard.model.index import STAGED_APART, Matcher, everything
from handrail_core.guard.model.repository import Repository
from handrail_core.guard.model.stream import UNKNOWN, Status
from handrail_core.guard.programs.call import Call, Options
from handrail_core.guard.programs.git import stash, submodules
from handrail_core.guard.programs.git.pathspecs import matcher
from handrail_core.snapshots import rebuildable


def revision_and_paths(
    call: Call, repository: Repository, options: Options
) -> tuple[str, list[str]]:
    first, *rest = options.operands or [""]
    if options.after_dashes is not None:
        named = len(options.operands) > len(options.after_dashes)
        return first if named else "", options.after_dashes
    if UNKNOWN in first:
        call.world.needs_facts()
        return first, rest
    if not (rest or call.node(first) or re.search(r"[*?[]|^:", first)):
        return first, rest
    call.world.discarding |= call.name == "checkout"  # if git cannot say, it may well be a path
    if first.startswith("origin/") or repository.history.resolve(first):
        return first, rest
    return "", options.operands


def from_commit(
    call: Call, repository: Repository, revision: str, wanted: Matcher, removes: bool
) -> None:
    """Overwrite files from a commit. With `removes`, tracked files that it lacks go too."""
    index = repository.index
    added = added_in(repository, revision) if revision != "HEAD" else []
    index.reset(lambda name: wanted(name) and (removes or index.in_head(name)))
    for name in filter(wanted, added):
        make_way(call, repository, name)
    if repository.history.is_fetched and revision != "HEAD":
        risk_loose(call, repository, ("??", "!!"))
    stash.take_files(repository, revision, wanted)
    submodules.recurse(call, repository, wanted)


def from_index(call: Call, repository: Repository, wanted: Matcher) -> None:
    repository.index.check_out(wanted)
    submodules.recurse(call, repository, wanted)


def added_in(repository: Repository, revision: str) -> list[str]:
    """The files that a commit has and HEAD lacks."""
    history = repository.history
    id = history.resolve(revision) or history.resolve(f"origin/{revision}")
    if not id or id in history.made:
        return []
    if not history.resolve("HEAD"):
        return repository.lines("ls-tree", "-r", "-z", "--name-only", id)
    return repository.lines("diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", "HEAD", id)


def make_way(call: Call, repository: Repository, name: str) -> None:
    """Git writes this file, so what has its name goes, and so does a file that has its folder's."""
    for above in filter(None, places.relative_lineage(name)):
        node = repository.index.node(above)
        if node and (above == name or node.kind != "folder"):
            call.world.remove(repository.path(above), "discard")


def restore(call: Call, repository: Repository) -> Status:
    options = call.options("-s --source")
    staged, source = options.has("-S --staged"), options.value("-s --source")
    wanted = matcher(call, repository, options.operands)
    if not options.operands or (options.has("-p --patch") and "y" not in call.stdin.text):
        return None
    if staged and not options.has("-W --worktree"):
        return _unstage(repository, wanted)
    call.world.may_discard()
    if staged or source:
        before = dict(repository.index.staged)
        from_commit(call, repository, source or "HEAD", wanted, removes=True)
        repository.index.staged |= {} if staged else before
    else:
        from_index(call, repository, wanted)
    return True


def _unstage(repository: Repository, wanted: Matcher) -> Status:
    for name in list(filter(wanted, repository.index.staged)):
        del repository.index.staged[name]
    return True


def reset(call: Call, repository: Repository) -> Status:
    options, history = call.options(), repository.history
    moves_files = options.has("--hard --keep --merge")
    if moves_files:
        call.world.may_discard()
    elif not (set(repository.edits.values()) & set(STAGED_APART) or call.world.looks_closely()):
        return None
    revision, paths = revision_and_paths(call, repository, options)
    if paths:
        return not moves_files and _unstage(repository, matcher(call, repository, paths))
    target = history.resolve(revision) if revision not in ("", "HEAD") else None
    if options.has("--hard"):
        from_commit(call, repository, revision or "HEAD", everything, removes=True)
        for ref, id in history.uncommitted:
            history.drop(ref, id)
    elif options.has("--merge"):
        repository.index.reset(lambda name: _is_merged_in(repository, name))
    elif not options.has("--soft"):
        _unstage(repository, everything)
    if target and moves_files:
        if not options.has("--hard"):
            overwrite_ignored(call, repository, added_in(repository, revision))
        old = history.head_tree()
        history.move(history.head, target)
        repository.index.leave(old)
    elif target:
        _uncommit(repository, target, keeps_staged=options.has("--soft"))
    return True


def _uncommit(repository: Repository, target: str, keeps_staged: bool) -> None:
    history = repository.history
    old = history.refs.get(history.head, target)
    history.uncommitted.append((history.head, old))
    repository.index.staged |= history.head_tree() if keeps_staged else {}
    history.refs[history.head] = target
    if not {old, target} & history.made.keys() and history.only_in(old, history.refs.values()):
        rows = repository.lines("diff-tree", "-r", "-z", "--name-status", target, old)
        repository.index.uncommit(dict(zip(rows[1::2], rows[::2], strict=True)), keeps_staged)


def _is_merged_in(repository: Repository, name: str) -> bool:
    """`reset --merge` keeps an edit that is not staged, unless the file has a conflict."""
    staged = repository.index.staged.get(name)
    code = repository.edits.get(name, "??")
    return code[1] == " " or code in merges.CONFLICTS or bool(staged and staged.origin)


def overwrite_ignored(call: Call, repository: Repository, arriving: list[str]) -> None:
    """Git refuses to write over an untracked file, but an ignored one it replaces in silence."""
    above = {one for name in arriving for one in places.relative_lineage(name)} - {""}
    nodes = {name: node for name in above if (node := repository.index.node(name))}
    new = set(arriving)
    in_the_way = [name for name, node in nodes.items() if name in new or node.kind != "folder"]
    if in_the_way and not call.options().has("--no-overwrite-ignore"):
        call.world.may_discard()
        for name in repository.ignored(in_the_way):
            call.world.remove(repository.path(name), "discard")


def risk_loose(call: Call, repository: Repository, codes: tuple[str, ...]) -> None:
    """What a fetch brings is not known yet, and may take the name of a file that git lacks."""
    found = {name: code for name, code in repository.status([""]).items() if code in codes}
    repository.known |= found
    for name, code in found.items():
        path = repository.path(name)
        if code == "??" or (os.path.isfile(path) and not rebuildable.is_file(path, ignored=True)):
            call.world.risk(path)


def overwrite_all(call: Call, repository: Repository) -> Status:
    options = call.options("--prefix")
    if call.name == "read-tree" and options.has("-u") and options.has("--reset"):
        call.world.may_discard()
        from_commit(call, repository, [*options.operands, "HEAD"][0], everything, removes=True)
    elif options.has("-f --force") and not options.has("--prefix"):
        call.world.may_discard()
        words = ["."] if options.has("-a --all") else options.operands or call.input().split()
        repository.index.check_out(matcher(call, repository, words or ["/"]))
    return True


def apply(call: Call, repository: Repository) -> Status:
    """Applying the current edits in reverse discards them."""
    options = call.options("-p --directory")
    if options.has("-R --reverse") and not options.has("--check --stat --cached"):
        call.world.may_discard()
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
    if forced:
        call.world.may_discard()
    wanted = matcher(call, repository, options.operands)
    for name in filter(wanted, {*repository.tracked, *index.staged}):
        if forced and index.is_tracked(name):
            call.world.remove(repository.path(name))
        if forced or options.has("--cached"):
            index.staged[name] = None
    return None

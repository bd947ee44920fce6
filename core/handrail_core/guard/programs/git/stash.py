"""`git stash`, which saves work, and also drops it."""

import re

from handrail_core.guard.model.disk import Node
from handrail_core.guard.model.history import Commit, Stash
from handrail_core.guard.model.index import Matcher, Tree, everything
from handrail_core.guard.model.repository import Repository
from handrail_core.guard.model.stream import UNKNOWN, Status
from handrail_core.guard.programs.call import Call, Options
from handrail_core.guard.programs.git.pathspecs import matcher


def stash(call: Call, repository: Repository) -> Status:
    options, history = call.options("-m --message"), repository.history
    named = options.operands and options.operands != options.after_dashes
    verb, *rest = options.operands if named else ["push", *options.operands]
    if verb in ("pop", "apply"):
        _risk_overwritten(repository, "".join(rest[:1]))
    if verb in ("drop", "clear"):
        call.world.may_discard()
    elif verb in ("push", "save") and repository.hidden_edits:
        call.world.needs_facts()
    elif (verb in ("list", "show") and not call.stdout.heard) or not call.world.looks_closely():
        call.stdout.write(UNKNOWN)
        return None
    if verb in ("push", "save"):
        return _push(call, repository, options, rest if verb == "push" else [])
    if verb == "list":
        rows = enumerate(history.stashes)
        call.stdout.write_lines([f"stash@{{{n}}}: {entry.message}" for n, entry in rows])
        return True
    if verb == "create":  # a commit that nothing points at yet
        tree = repository.index.capture(repository.index.modified())
        call.stdout.write_lines([history.add(Commit([], tree, []))])
        return True
    word = "".join(rest[verb == "branch" :][:1])
    if created := history.made.get(word):
        entry = Stash("", "", created.tree)
        history.stashes.insert(0, entry) if verb == "store" else _apply(repository, entry)
        return True
    number = int(found[0]) if (found := re.search(r"\d+", word)) else 0
    every = verb == "clear" or UNKNOWN in word
    for chosen in history.stashes[:] if every else history.stashes[number : number + 1]:
        if verb in ("pop", "apply", "branch"):
            _apply(repository, chosen)
        elif verb == "show" and options.has("-p --patch"):
            call.stdout.holds += filter(None, _contents(repository, chosen).values())
        if verb in ("pop", "branch", "drop", "clear"):
            history.stashes.remove(chosen)
            if chosen.tree is None:
                history.dropped_stashes.append((chosen, call.world.allowed))
    return None


def _risk_overwritten(repository: Repository, word: str) -> None:
    """A file that the stash adds replaces an ignored one of that name."""
    name = f"stash@{{{word or 0}}}" if word.isdecimal() or not word else word
    if UNKNOWN not in name and not name.startswith("-"):
        added = ("diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", "HEAD", name, "--")
        for relative in repository.lines(*added, may_fail=True):
            repository.world.risk(repository.path(relative))


def _push(call: Call, repository: Repository, options: Options, paths: list[str]) -> Status:
    index, wanted = repository.index, matcher(call, repository, paths)
    tracked = index.modified(wanted)
    if options.has("-S --staged"):
        tracked = [name for name in tracked if name in index.staged]
    loose = index.untracked(wanted) if options.has("-u --include-untracked -a --all") else []
    if options.has("-a --all"):
        ignored = [name for name, code in repository.status([""]).items() if code == "!!"]
        loose += filter(wanted, ignored + index.loose(ignored=True))
    if options.has("-p --patch") or not (tracked or loose):
        return True
    staged = dict(index.staged)
    made = Stash(
        "", "", index.capture(tracked + loose), {n: staged[n] for n in tracked if n in staged}
    )
    repository.history.stashes.insert(0, made)
    index.reset({*tracked, *filter(wanted, repository.hidden_edits)}.__contains__)
    for name in loose:
        call.world.remove(repository.path(name), "discard")
    if options.has("-k --keep-index"):
        index.staged |= staged
        index.check_out(staged.__contains__)
    return True


def take_files(repository: Repository, revision: str, wanted: Matcher) -> None:
    """After `git checkout stash -- FILE`, the stash is no longer that file's only copy."""
    if found := re.fullmatch(r"stash(?:@\{(\d+)\})?", revision):
        for chosen in repository.history.stashes[int(found[1] or 0) :][:1]:
            _apply(repository, chosen, wanted)


def _apply(repository: Repository, chosen: Stash, wanted: Matcher = everything) -> None:
    index = repository.index
    for name, node in _contents(repository, chosen).items():
        old = index.node(name)
        if not (node and wanted(name)):
            continue
        if old and old.origin:
            old.append().holds.append(node)  # git merges the two, or refuses
        else:
            repository.world.disk.put(repository.path(name), node.copy())
        if name in (chosen.staged or {}) and not index.in_head(name):
            index.staged[name] = node


def _contents(repository: Repository, chosen: Stash) -> Tree:
    if chosen.tree is not None:
        return chosen.tree
    names = repository.history.stash_files(chosen)
    return {name: Node("file", f"{chosen.id}:{name}") for name in names}

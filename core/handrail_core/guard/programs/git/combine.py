"""Merges, rebases and their kin: starting one, and giving one up."""

from itertools import takewhile

from handrail_core.base.git import HEADS
from handrail_core.guard.model import merges
from handrail_core.guard.model.disk import Node
from handrail_core.guard.model.history import History
from handrail_core.guard.model.repository import Repository
from handrail_core.guard.model.stream import Status
from handrail_core.guard.programs.call import Call, Options
from handrail_core.guard.programs.git import discard


def combine(call: Call, repository: Repository) -> Status:
    """These keep every change, though not always every commit."""
    options, history = call.options("-m -s -X -x --exec --onto --strategy"), repository.history
    if options.has("--abort --skip"):
        return _give_up(call, repository, options)
    if options.has("--continue --quit") or call.name == "am":
        return None
    words = options.operands
    if call.name == "pull":
        words = ["/".join(words)] if len(words) == 2 else []
    if call.name == "pull" or history.is_fetched:
        discard.risk_loose(call, repository, ("!!",))
    history.is_fetched = False  # what was fetched is now part of the branch
    _make_way(call, repository, options.values("--onto") or words or ["@{u}"])
    if call.name == "rebase" and options.has("--onto -i --interactive"):
        call.world.may_discard()
    elif not call.world.looks_closely():
        return None
    old = history.refs.get(history.head)
    others = [history.resolve(word.rpartition("..")[2]) for word in words or ["@{u}"]]
    if call.name == "revert":
        history.commit([old])
    elif call.name == "cherry-pick" or options.has("--squash"):
        history.commit([old], replaces=others)
    elif call.name == "rebase":
        _rebase(history, options, others[0])
    elif options.has("--rebase -r"):
        history.commit([others[0] or old], replaces=[old])
    else:
        history.commit([old, *others])
    return None


def _make_way(call: Call, repository: Repository, revisions: list[str]) -> None:
    for revision in (word.rpartition("..")[2] for word in revisions):
        added = discard.added_in(repository, f"{revision}^" if call.name == "revert" else revision)
        discard.overwrite_ignored(call, repository, added)


def _rebase(history: History, options: Options, upstream: str | None) -> None:
    named = HEADS + "".join(options.operands[1:2])
    history.head = named if named in history.refs else history.head
    old = history.refs.get(history.head)
    onto = history.resolve(options.value("--onto")) if options.has("--onto") else None
    if old and options.has("-i --interactive"):  # its list of commits may be edited
        history.drop(history.head, old, spared=True)
    if not (old and onto and upstream):
        history.commit([onto or upstream or old], replaces=[old])
        return
    history.commit([onto])  # it carries only what came after the upstream
    left = history.only_in(upstream, [onto])
    is_rewritten = set(left) <= set(history.only_in(onto, [upstream]))  # as in a stack of branches
    history.drop(history.head, upstream, spared=is_rewritten)


def _give_up(call: Call, repository: Repository, options: Options) -> Status:
    if not merges.is_under_way(repository):
        return None  # git refuses, or this very command began it and has made nothing by hand
    call.world.may_discard()
    history = repository.history
    mode = "--hard" if call.name in ("rebase", "am") else "--merge"
    discard.reset(Call(call.shell, "reset", [mode, "--no-recurse-submodules"]), repository)
    if call.name != "rebase":
        return None
    if options.has("--skip"):
        name = Node("file", f"{repository.folder}/rebase-merge/head-name").text().strip()
        if name in history.refs:  # it moves once the rebase is over
            history.drop(name, history.refs.pop(name), spared=True)
    else:
        steps = takewhile(lambda step: "(start)" not in step, history.reflog())
        if any(step.startswith("commit") or "(continue)" in step for step in steps):
            history.leave_detached()
    return None

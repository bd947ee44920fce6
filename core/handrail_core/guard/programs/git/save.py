"""Git commands that save work, so that discarding it afterwards loses nothing."""

import posixpath

from handrail_core.base.git import REMOTES
from handrail_core.guard.model.disk import Node, walk
from handrail_core.guard.model.repository import Repository
from handrail_core.guard.model.stream import Status
from handrail_core.guard.programs import copies
from handrail_core.guard.programs.call import Call
from handrail_core.guard.programs.git.pathspecs import matcher

_MESSAGES = "-m --message -F --file -C -c --author --date --fixup --squash -t --trailer"


def add(call: Call, repository: Repository) -> Status:
    options, index = call.options(), repository.index
    if options.has("-n --dry-run -p --patch -i -N --intent-to-add"):
        return None
    if not (options.operands or options.has("-A --all -u --update")):
        return True
    wanted = matcher(call, repository, options.operands)
    names = list(filter(index.is_tracked, index.modified(wanted)))
    names += [] if options.has("-u --update") else index.untracked(wanted)
    for word in options.operands if options.has("-f --force") else ():
        if node := call.node(word):
            names += [name for name, _ in walk(repository.relative(call.path(word)), node)]
    index.staged |= index.capture(names)
    return True


def move(call: Call, repository: Repository) -> Status:
    options, index = call.options(), repository.index
    *sources, target = options.operands or [""]
    forced = options.has("-f --force")
    if options.has("-n --dry-run"):
        return None
    call.world.needs_facts()
    call.world.discarding = forced
    into = call.is_folder(target)
    for source in sources:
        end = f"{target}/{posixpath.basename(source.rstrip('/'))}" if into else target
        old, new = (repository.relative(call.path(word, False)) for word in (source, end))
        node = call.node(source, follow=False)
        inside = (
            [name for name, _ in walk("", node) if index.is_tracked(old + name)] if node else []
        )
        if not inside or (call.node(end) and not forced) or not copies.rename(call, source, end):
            return False
        for name in inside:
            known = repository.history.head_tree() | index.staged
            index.staged |= {new + name: known.get(old + name) or Node(), old + name: None}
    return True


def commit(call: Call, repository: Repository) -> Status:
    options, index, history = call.options(_MESSAGES), repository.index, repository.history
    if options.has("--dry-run"):
        return None
    wanted = matcher(call, repository, options.operands)
    if options.has("-a --all") or options.operands:
        index.staged |= index.capture(filter(index.is_tracked, index.modified(wanted)))
    tree = {name: index.staged.pop(name) for name in list(index.staged) if wanted(name)}
    old = history.refs.get(history.head)
    if options.has("--amend"):
        history.commit([history.resolve("HEAD~1")], replaces=[old])
    else:
        history.commit([old], replaces=[id for _, id in history.uncommitted])
    history.uncommitted.clear()
    history.head_tree().update(tree)
    return True if tree else None


def export(call: Call, repository: Repository) -> Status:
    """A bundle or a series of patches keeps commits, as a remote does."""
    options, history = call.options("-o --output-directory"), repository.history
    words = options.operands[2:] if call.name == "bundle" else options.operands
    tips = [history.resolve(word.rpartition("..")[2] or "HEAD") for word in words]
    for tip in filter(None, [*tips, *(history.refs.values() if options.has("--all") else ())]):
        history.refs[f"{REMOTES}exported/{tip}"] = tip
    return call.opaque()

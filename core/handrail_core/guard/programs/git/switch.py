"""`git checkout` and `git switch`."""

from handrail_core.base.git import HEADS, REMOTES
from handrail_core.guard.model.index import everything
from handrail_core.guard.model.repository import Repository
from handrail_core.guard.model.stream import Status
from handrail_core.guard.programs.call import Call, Options
from handrail_core.guard.programs.git import discard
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
        revision, paths = discard.revision_and_paths(call, repository, options)
    paths = paths or (["."] if options.has("-p --patch") else [])
    if paths or forced or options.has(_RECREATE):
        call.world.may_discard()
    if paths:
        wanted = matcher(call, repository, paths)
        if revision:
            discard.from_commit(call, repository, revision, wanted, removes=False)
        else:
            discard.from_index(call, repository, wanted)
        return True
    revision = _previous(repository) if revision == "-" else revision
    if forced:
        discard.from_commit(call, repository, revision or "HEAD", everything, removes=True)
    elif revision:
        discard.overwrite_ignored(call, repository, discard.added_in(repository, revision))
    if forced or options.has(_RECREATE) or (revision and repository.history.head == "HEAD"):
        call.world.needs_facts()
    elif not call.world.looks_closely():
        return None
    old = repository.history.head_tree()
    _switch(repository, options, revision)
    repository.index.leave(old)
    return None


def bisect(call: Call, repository: Repository) -> Status:
    if call.args[:1] == ["reset"] and repository.history.head == "HEAD":
        call.world.needs_facts()
        repository.history.leave_detached()
    return call.opaque()


def sparse_checkout(call: Call, repository: Repository) -> Status:
    """A folder that leaves the checkout takes its ignored files along."""
    if call.args[:1] in (["set"], ["init"], ["reapply"], ["clean"]):
        call.world.risk(repository.root)
    return call.opaque()


def _previous(repository: Repository) -> str:
    if repository.history.previous:
        return repository.history.previous
    names = repository.lines("rev-parse", "--abbrev-ref", "@{-1}", may_fail=True)
    return "".join(names) or "@{-1}"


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
    history.previous = history.head.removeprefix(HEADS)
    history.leave_detached()
    history.head = branch if branch in history.refs and not options.has("--detach") else "HEAD"
    if history.head == "HEAD" and target:
        history.refs["HEAD"] = target

"""`git submodule`, and the other commands when they recurse into submodules."""

from collections.abc import Iterator

from handrail_core.guard.model.index import Matcher, everything
from handrail_core.guard.model.repository import Repository
from handrail_core.guard.model.stream import Status
from handrail_core.guard.programs.call import Call, Options
from handrail_core.guard.programs.git.pathspecs import matcher


def submodule(call: Call, repository: Repository) -> Status:
    verb, *rest = call.options(stop=True).operands or [""]
    options = Options(rest, "--depth -j --jobs --reference --filter", stop=verb == "foreach")
    forced, nested = options.has("-f --force"), options.has("--recursive")
    if verb == "foreach":
        for inner in _chosen(repository, everything, nested):
            call.child(inner.root).script(" ".join(options.operands))
    elif verb == "deinit":
        call.world.may_discard()
        for inner in _chosen(repository, matcher(call, repository, options.operands), False):
            if forced or not (inner.index.modified() or inner.index.untracked()):
                call.world.remove(inner.root)
    elif verb == "update" and not options.has("--merge --rebase"):
        if forced:
            call.world.may_discard()
        _check_out(repository, matcher(call, repository, options.operands), nested, forced)
    return call.opaque()


def recurse(call: Call, repository: Repository, wanted: Matcher) -> None:
    """A step that discards these paths does the same inside submodules, if it is told to."""
    options = call.options()
    if options.has("--no-recurse-submodules") or not repository.index.node(".gitmodules"):
        return
    is_told = options.has("--recurse-submodules")
    if is_told or repository.setting("--bool", "submodule.recurse") == "true":
        _check_out(repository, wanted, nested=True, forced=True)


def _check_out(repository: Repository, wanted: Matcher, nested: bool, forced: bool) -> None:
    """Each goes to the commit that its parent has recorded."""
    for name in filter(wanted, repository.submodules()):
        inner = repository.world.open_repository(repository.path(name))
        if forced:
            inner.index.reset()
        if inner.history.head == "HEAD":
            recorded = "".join(repository.lines("rev-parse", f":{name}", may_fail=True))
            target = inner.history.resolve(recorded)
            inner.history.leave_detached()
            inner.history.refs |= {"HEAD": target} if target else {}
        if nested:
            _check_out(inner, everything, nested, forced)


def _chosen(repository: Repository, wanted: Matcher, nested: bool) -> Iterator[Repository]:
    for name in filter(wanted, repository.submodules()):
        yield (inner := repository.world.open_repository(repository.path(name)))
        if nested:
            yield from _chosen(inner, everything, nested)

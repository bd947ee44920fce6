"""`git clean`. What it would remove is read from git's own dry run."""

from handrail_core.base import places
from handrail_core.guard.model.index import everything
from handrail_core.guard.model.repository import Repository
from handrail_core.guard.model.stream import UNKNOWN, Status
from handrail_core.guard.programs.call import Call, Options
from handrail_core.guard.programs.git.pathspecs import matcher

_PASSED_ON = ("-d", "-x", "-X", "-f", "--force")  # nothing else of the command reaches git
_LISTED = "Would remove "


def clean(call: Call, repository: Repository) -> Status:
    options = call.options("-e --exclude")
    if options.has("-n --dry-run -i --interactive"):
        looks = call.stdout.heard and call.world.looks_closely(only_output=True)
        call.lists(
            [".", *map(repository.path, repository.index.untracked(everything) if looks else ())]
        )
        return True
    call.world.may_discard()
    if (
        not options.has("-f --force")
        and repository.setting("--bool", "clean.requireForce") != "false"
    ):
        return False
    flags = [name for name, _ in options.given if name in _PASSED_ON]
    flags += [f"--exclude={pattern}" for pattern in options.values("-e --exclude")]
    words = [word.replace(UNKNOWN, "*") for word in options.operands]
    listing = repository.ask("clean", "--dry-run", *flags, "--", *words, cwd=call.path("."))
    names = [line.removeprefix(_LISTED) for line in listing.split("\n") if line.startswith(_LISTED)]
    listed = [repository.relative(call.path(_unquoted(name), follow=False)) for name in names]
    if call.disk.written or "staged" in vars(repository.index):
        listed = _less_tracked(repository, listed) + _newly_loose(call, repository, options)
    for name in listed:
        call.world.remove(repository.path(name), "discard")
    return True


def _less_tracked(repository: Repository, pending: list[str]) -> list[str]:
    """Git's list, less what earlier steps of the command staged or committed."""
    index = repository.index
    tracked = filter(index.is_tracked, {*index.staged, *repository.history.head_tree()})
    kept = {above for name in tracked for above in places.relative_lineage(name)}
    found = []
    while pending:
        name = pending.pop()
        if name not in kept:
            found.append(name)
        elif node := index.node(name):
            pending += [f"{name}/{child}" for child, _ in node.entries()]
    return found


def _newly_loose(call: Call, repository: Repository, options: Options) -> list[str]:
    index = repository.index
    loose = [] if options.has("-X") else index.loose()
    loose += index.loose(ignored=True) if options.has("-x -X") else []
    wanted = matcher(call, repository, options.operands or ["."])
    spared = matcher(call, repository, options.values("-e --exclude") or ["/"])
    if not (options.has("-d") or options.operands):
        tracked = filter(
            index.is_tracked, {*repository.tracked, *index.staged, *repository.history.head_tree()}
        )
        entered = {"", *(above for name in tracked for above in places.relative_lineage(name))}
        loose = [name for name in loose if name.rpartition("/")[0] in entered]
    return [name for name in loose if wanted(name) and not spared(name)]


def _unquoted(name: str) -> str:
    if not name.startswith('"'):
        return name
    escaped = name[1:-1].encode(errors="surrogateescape").decode("unicode_escape")
    return escaped.encode("latin-1").decode(errors="surrogateescape")

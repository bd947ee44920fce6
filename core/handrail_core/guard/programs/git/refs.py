"""Git commands that delete or move branches and tags."""

from fnmatch import fnmatchcase

from handrail_core.base.git import HEADS, STASH, TAGS
from handrail_core.guard.model.repository import Repository
from handrail_core.guard.model.stream import UNKNOWN, Status
from handrail_core.guard.programs.call import Call, Options

_FILTERS = "--merged --no-merged --contains --format --list"


def branch(call: Call, repository: Repository) -> Status:
    options, history = call.options("-u --format --sort"), repository.history
    forced, names = options.has("-f --force -D -M -C"), options.operands
    if forced:
        call.world.may_discard()
    elif not call.world.looks_closely():
        call.stdout.write(UNKNOWN)
        return None
    if options.has("-d -D --delete"):
        for ref in _matching(repository, HEADS, names) if not options.has("-r") else ():
            pushed = history.refs.get(history.upstreams.get(ref, "")) == history.refs[ref]
            if ref != history.head and (forced or pushed):
                history.move(ref, None)
    elif options.has("-m -M -c -C --move --copy") and names:
        old, new = HEADS + names[0] if names[1:] else history.head, HEADS + names[-1]
        if old in history.refs and old != new and (forced or new not in history.refs):
            history.move(new, history.refs[old])
            if options.has("-m -M --move"):
                del history.refs[old]
                history.head = new if history.head == old else history.head
    elif not names or options.has(_FILTERS):
        _list(call, repository, options)
    elif not options.has("-u --set-upstream-to"):
        point(repository, HEADS + names[0], names[1:], forced)
    return True


def _list(call: Call, repository: Repository, options: Options) -> None:
    if options.has("--show-current"):
        call.stdout.write_lines([repository.history.head.removeprefix(HEADS)])
    elif call.stdout.heard:
        harmless = [*_FILTERS.split(), "-r", "-a", "-v", "-vv"]
        words = [arg for arg in call.args if arg[:1] != "-" or arg.partition("=")[0] in harmless]
        listing = repository.attempt("branch", "--list", "--no-color", *words)
        call.stdout.write(UNKNOWN if listing is None else listing)


def tag(call: Call, repository: Repository) -> Status:
    options = call.options("-m --message -F -u --sort")
    names = options.operands
    if options.has("-d --delete -f --force"):
        call.world.may_discard()
    if options.has("-d --delete"):
        for ref in _matching(repository, TAGS, names):
            repository.history.move(ref, None)
    elif not names or options.has("-l --list --contains --points-at -v"):
        call.stdout.write(UNKNOWN)
    elif options.has("-f --force") or call.world.looks_closely():
        point(repository, TAGS + names[0], names[1:], options.has("-f --force"))
    return True


def update_ref(call: Call, repository: Repository) -> Status:
    options, history = call.options("-m"), repository.history
    name, *rest = options.operands or [""]
    call.world.may_discard()
    if name == STASH and options.has("-d"):
        return call.run(["git", "stash", "clear"])
    ref = history.head if name == "HEAD" else name
    if options.has("-d") and ref.startswith((HEADS, TAGS)):
        history.move(ref, None)
    elif rest and not options.has("-d"):
        point(repository, ref, rest, forced=True)
    return True


def fetch(call: Call, repository: Repository) -> Status:
    options = call.options("--depth")
    repository.history.is_fetched = True
    for spec in options.operands[1:]:
        source, _, target = spec.lstrip("+").partition(":")
        if target and (spec.startswith("+") or options.has("-f --force")):
            call.world.may_discard()
            start = [f"{options.operands[0]}/{source}"]
            point(repository, HEADS + target.removeprefix(HEADS), start, forced=True)
    return None


def point(repository: Repository, ref: str, start: list[str], forced: bool) -> None:
    history = repository.history
    target = history.resolve(start[0] if start else "HEAD")
    if target and (forced or ref not in history.refs):
        history.move(ref, target)


def _matching(repository: Repository, prefix: str, names: list[str]) -> list[str]:
    patterns = [prefix + name.replace(UNKNOWN, "*") for name in names if "*" not in name]
    return [ref for ref in repository.history.refs if any(fnmatchcase(ref, p) for p in patterns)]


def purge(call: Call, repository: Repository) -> Status:
    """Rewriting every commit, or emptying the log that holds the stashes."""
    options = call.options()
    if options.has("-n --dry-run --analyze"):
        return None
    if call.name.startswith("filter-"):
        call.world.endanger("rewrite the repository's whole history", "git log --oneline --all")
    elif options.operands[:1] in (["expire"], ["delete"]):
        clears = options.has("--all") and options.value("--expire") in ("now", "all")
        if clears or any("stash" in word for word in options.operands):
            return call.run(["git", "stash", "clear"])
    call.stdout.write(UNKNOWN)
    return None

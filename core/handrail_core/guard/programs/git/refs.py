"""Git commands that delete or move branches, tags and worktrees."""

from fnmatch import fnmatchcase

from handrail_core.guard.model.history import HEADS, STASH, TAGS
from handrail_core.guard.model.repository import Repository
from handrail_core.guard.model.stream import UNKNOWN, Status
from handrail_core.guard.programs import copies
from handrail_core.guard.programs.call import Call, Options

_FILTERS = "--merged --no-merged --contains --format --list"


def branch(call: Call, repository: Repository) -> Status:
    options, history = call.options("-u --format --sort"), repository.history
    forced, names = options.has("-f --force -D -M -C"), options.operands
    if forced:
        call.world.needs_facts()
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
        _create(repository, HEADS + names[0], names[1:], forced)
    return True


def _list(call: Call, repository: Repository, options: Options) -> None:
    if options.has("--show-current"):
        call.stdout.write_lines([repository.history.head.removeprefix(HEADS)])
    elif call.stdout.heard:
        harmless = [*_FILTERS.split(), "-r", "-a", "-v", "-vv"]
        words = [arg for arg in call.args if arg[:1] != "-" or arg.partition("=")[0] in harmless]
        listing = repository.ask("branch", "--list", "--no-color", *words)
        call.stdout.write(UNKNOWN if listing is None else listing)


def tag(call: Call, repository: Repository) -> Status:
    options = call.options("-m --message -F -u --sort")
    names = options.operands
    if options.has("-d --delete -f --force"):
        call.world.needs_facts()
    if options.has("-d --delete"):
        for ref in _matching(repository, TAGS, names):
            repository.history.move(ref, None)
    elif not names or options.has("-l --list --contains --points-at -v"):
        call.stdout.write(UNKNOWN)
    elif options.has("-f --force") or call.world.looks_closely():
        _create(repository, TAGS + names[0], names[1:], options.has("-f --force"))
    return True


def update_ref(call: Call, repository: Repository) -> Status:
    options, history = call.options("-m"), repository.history
    name, *rest = options.operands or [""]
    call.world.needs_facts()
    if name == STASH and options.has("-d"):
        return call.run(["git", "stash", "clear"])
    ref = history.head if name == "HEAD" else name
    if options.has("-d") and ref.startswith((HEADS, TAGS)):
        history.move(ref, None)
    elif rest and not options.has("-d"):
        _create(repository, ref, rest, forced=True)
    return True


def fetch(call: Call, repository: Repository) -> Status:
    options = call.options("--depth")
    for spec in options.operands[1:]:
        source, _, target = spec.lstrip("+").partition(":")
        if target and (spec.startswith("+") or options.has("-f --force")):
            call.world.needs_facts()
            start = [f"{options.operands[0]}/{source}"]
            _create(repository, HEADS + target.removeprefix(HEADS), start, forced=True)
    return None


def _create(repository: Repository, ref: str, start: list[str], forced: bool) -> None:
    history = repository.history
    target = history.resolve(start[0] if start else "HEAD")
    if target and (forced or ref not in history.refs):
        history.move(ref, target)


def _matching(repository: Repository, prefix: str, names: list[str]) -> list[str]:
    patterns = [prefix + name.replace(UNKNOWN, "*") for name in names if "*" not in name]
    return [ref for ref in repository.history.refs if any(fnmatchcase(ref, p) for p in patterns)]


def worktree(call: Call, repository: Repository) -> Status:
    options = call.options("-b -B --reason")
    match options.operands:
        case ["add", path, *start]:
            call.make_folder(f"{path}/.git")
            call.world.surprises = True
            if options.has("-B"):
                _create(repository, HEADS + options.value("-B"), start, forced=True)
        case ["move", old, new]:
            copies.rename(call, old, new)
        case ["remove", word]:
            call.world.needs_facts()
            rows = repository.lines("worktree", "list", "--porcelain")
            for path in [row.partition(" ")[2] for row in rows if row.startswith("worktree ")][1:]:
                if word == UNKNOWN or path == call.path(word) or path.endswith(f"/{word}"):
                    _remove_worktree(call, path, options.has("-f --force"))
        case _:
            call.stdout.write(UNKNOWN)
    return None


def _remove_worktree(call: Call, path: str, forced: bool) -> None:
    """Unforced, git refuses if there are edits or untracked files, but not for ignored ones."""
    other = call.world.repository(path)
    if other and (forced or not (other.index.modified() or other.index.untracked())):
        call.world.remove(path)


def submodule(call: Call, repository: Repository) -> Status:
    verb, *rest = call.options(stop=True).operands or [""]
    inner = Options(rest, stop=verb == "foreach")
    if verb != "foreach" and not inner.has("-f --force"):
        return call.opaque()
    rows = repository.lines("config", "--file", ".gitmodules", "--get-regexp", r"\.path$")
    named = [call.path(word) for word in inner.operands]
    for path in (repository.path(row.partition(" ")[2]) for row in rows):
        if verb == "foreach":
            call.child(path).script(" ".join(inner.operands))
        elif verb in ("deinit", "update") and (path in named or named in ([], [repository.root])):
            call.run(["git", "reset", "--hard"] if verb == "update" else ["rm", "-rf", path], path)
    return None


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

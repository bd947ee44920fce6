"""`git push`. The remote is known only as it was last fetched."""

from handrail_core.base.git import HEADS, REMOTES, TAGS
from handrail_core.guard.model.repository import Repository
from handrail_core.guard.model.stream import UNKNOWN, Status
from handrail_core.guard.programs.call import Call, Options

_FORCE = "-f --force --force-with-lease --mirror"
_SHARED = ("main", "master", "trunk", "develop", "production", "staging")


def push(call: Call, repository: Repository) -> Status:
    options, history = call.options("-o --push-option --repo"), repository.history
    marked = any(word.startswith(("+", ":")) for word in options.operands)
    if options.has("-n --dry-run"):
        return None
    if marked or options.has(f"{_FORCE} -d --delete --prune"):
        call.world.may_discard()
    elif not call.world.looks_closely():
        return None
    upstream = (history.full_name("@{u}") or f"{REMOTES}origin/").split("/")[2]
    remote, *specs = options.operands or [upstream]
    for source, name, forced in _updates(repository, options, remote, specs):
        ref = f"{REMOTES}{remote}/{name}"
        if forced and not _has_lease(repository, options):
            _doubt(call, repository, ref, source)
        _update(call, repository, ref, source, forced)
    return None


def _updates(
    repository: Repository, options: Options, remote: str, specs: list[str]
) -> list[tuple[str, str, bool]]:
    """Each as the local revision (empty to delete), the remote branch, and whether it is forced."""
    history, forced = repository.history, options.has(_FORCE)
    local = [ref.removeprefix(HEADS) for ref in history.refs if ref.startswith(HEADS)]
    if options.has("--all --branches --mirror") or any("*" in spec for spec in specs):
        forced = forced or any(spec.startswith("+") for spec in specs)
        prefix = f"{REMOTES}{remote}/"
        there = [ref.removeprefix(prefix) for ref in history.refs if ref.startswith(prefix)]
        gone = [name for name in there if name not in local and options.has("--mirror --prune")]
        return [(HEADS + name, name, forced) for name in local] + [("", n, True) for n in gone]
    updates = []
    for spec in specs or ([] if options.has("--tags") else ["HEAD"]):
        source, colon, target = spec.lstrip("+").partition(":")
        name = target if colon else history.head if source in ("HEAD", "@", UNKNOWN) else source
        source = "" if options.has("-d --delete") else "HEAD" if source == UNKNOWN else source
        if not (history.full_name(name) or name).startswith(TAGS):
            insists = forced or spec.startswith("+") or not source
            updates.append((source, name.removeprefix(HEADS), insists))
    return updates


def _has_lease(repository: Repository, options: Options) -> bool:
    """With one, git refuses if the remote has moved since the last fetch, which is what we saw."""
    leases = options.values("--force-with-lease")
    if not leases or options.has("-f --force") or any(w[:1] == "+" for w in options.operands):
        return False
    is_pinned = any(":" in lease for lease in leases) or options.has("--force-if-includes")
    return is_pinned or not repository.history.is_fetched


def _doubt(call: Call, repository: Repository, ref: str, source: str) -> None:
    """Force overwrites whatever others have pushed since the last fetch."""
    history = repository.history
    old, new = history.refs.get(ref), history.resolve(source) if source else None
    is_rewrite = old and new and history.only_in(old, [new], carried=False)
    if is_rewrite:  # on a shared branch, it is stopped for the commits that it is known to drop
        is_unsure = not _is_shared(repository, ref) and _has_other_authors(repository, ref)
    elif _is_shared(repository, ref):
        is_unsure = bool(source or not old)
    else:  # force changes something only if the remote has moved, as after a rejected push
        is_unsure = bool(
            old and new and new != old and not call.options().has("--force-with-lease")
        )
    if is_unsure:
        shown = ref.removeprefix(REMOTES)
        call.world.endanger(
            f"remove whatever others have pushed to {shown} since it was last fetched",
            f"git fetch && git log --oneline HEAD..{shown}",
        )


def _has_other_authors(repository: Repository, ref: str) -> bool:
    refs = repository.history.refs
    trunks = [
        id for name, id in refs.items() if name.startswith(REMOTES) and _is_shared(repository, name)
    ]
    return not _are_by_user(repository, repository.history.only_in(refs[ref], trunks))


def _are_by_user(repository: Repository, commits: list[str]) -> bool:
    email = repository.setting("user.email").lower()
    return not email or all(line.partition(" ")[0].lower() == email for line in commits)


def _is_shared(repository: Repository, ref: str) -> bool:
    name = ref.split("/", 3)[-1]
    is_default = ref in repository.history.aliases.values()
    return name in _SHARED or name.startswith("release") or is_default


def _update(call: Call, repository: Repository, ref: str, source: str, forced: bool) -> None:
    history = repository.history
    old, new = history.refs.get(ref), history.resolve(source) if source else None
    if source and not new:
        return
    dropped = history.only_in(old, [new] if new else [], carried=False) if old else []
    name = ref.split("/", 3)[3]
    if dropped and not forced:
        return
    shared = _is_shared(repository, ref)
    if dropped and shared:
        what = "rewrite the history of" if new else "delete"
        shown = ref.removeprefix(REMOTES)
        call.world.endanger(f"{what} the shared branch {shown}", f"git log --oneline {shown}")
    if old and new and dropped and not shared and _are_own(repository, name, old, dropped):
        history.refs[ref] = new  # an amended or rebased branch of one's own
    else:
        history.move(ref, new)


def _are_own(repository: Repository, name: str, old: str, dropped: list[str]) -> bool:
    """The user wrote these commits, and has had them on the local branch of that name."""
    if not _are_by_user(repository, dropped):
        return False
    seen = repository.lines("log", "-g", "-200", "--format=%H", HEADS + name, "--", may_fail=True)
    return bool(seen) and not repository.history.only_in(old, seen)

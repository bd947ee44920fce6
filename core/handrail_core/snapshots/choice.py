"""Which snapshot `handrail undo` means when it is given no id."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from itertools import takewhile

from handrail_core.base import clock, places
from handrail_core.snapshots import surroundings
from handrail_core.snapshots.differences import Differences
from handrail_core.snapshots.manifests import Snapshot
from handrail_core.store import legacy


def belonging(found: list[Snapshot], cwd: str) -> list[Snapshot]:
    """Those of this repository or, outside any, of this folder. Where the command ran elsewhere,
    only the part that lies here."""
    folder = places.real(cwd)
    root, root_of = surroundings.root_of(folder), cache(surroundings.root_of)

    def is_here(path: str) -> bool:
        return places.within(path, root or folder) and root_of(path) == root

    parts = (one if is_here(one.cwd) else _part(one, is_here, folder) for one in placed(found))
    return [one for one in parts if one.cwd and is_here(one.cwd)]


def best_first(here: list[Snapshot]) -> Iterator[Snapshot]:
    """The real losses, newest first. The latest lesser change comes after those of its day."""
    recent = list(takewhile(lambda one: one.occasion != "undo", here))
    latest_stop = next((one for one in recent if one.occasion != "pass"), None)
    # What passes removed more than once is something that a tool makes again.
    passes = (one for one in recent if one.occasion == "pass")
    removed = Counter(file.path for one in passes for file in one.files if not file.routine)
    output = {path for path, times in removed.items() if times > 1}
    lesser, is_found = list[Snapshot](), False
    for snapshot in recent:
        if lesser and lesser[0].at - snapshot.at > clock.DAY:
            yield lesser.pop()
        due, is_pass = Differences(snapshot), snapshot.occasion == "pass"
        if due.show_a_loss(output if is_pass else ()):
            yield snapshot
        elif snapshot is latest_stop and snapshot.occasion == "stop" and due.exist():
            yield snapshot  # the user may have said yes, and the agent worked on
        elif (is_pass or snapshot is latest_stop) and not is_found and due.exist():
            lesser, is_found = [snapshot], True
    yield from lesser
    # What came before an undo must replace no work, so that typing it again does no harm.
    for due in (Differences(one) for one in here[len(recent) :] if one.occasion != "undo"):
        if due.show_a_loss() and not due.displace_work():
            yield due.snapshot


def placed(found: list[Snapshot]) -> list[Snapshot]:
    """A manifest in the earlier format lacks its place, until `legacy` has moved its stop."""
    known = {} if all(one.cwd for one in found) else legacy.snapshot_places()
    return [one if one.cwd else one._replace(**known.get(one.id, {})) for one in found]


def _part(snapshot: Snapshot, is_here: Callable[[str], bool], folder: str) -> Snapshot:
    part = snapshot._replace(
        files=[file for file in snapshot.files if is_here(snapshot.name_of(file.path))],
        commits=[commits for commits in snapshot.commits if is_here(commits.root)],
        around=[item for item in snapshot.around if is_here(snapshot.name_of(item.path))],
        staged=[file for file in snapshot.staged if is_here(file.path)],
        histories=list(filter(is_here, snapshot.histories)),
        absent=list(filter(is_here, snapshot.absent)),
    )
    return part._replace(cwd=folder if part.names() or part.absent else "")

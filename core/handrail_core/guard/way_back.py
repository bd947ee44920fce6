"""What a reason says about undo, and a reason's parts."""

import re
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from handrail_core.guard.judge import Judgement

UNSURE = "What this removes is not known until it runs, and all that it could lose has a copy."
_WARNING = r" (?=There is no undo|No copy could be made|It is too large to copy|The snapshot may)"
_ADVICE = (
    r" (?=To keep the work,|To look first,|Leave this step|Run that part|Check that the work"
    r"|Handrail has a snapshot)"
)


class Parts(NamedTuple):
    stake: str  # what would be lost
    advice: str  # for the agent
    warning: str  # what has no undo


def promise(id: str) -> str:
    return f"Handrail has a snapshot, which `handrail undo {id}` puts back."


def warning(found: "Judgement", has_snapshot: bool, lacks: str) -> str:
    said = []
    if lacks:
        said.append(
            f"No copy could be made of {lacks}, so {'for that ' * has_snapshot}there is no undo."
        )
    elif not has_snapshot and found.verdict != "pass":
        said.append("There is no undo.")
    if has_snapshot and found.blind:
        said.append("The snapshot may lack what Handrail could not see.")
    elif has_snapshot and found.is_dangerous:
        kept = "commits" if found.commits and not found.files else "files"
        said.append(f"There is no undo for anything but the {kept}.")
    return " ".join(said)


def parts(reason: str) -> Parts:
    """A record holds the reason as the agent got it. What is not known as advice stays in sight."""
    rest, *warned = re.split(_WARNING, reason, maxsplit=1)
    stake, *advised = re.split(rf"(?<=\.){_ADVICE}", rest, maxsplit=1)
    return Parts(stake, "".join(advised), "".join(warned))

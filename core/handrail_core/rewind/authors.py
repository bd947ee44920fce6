"""Whose change it is. Only calls can be seen, so it goes by those that were open at the time."""

import os
import re
from collections.abc import Collection, Iterator, Sequence

from handrail_core.base import clock, places
from handrail_core.contracts.events import Edit, ToolCall
from handrail_core.snapshots.checkpoints import STAGED, Change, Step

LAPSE = 5 * clock.SECOND  # a call that is open for longer leaves the user time to save a file


def names_of(call: ToolCall, cwd: str) -> list[str] | None:
    """The only files that a call can write. None if it may write any."""
    if not call.actions:
        return None if call.kind == "writing" else []
    return named_by(call, cwd) if all(isinstance(one, Edit) for one in call.actions) else None


def named_by(call: ToolCall, cwd: str) -> list[str]:
    words = (word for one in call.actions if isinstance(one, Edit) for word in one.paths)
    return [places.real(places.join(cwd, os.path.expanduser(word))) for word in words]


def attribute(change: Change, steps: Sequence[Step], lapsed: Collection[str]) -> Iterator[Change]:
    """Once for each turn that may have made it. `lapsed` are the steps whose end was not seen."""
    path = change.path.removesuffix(STAGED)
    able = [step for step in steps if step.names is None]
    mentioning = [step for step in able if _mentions(step.summary, path)]
    naming = [step for step in steps if path in (step.names or ())]
    candidates = naming or mentioning or (able if places.within(path, change.root) else [])
    latest = {step.turn: step for step in sorted(candidates, key=lambda one: one.id not in lapsed)}
    if not latest:
        yield change
    for step in latest.values():
        if len(latest) > 1 or (not naming and any(one.turn != step.turn for one in able)):
            doubt = "another session had a call under way"
        elif step.id in lapsed:
            doubt = "the start or the end of its call was not seen"
        elif not (naming or mentioning) and change.at - step.at > LAPSE:
            doubt = "it changed during a long call, and may be your own edit"
        else:
            doubt = ""
        yield change._replace(step=step.id, doubt=doubt)


def _mentions(command: str, path: str) -> bool:
    return bool(re.search(rf"(?<![\w.-]){re.escape(os.path.basename(path))}(?![\w.-])", command))

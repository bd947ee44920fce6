"""What drops out of a plan when a shim meets a fact before the planner can, or without it.

Nothing else changes while the app is stopped, so what was sent stays as it was.
"""

from collections.abc import Collection
from typing import Any

import msgspec

from handrail_core.contracts.events import DISPATCH_TOOL, REVEAL_TOOL

_EFFORT = ["effort", "fields", "cap"]


def finished(plan: msgspec.Struct) -> dict[str, Any]:
    """As a shim is sent it, and finds it stored."""
    fields = msgspec.to_builtins(plan)
    return {"plan": fields, "lapses": of(fields.get("hide", ()))}


def of(hidden: Collection[str] | None = None) -> dict[str, list[str]]:
    """By fact, the fields that go from a plan which hides these tools. None stands for any."""
    keeps_tools = hidden is not None and set(hidden) <= {REVEAL_TOOL, DISPATCH_TOOL}
    return {
        "new_prompt": _EFFORT,  # which nobody has judged
        "effort_chosen": _EFFORT,
        "was_cut": ["cap"],
        "revealed": ["hide"],
        "cannot_reveal": ["hide"],  # the plan shows that tool, and the agent started without it
        "refused": [*_EFFORT, "edits", "lifetimes", "unbind", *([] if keeps_tools else ["hide"])],
    }

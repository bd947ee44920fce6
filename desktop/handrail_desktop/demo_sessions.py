"""The demo's made-up open sessions."""

import shutil
from typing import Any

from handrail_core.base import paths
from handrail_core.base.clock import MINUTE, SECOND
from handrail_core.sessions import saved
from handrail_core.sessions.standing import Standing, Wait


def clear() -> None:
    shutil.rmtree(paths.home() / "live", ignore_errors=True)


def add(agent: str, key: str, scene: Any, at: int) -> None:
    """It has been in the scene's state since `at`."""
    one = Standing(agent, key, scene["project"], is_open=True, task=scene["prompt"])
    one.heard_at = at
    one.change("working", at - 4 * MINUTE - 12 * SECOND)
    if scene["change"] in ("permission", "question"):
        one.waits[""] = Wait(at, scene["change"], scene["detail"])
    else:
        one.change(scene["change"], at)
    saved.save(one)

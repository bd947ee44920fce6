"""Whether an agent shows its requests to the shim. An organisation's policy can stop that."""

import contextlib
from pathlib import Path

from handrail_core.base import paths
from handrail_core.contracts.connector import Capabilities
from handrail_core.contracts.reflexes import CACHE_LIFETIMES, FOLD_HISTORY

IN_THE_BODY = {FOLD_HISTORY.name, CACHE_LIFETIMES.name}  # the savers that need to be shown it
UNSEEN = "the agent does not let Handrail change its requests here"


def note(agent: str, was_shown: bool) -> None:
    if was_shown == sees_requests(agent):
        return
    with contextlib.suppress(OSError):  # the next request tells again
        if was_shown:
            (_folder() / agent).unlink()
        else:
            (paths.folder("savings", "unseen") / agent).touch(0o600)


def sees_requests(agent: str) -> bool:
    """Until one has gone by unseen."""
    return not (_folder() / agent).exists()


def unseen() -> list[str]:
    return sorted(path.name for path in _folder().glob("*"))


def usable(agent: str, capabilities: Capabilities) -> set[str]:
    """The savers that can work in it, on this machine."""
    return set(capabilities.savings) - (set() if sees_requests(agent) else IN_THE_BODY)


def _folder() -> Path:
    return paths.home() / "savings" / "unseen"

"""A session's standing plan and its account, in a file that outlives the app.

A shim reads `plan` from that file while the app is stopped, so the prefix stays as it was.
"""

import contextlib
import hashlib
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field
from msgspec.structs import asdict

from handrail_core.base import paths
from handrail_core.base.files import write_atomically
from handrail_core.contracts.events import Origin
from handrail_core.models.classifier import Level
from handrail_core.steering.savings import lapses
from handrail_core.store import spool

MOST_FILES = 500
MOST_CHANGES = 200

Edit = str | int | None  # a part's new text; how many characters it keeps; or its removal


class Plan(Struct, omit_defaults=True):
    edits: dict[str, Edit] = {}  # by a part's key
    hide: list[str] = []  # tools
    effort: Level | None = None  # for the agent's own lever
    fields: dict[str, Any] = {}  # for the request's body, by dotted path; None removes one
    cap: int = 0
    unbind: bool = False  # it outlasts the edits, since undoing them changes the prefix too
    lifetimes: tuple[int, int] | None = None  # minutes to have the start cached, and the rest


class Change(Struct):
    at: int
    reflex: str
    detail: str


class Effect(Struct):
    """Tokens that one model was spared, by how they would have been billed. A loss is negative."""

    reflex: str
    provider: str
    model: str
    reads: int = 0
    writes: int = 0
    long_lived: bool = False  # the writes were to be kept for an hour


class Verdict(Struct):
    """On an old message. It has no score until the classifier has answered."""

    score: float | None = None
    facts: dict[str, list[str]] = {}


class Sent(Struct):
    """The latest request. Sizes are in characters."""

    at: int = 0
    model: str = ""
    steps: int = -1
    parts: int = 0
    digest: int = 0  # of the parts' keys
    history: int = 0  # after folding
    folded: int = 0
    reusable: float = 0  # tokens that the provider should have found in its cache
    cache_minutes: int = 0
    lifetimes: tuple[int, int] | None = None


class State(Struct):
    agent: str
    session: str
    cwd: str
    plan: Plan = field(default_factory=Plan)
    sent: Sent = field(default_factory=Sent)
    requests: int = 0
    untouched: float = 0  # what they would have cost, in characters at the input price

    level: Level | None = None  # of the latest task
    effort: Level | None = None  # in force, by either lever
    effort_model: str = ""
    was_cut: bool = False  # a reply has run into the output cap
    tools: dict[str, int] = {}
    tools_settled: bool = False
    system: int = 0
    fixed: int = 0  # the size of the system text and the agent's own tools
    verdicts: dict[str, Verdict] = {}  # by key
    instalments: int = 0
    carried: float = 0  # what the next fold's parts have cost since they aged, like `untouched`
    cap_noted: int = 0

    broke: list[str] = []  # changed since the latest request
    suspects: list[str] = []  # changed, and no cache hit has followed yet
    caches: bool = False  # the provider has reported use of a cache
    misses: int = 0
    stood_down: list[str] = []

    changes: list[Change] = []
    effects: list[Effect] = []


def load(origin: Origin) -> State | None:
    try:
        return msgspec.json.decode(_file(origin).read_bytes(), type=State)
    except (OSError, msgspec.DecodeError):
        return None


def save(origin: Origin, state: State) -> None:
    """Raises `OSError`."""
    path = _file(origin)
    if not path.exists():
        paths.folder("savings")
        for old in _newest_first()[MOST_FILES - 1 :]:
            old.unlink(missing_ok=True)
    write_atomically(path, msgspec.json.encode(asdict(state) | lapses.finished(state.plan)))
    if state.changes or state.effects:
        account = {name: getattr(state, name) for name in spool.ACCOUNT}
        spool.add("savings", path.stem, msgspec.to_builtins(account))


def _file(origin: Origin) -> Path:
    name = "\n".join((origin.agent, origin.session, origin.subagent or ""))
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()
    return paths.home() / "savings" / f"{digest[:32]}.json"


def _newest_first() -> list[Path]:
    dated = []
    for path in (paths.home() / "savings").glob("*.json"):
        with contextlib.suppress(FileNotFoundError):
            dated.append((path.stat().st_mtime_ns, path))
    return [path for _, path in sorted(dated, reverse=True)]

"""Part of the Hermes plugin: outlines a request, and applies the plan that Handrail answers with.

It does for a Python shim what plans.js does for the others.
"""

import hashlib
import json
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

MOST_CONVERSATIONS = 100

Json = dict[str, Any]


class Part(NamedTuple):
    id: str
    kind: str
    text: str = ""
    extra: int = 0  # the size of what is not text
    tool: str = ""
    path: str = ""
    put: Callable[[Any], None] = lambda text: None  # takes a new text, or None


@dataclass
class Standing:
    """What a conversation carries from one request to the next."""

    plan: Json | None = None
    lapses: dict[str, list[str]] | None = None
    want: list[str] = field(default_factory=list)
    idle: bool = False
    is_new_prompt: bool = True
    pool: list[Json] = field(default_factory=list)
    usage: list[int] | None = None
    was_cut: bool = False  # a reply has run into the output limit
    refusal: str | None = None  # of a changed request, until the untouched one has been sent


class Plans:
    def __init__(self, config: Any, ask: Callable[[Json], Json]) -> None:
        self.config, self.ask = config, ask
        self._standings: dict[str, Standing] = {}

    def standing(self, session: str) -> Standing:
        found = self._standings.pop(session, None)
        found = self._standings[session] = found or Standing()
        for oldest in list(self._standings)[:-MOST_CONVERSATIONS]:
            self._standings.pop(oldest, None)
        return found

    def new_prompt(self, session: str) -> None:
        """Each prompt makes the shim ask again, since a switch may have been turned on."""
        standing = self.standing(session)
        standing.idle, standing.is_new_prompt, standing.refusal = False, True, None

    def plan_for(self, place: Json, known: Json, keyed: Mapping[str, Part]) -> Json:
        standing = self.standing(place["session"])
        parts = [[key, one.kind, _size(one), one.tool, one.path] for key, one in keyed.items()]
        longest = self.config["longestText"]
        texts = {key: keyed[key].text[:longest] for key in standing.want if key in keyed}
        reply = self.ask({"handrail": "request", **place, **known, "parts": parts, "texts": texts})
        if reply or standing.plan is None:
            given = reply or self._stored(place)
            standing.plan, standing.lapses = given["plan"], given.get("lapses")
        if not reply:
            standing.plan = self.lapsed(
                standing,
                new_prompt=standing.is_new_prompt,
                effort_chosen=known["effort"].get("chosen"),
                was_cut=known["was_cut"],
                cannot_reveal=self.config["reveal"] not in known["tools"],
            )
        standing.want, standing.idle = reply.get("want", []), reply.get("idle", False)
        standing.is_new_prompt = False
        return standing.plan or {}

    def lapsed(self, standing: Standing, **facts: bool) -> Json:
        """The plan, less what the planner has listed for each of the facts that hold."""
        lapses = standing.lapses or self.config["lapses"]
        gone = {name for fact, holds in facts.items() if holds for name in lapses[fact]}
        return {name: value for name, value in (standing.plan or {}).items() if name not in gone}

    def _stored(self, place: Json) -> Any:
        name = "\n".join((self.config["agent"], place["session"], place["subagent"] or ""))
        file = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:32]
        try:
            return json.loads(Path(self.config["home"], "savings", f"{file}.json").read_bytes())
        except (OSError, ValueError):
            return {"plan": {"hide": [self.config["reveal"]]}}


def with_keys(parts: Iterable[Part]) -> dict[str, Part]:
    """Messages have no ids here, and some servers give every call the same, so the text counts."""
    keyed, seen = {}, Counter[str]()
    for part in parts:
        key = f"{part.id}:{_size(part)}:{zlib.crc32(part.text.encode(errors='replace')):x}"
        keyed[f"{key}:{seen[key]}"] = part
        seen[key] += 1
    return keyed


def edit(keyed: Mapping[str, Part], edits: Mapping[str, Any]) -> bool:
    """Whether any of the edits found its part."""
    found = [(keyed[key], new) for key, new in edits.items() if key in keyed]
    for part, new in found:
        part.put(f"{part.text[:new]} […]" if isinstance(new, int) else new)
    return bool(found)


def set_field(holder: Json, path: str, value: Any) -> None:
    """None removes it. Whatever lies on the way is copied, since it may be Hermes's own."""
    name, _, rest = path.partition(".")
    if rest and (value is not None or holder.get(name)):
        holder[name] = dict(holder.get(name) or {})
        set_field(holder[name], rest, value)
    elif value is not None:
        holder[name] = value
    elif not rest:
        holder.pop(name, None)


def _size(part: Part) -> int:
    return len(part.text) + part.extra

"""Conversations rebuilt from the archive, with each request's logged tokens shared among its parts.

The archive has the size of every call, result and piece of thinking. What else a request grew by
is the user's and the model's own words.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import Any, Literal

from msgspec import Struct

from handrail_core.contracts.events import Part
from handrail_core.history.prices import PriceTable, Rates
from handrail_core.steering.savings import cache
from handrail_core.store.database import db

Share = Literal["start", "file_reads", "other_results", "conversation"]
Beginning = Literal["anew", "summary", "midway"]

LARGEST_START = 1.5  # times the usual one; a first request that is larger goes on from another log
LARGE = 4000  # characters; beside this many, a reply's own words hardly count
IMAGE_DENSITY = 8  # characters a token, past which a result must hold an image's bytes

_REQUESTS = """SELECT key, thread, at, provider, model, tier, region, effort, input, output,
    cache_read, cache_write, cache_write_1h, thought, coalesce(reasoning, 0) FROM request
    WHERE session = ? AND kind IN ('main', 'subagent') AND share_of = 0 ORDER BY at, id"""
_CALLS = """SELECT request, thread, at, name, action, subject, size, coalesce(result_size, 0),
    coalesce(outcome, 'ok') != 'ok' FROM tool_call WHERE session = ? ORDER BY at, id"""
_COMPACTIONS = "SELECT thread, at FROM mark WHERE session = ? AND kind = 'compaction'"
_PROMPTS = """SELECT at, prompt FROM task JOIN excerpt ON task = id
    WHERE session = ? AND source != 'program' ORDER BY at"""


class Call(Struct, gc=False):
    request: int | None
    thread: str
    at: int
    name: str
    action: str
    subject: str
    size: int
    result_size: int
    failed: bool

    @property
    def path(self) -> str:
        return self.subject if self.action in ("read", "edit") else ""


class Piece(Struct, gc=False):
    part: Part
    tokens: float = 0
    share: Share = "conversation"
    shows_file: bool = False  # it is where the model has seen the text of `part.path`


class Step(Struct):
    """A request as it was logged, and the calls in its reply."""

    key: int
    thread: str
    at: int
    provider: str
    model: str
    tier: str
    region: str
    effort: str
    input: int
    output: int
    cache_read: int
    cache_write: int
    cache_write_1h: int
    thought: int
    reasoning: int
    rates: Rates | None = None
    prompt: str | None = None  # that came just before it
    calls: list[Call] = []
    added: list[Piece] = []  # to the history, since the request before

    @property
    def tokens(self) -> int:
        return self.input + self.cache_read + self.cache_write


class Thread(Struct):
    """From a conversation's start, or its summary, for as long as its history only grows."""

    agent: str
    session: int
    name: str  # a subagent's
    steps: list[Step]
    begins: Beginning
    fixed: float = 0  # tokens of system text and tools, which stay cached when the history changes
    start: float = 0  # tokens before the first reply, those included


def load(sessions: Sequence[tuple[int, str]], prices: PriceTable) -> list[Thread]:
    """Of these sessions, each given with its agent."""
    threads = [one for session, agent in sessions for one in _threads(session, agent)]
    densities = _densities(threads)
    _measure_starts(threads)
    for thread in threads:
        density = densities.get(thread.steps[0].model, cache.CHARACTERS_PER_TOKEN)
        thread.steps[0].added = _opening(thread, density)
        for before, step in pairwise(thread.steps):
            step.added = _added(before, step.tokens - before.tokens, density)
        for step in thread.steps:
            step.rates = prices.rates(step)
    return threads


def _threads(session: int, agent: str) -> Iterator[Thread]:
    def rows(query: str) -> Any:
        return db.execute_sql(query, (session,))

    by_name: dict[str, list[Step]] = defaultdict(list)
    for step in (Step(*row) for row in rows(_REQUESTS)):
        by_name[step.thread].append(step)
    by_key = {step.key: step for steps in by_name.values() for step in steps}
    for call in (Call(*row) for row in rows(_CALLS)):
        if call.request in by_key:
            by_key[call.request].calls.append(call)
        elif call.request is None and (place := _place(by_name.get(call.thread, []), call.at)):
            by_name[call.thread][place - 1].calls.append(call)
    main = by_name.get("", [])
    for at, prompt in rows(_PROMPTS):
        for step in main[(place := _place(main, at - 1)) : place + 1]:
            step.prompt = prompt
    compactions = rows(_COMPACTIONS).fetchall()
    for name, steps in by_name.items():
        cuts = {_place(steps, at) for thread, at in compactions if thread == name}
        for at, end in pairwise(sorted({0, *cuts, *_shrinkings(steps), len(steps)})):
            begins: Beginning = "anew" if not at else "summary" if at in cuts else "midway"
            yield Thread(agent, session, name, steps[at:end], begins)


def _place(steps: list[Step], at: int) -> int:
    """Of the first request after that time."""
    return bisect_right(steps, at, key=lambda step: step.at)


def _shrinkings(steps: list[Step]) -> Iterator[int]:
    """Where the agent has cut the history itself. Some models only forget a turn's thinking."""
    thought = 0
    for place, (before, step) in enumerate(pairwise(steps), 1):
        thought += _thought(before)
        if before.tokens - step.tokens > thought / cache.CHARACTERS_PER_TOKEN:
            yield place
        thought *= bool(before.calls)


def _thought(step: Step) -> int:
    return step.thought or step.reasoning * cache.CHARACTERS_PER_TOKEN


def _known_size(step: Step) -> int:
    return _thought(step) + sum(call.size + call.result_size for call in step.calls)


def _densities(threads: list[Thread]) -> dict[str, float]:
    """Each model's characters a token, from the requests that grew by something large."""
    found = defaultdict(list)
    for thread in threads:
        for before, step in pairwise(thread.steps):
            if before.calls and step.tokens > before.tokens and _known_size(before) > LARGE:
                found[step.model].append(_known_size(before) / (step.tokens - before.tokens))
    return {model: median(densities) for model, densities in found.items()}


def _measure_starts(threads: list[Thread]) -> None:
    """The system text and tools are what a new conversation usually finds in the cache."""
    kinds = defaultdict(list)
    for thread in threads:
        kinds[thread.agent, bool(thread.name)].append(thread)
    for alike in kinds.values():
        firsts = [thread.steps[0] for thread in alike if thread.begins == "anew"]
        shared = [one.cache_read for one in firsts if 0 < one.cache_read < 0.9 * one.tokens]
        fixed, usual = median(shared or [0]), median(one.tokens for one in firsts)
        start = 0.0
        for thread in alike:
            tokens = thread.steps[0].tokens
            if thread.begins == "anew":
                start = tokens if tokens <= usual * LARGEST_START else usual
            start = tokens if thread.begins == "summary" else min(start, tokens)
            thread.fixed, thread.start = min(fixed, start), start


def _opening(thread: Thread, density: float) -> list[Piece]:
    """What a first request holds past the start is of unknown kind, and so is never folded."""
    key, rest = thread.steps[0].key, thread.steps[0].tokens - thread.start
    size = round((thread.start - thread.fixed) * density)
    start = Piece(Part(f"{key} start", "user", size), thread.start, "start")
    earlier = Piece(Part(f"{key} earlier", "user", round(rest * density)), rest)
    return [start, Piece(Part(f"{key} step", "step", 0)), earlier] if rest else [start]


def _added(reply: Step, growth: int, density: float) -> list[Piece]:
    """A reply and its results. They never come to more tokens than the next request grew by."""
    known = _known_size(reply)
    density = max(density, known / growth) if growth > 0 else float("inf")
    pieces = [Piece(Part(f"{reply.key}", "step", 0))]

    def add(part: Part, share: Share = "conversation", shows_file: bool = False) -> None:
        size = round(part.size * min(1, IMAGE_DENSITY / density))
        named = part._replace(key=f"{reply.key}.{len(pieces)}", size=size)
        pieces.append(Piece(named, part.size / density, share, shows_file))

    if _thought(reply) or cache.is_claude(reply.model):  # not every log shows that it thought
        add(Part("", "signed", _thought(reply)))
    for call in reply.calls:
        is_whole = call.action == "edit" and "write" in call.name.lower() and not call.failed
        add(Part("", "call", call.size, call.name, call.path), shows_file=is_whole)
    for call in reply.calls:
        part = Part(
            "", "failure" if call.failed else "output", call.result_size, call.name, call.path
        )
        is_read = call.action == "read"
        add(part, "file_reads" if is_read else "other_results", is_read and not call.failed)
    words = growth - known / density
    size = round(max(0, words) * cache.CHARACTERS_PER_TOKEN)
    return [*pieces, Piece(Part(f"{reply.key}.words", "user", size), words)]

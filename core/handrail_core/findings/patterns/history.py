"""The archive as the patterns read it: threads of requests and tool calls, in time order."""

import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from handrail_core.history.prices import Billed, Rates

if TYPE_CHECKING:
    from handrail_core.findings.adapters import Adapters

CHARACTERS_PER_TOKEN = 4


class Conversation(Struct, gc=False):
    id: int
    agent: str
    folder: str
    headless: bool
    project: str  # its repository
    checkout: str  # the top of that repository, or of the worktree that holds the folder

    def relative(self, text: str) -> str:
        """A path or a command, with the paths inside the repository made relative to it."""
        for top in (self.checkout, self.project):
            if len(top) > 1 and top in text:
                text = re.sub(rf"(?<![\w./-]){re.escape(top)}(?:[/\\](?=\w|\.))", "", text)
                text = re.sub(rf"(?<![\w./-]){re.escape(top)}(?![\w.-])", ".", text)
        return text


class Request(Struct, gc=False, array_like=True):
    key: int
    task: int | None
    at: int
    provider: str
    model: str
    effort: str
    tier: str
    region: str
    input: int
    output: int
    cache_read: int
    cache_write: int
    cache_write_1h: int
    reasoning: int | None
    cost: float | None
    context: int
    session: int
    thread: str


class Call(Struct, gc=False, array_like=True):
    task: int | None
    request: int | None
    at: int
    name: str
    action: str
    subject: str
    arguments: int
    failed: int | None
    size: int | None
    result: int | None
    error: str | None
    outcome: str | None
    ended_at: int | None
    reason: str
    mode: str
    session: int
    thread: str


class Mark(Struct, gc=False, array_like=True):
    at: int
    kind: str
    name: str
    size: int
    session: int
    thread: str


class Prompt(Struct, gc=False, array_like=True):
    task: int
    at: int
    text: str
    source: str
    follows: str
    session: int
    thread: str


Charge = tuple[int, float | None]
"""A request's key, and the dollars of it that a pattern claims. None is unpriced."""


@dataclass(eq=False)
class Thread:
    """A main conversation or one subagent, from one compaction to the next."""

    session: Conversation
    name: str  # empty for the main conversation
    rates: Callable[[Billed], Rates | None]
    is_first: bool = True  # no compaction came before it
    averaged: bool = False  # its log gives only totals, so no request was measured
    requests: list[Request] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    prompts: list[Prompt] = field(default_factory=list)
    side_requests: list[Request] = field(default_factory=list)

    @property
    def is_users(self) -> bool:
        """A person was at the prompt, so it can show a habit."""
        return not self.name and not self.session.headless

    @cached_property
    def last_at(self) -> int:
        """-1 if nothing was asked or answered in it."""
        return max([one[-1].at for one in (self.requests, self.prompts) if one], default=-1)

    @cached_property
    def calls_by_request(self) -> dict[int | None, list[Call]]:
        issued: dict[int | None, list[Call]] = {}
        for call in self.calls:
            issued.setdefault(call.request, []).append(call)
        return issued

    @cached_property
    def positions(self) -> dict[int | None, int]:
        return {request.key: position for position, request in enumerate(self.requests)}

    def issuer(self, call: Call) -> Request | None:
        position = self.positions.get(call.request)
        return None if position is None else self.requests[position]

    def requests_that_issued_only(self, calls: list[Call]) -> list[Charge]:
        chosen = set(map(id, calls))
        charges: dict[int, float | None] = {}
        for call in calls:
            if (request := self.issuer(call)) is None:
                charges[id(call)] = None
            elif chosen.issuperset(map(id, self.calls_by_request[call.request])):
                charges[request.key] = request.cost
        return list(charges.items())

    def charges_of_task(self, task: int | None) -> list[Charge]:
        return [(request.key, request.cost) for request in self.requests if request.task == task]

    def rate_paid(self, request: Request) -> float | None:
        """Dollars for each prompt token that it did not read from the cache."""
        if (rates := self.rates(request)) is None:
            return None
        paid = rates.cost(replace(request, output=0, cache_read=0)) - rates.per_request
        return paid / fresh if (fresh := request.input + request.cache_write) else rates.input

    def carry_cost(self, tokens: float, position: int) -> float | None:
        """Of text that the request at `position` adds, and that each later one reads again."""
        if position >= len(self.requests):
            return 0
        paid, reads = self.rate_paid(self.requests[position]), self._read_rate_sums
        if paid is None or reads is None:
            return None
        return tokens * (paid + reads[-1] - reads[position])

    def carry_charge(self, call: Call, tokens: float) -> Charge:
        """The carry cost of part of a call's result, set against the request that made the call."""
        if request := self.issuer(call):
            return request.key, self.carry_cost(tokens, self.positions[request.key] + 1)
        position = bisect_right(self.requests, call.at, key=lambda request: request.at)
        return id(call), self.carry_cost(tokens, position)

    @cached_property
    def _read_rate_sums(self) -> list[float] | None:
        known = [rates.cache_read for rates in map(self.rates, self.requests) if rates]
        return list(accumulate(known)) if len(known) == len(self.requests) else None


class History(NamedTuple):
    threads: list[Thread]
    end: int  # the latest activity
    caching: set[tuple[str, str]]  # each agent and model that has ever logged cache tokens
    everything: list[Thread]  # with the threads that a pattern does not assess
    agents: "Adapters"

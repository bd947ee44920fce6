"""Gathers remarks that say the same: by words, and by meaning if the built-in model is here."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from handrail_core.base.clock import MINUTE
from handrail_core.findings.patterns.history import Thread
from handrail_core.findings.patterns.remarks import Remark
from handrail_core.models.classifier.builtin import model_files

MOST_REMARKS = 1500  # different ones, the newest; the model reads about 1,000 a second

_APT = 20  # characters; of two leads, the one nearer this names the group better
_OPPOSITES = (("high", "low"), ("long", "short"), ("before", "after"), ("first", "last"))
_RETRY = 2 * MINUTE


class Said(NamedTuple):
    remark: Remark
    thread: Thread
    task: int | None
    at: int
    how: str = ""  # for the row that shows it

    @property
    def occasion(self) -> tuple[int, int]:
        """Tells one prompt or refusal from another. The earliest sorts first."""
        return self.at, self.thread.session.id


Agrees = Callable[[Remark, Remark, float], bool]
"""Whether the second says what the first does, given how near they are in meaning, from 0 to 1."""


def gather(
    said: list[Said],
    may_lead: Callable[[Said], bool],
    agrees: Agrees,
    is_enough: Callable[[Remark, list[Said]], bool],
    nearest: float,
) -> Iterator[tuple[Remark, list[Said]]]:
    """Each group with the remark that all of it agrees with, the most widespread first.

    Only remarks that share a word, or are as near as `nearest`, are compared.
    """
    uses: dict[Remark, list[Said]] = defaultdict(list)
    for one in sorted(said, key=lambda one: -one.at):
        uses[one.remark].append(one)
    remarks = list(uses)[:MOST_REMARKS]
    near, sharing = _near_in_meaning(remarks, nearest), defaultdict(set)
    for remark in remarks:
        for word in (remark.verb, *remark.words):
            sharing[word].add(remark)
    around = {}
    for lead in (remark for remark in remarks if any(map(may_lead, uses[remark]))):
        others = near[lead].keys() | set().union(
            *map(sharing.__getitem__, lead.words or [lead.verb])
        )
        agreeing = (one for one in others if agrees(lead, one, near[lead].get(one, 0)))
        around[lead] = [use for one in sorted({lead, *agreeing}) for use in uses[one]]
    taken: set[tuple[int, int]] = set()  # each occasion is in one group at most
    for lead in sorted(
        around, key=lambda one: (-spread(around[one]), abs(len(one.text) - _APT), one)
    ):
        free = {use.occasion: use for use in around[lead] if use.occasion not in taken}
        group = _without_retries(sorted(free.values(), key=lambda use: use.occasion))
        if is_enough(lead, group) and any(use.occasion in free for use in uses[lead]):
            taken.update(free)
            yield lead, group


def spread(group: list[Said]) -> int:
    return len({use.thread.session.id for use in group})


def _without_retries(group: list[Said]) -> list[Said]:
    """A prompt that was held up or cut short is sent again in the same words."""
    return group[:1] + [
        use
        for before, use in pairwise(group)
        if (use.remark, use.thread) != (before.remark, before.thread) or use.at - before.at > _RETRY
    ]


def are_opposed(one: Remark, other: Remark) -> bool:
    """The model puts opposites side by side, so this goes by words."""
    return _contradicts(one, other) or _contradicts(other, one)


def _contradicts(one: Remark, other: Remark) -> bool:
    own, its = {one.verb, *one.words}, {other.verb, *other.words}
    is_reversed = any(word in own - its and reverse in its - own for word, reverse in _OPPOSITES)
    return is_reversed or (one.denied[1:] in its and one.denied not in its)


def _near_in_meaning(remarks: list[Remark], nearest: float) -> dict[Remark, dict[Remark, float]]:
    near: dict[Remark, dict[Remark, float]] = defaultdict(dict)
    if len(remarks) > 1 and model_files.is_installed():
        from handrail_core.models.classifier.builtin import pairs  # it loads the model

        for one, other, cosine in pairs.alike([remark.text for remark in remarks], nearest):
            near[remarks[one]][remarks[other]] = cosine
    return near

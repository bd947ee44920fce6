"""Which warnings have been given, so that none is given twice."""

from typing import NamedTuple, TypeVar

from msgspec import json

from handrail_core.base.clock import DAY
from handrail_core.limits.gauges import Budget, Limit
from handrail_core.store import meta
from handrail_core.store.database import opened

_NAME = "limits told"

Text = TypeVar("Text")


class Alert(NamedTuple):
    subject: str
    level: int
    until: int  # when its window ends
    leeway: int = 0  # how far that may move while it stays the same window

    def covers(self, later: "Alert") -> bool:
        is_same = self.subject == later.subject and abs(self.until - later.until) <= later.leeway
        return is_same and self.level >= later.level


def about(gauge: Limit | Budget) -> Alert:
    if isinstance(gauge, Budget):  # a budget that is raised warns afresh
        return Alert(f"{gauge.period} {gauge.budget_usd}", gauge.level, gauge.resets_at, DAY)
    leeway = gauge.length // 10 if gauge.resets_at else gauge.length
    return Alert(" ".join(map(str, gauge.key)), gauge.level, gauge.ends_at, leeway)


def news(told: list[Alert], due: dict[Alert, Text], now: int) -> list[Text]:
    """The texts that `told` does not cover yet. They are added to it."""
    told[:] = [one for one in told if now < one.until]
    new = [one for one in due if not any(earlier.covers(one) for earlier in told)]
    told += new
    return [due[one] for one in new]


@opened()
def take(due: dict[Alert, Text], now: int) -> list[Text]:
    """Like `news`, with a memory that outlasts the app."""
    told = json.decode(meta.read(_NAME) or "[]", type=list[Alert]) if due else []
    if texts := news(told, due, now):
        meta.write(_NAME, json.encode(told).decode())
    return texts

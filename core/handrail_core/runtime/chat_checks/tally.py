"""What chat checks have used today, which the daily caps are held against."""

import msgspec
from msgspec import Struct

from handrail_core.base import clock
from handrail_core.history import days
from handrail_core.settings.model import ChatChecks
from handrail_core.store import meta
from handrail_core.store.database import opened, writing

_NAME = "chat_checks"


class Tally(Struct):
    day: str
    calls: int = 0
    cost: float = 0
    unpriced: int = 0  # calls whose cost is not known
    trouble: str = ""  # why the latest call failed
    failed_at: int = 0

    def is_capped(self, caps: ChatChecks, share: float = 1) -> bool:
        return self.calls >= caps.daily_calls * share or self.cost >= caps.daily_budget * share


@opened()
def today() -> Tally:
    day = days.day_of(clock.now()).isoformat()
    stored = meta.read(_NAME)
    tally = msgspec.json.decode(stored, type=Tally) if stored else Tally(day)
    return tally if tally.day == day else Tally(day)


@opened()
def add(cost: float | None, trouble: str) -> None:
    with writing():
        tally = today()
        tally.calls, tally.trouble = tally.calls + 1, trouble
        tally.failed_at = clock.now() if trouble else 0
        tally.cost, tally.unpriced = tally.cost + (cost or 0), tally.unpriced + (cost is None)
        meta.write(_NAME, msgspec.json.encode(tally).decode())

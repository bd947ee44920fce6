"""Plan limits and budgets, wherever the window shows them."""

from typing import Any

from litestar import get
from litestar.exceptions import NotFoundException
from litestar.params import FromQuery

from handrail_core.base import clock
from handrail_core.history import plan_limits
from handrail_core.limits import shares
from handrail_core.runtime import limits
from handrail_core.store.database import opened

_HITS_DAYS = 30


@get("/limits", sync_to_thread=True)
def standing() -> dict[str, Any]:
    return limits.gauges_now()._asdict()


@get("/limits/use", sync_to_thread=True)
def use(
    agent: FromQuery[str], minutes: FromQuery[int], limit: FromQuery[str] = ""
) -> dict[str, Any]:
    now = clock.now()
    with opened():
        for window in plan_limits.current(now):
            if window.key == (agent, limit, minutes):
                return {
                    "shares": shares.of(window),
                    "times_reached": plan_limits.times_reached(
                        window, now - _HITS_DAYS * clock.DAY
                    ),
                    "days": _HITS_DAYS,
                }
    raise NotFoundException("This window has reset.")


ROUTES = [standing, use]

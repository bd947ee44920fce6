"""The prices on the Settings page."""

from typing import Any

from litestar import get, post
from litestar.params import JSONBody
from msgspec import Struct, structs, to_builtins

from handrail_core.base.errors import HandrailError
from handrail_core.history import own_prices, price_updates
from handrail_core.settings import file, quick
from handrail_web.host import Host


class Entered(Struct):
    model: str
    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None


@get("/prices", sync_to_thread=True)
def overview() -> dict[str, Any]:
    return {
        "table": to_builtins(price_updates.status()),
        "unpriced": own_prices.unpriced(),
        "warnings": own_prices.warnings(quick.last_good().prices),
    }


@post("/prices", status_code=204, sync_to_thread=True)
def add(data: JSONBody[Entered], host: Host) -> None:
    new = quick.Price(*structs.astuple(data))._replace(model=data.model.strip())
    if blank := own_prices.unknown_cache_rates(new):
        raise HandrailError(
            f"{new.model} has used its cache, and no {blank} rate is known for it. Enter that too."
        )
    others = [one for one in quick.current().prices if one.model.lower() != new.model.lower()]
    given = [
        {name: value for name, value in price._asdict().items() if value is not None}
        for price in (*others, new)
    ]
    file.update({"history.prices": given})
    host.refresh()


@post("/prices/refresh", status_code=204, sync_to_thread=True)
def refresh(host: Host) -> None:
    if host.is_demo:
        raise HandrailError("The demo downloads nothing. Run `handrail prices refresh` instead.")
    host.run_errand("prices")
    host.import_now()


ROUTES = [overview, add, refresh]

"""A call of Handrail's own is a request like any other, so it shows in Activity."""

from handrail_core.contracts import records
from handrail_core.history.archive import Batch
from handrail_core.history.past_reflections import OWN
from handrail_core.history.prices import PriceTable
from handrail_core.models.chat import Endpoint, Reply
from handrail_core.privacy.scrub import clip, scrub
from handrail_core.store.database import opened


def request(
    endpoint: Endpoint, reply: Reply, key: str, session: str, now: int, kind: records.Kind
) -> records.Request | None:
    if reply.usage is None:
        return None
    model = clip(scrub(reply.model), 100) or endpoint.model
    made = records.Request(key, session, now, model, *reply.usage, kind=kind)
    made.provider = endpoint.biller
    return made


@opened()
def keep(request: records.Request, prices: PriceTable, charge: float | None) -> float | None:
    """Gives its cost, if that is known."""
    batch = Batch(prices)
    batch.start_source(OWN, request.at)
    batch.add(request)
    batch.write()
    return prices.cost(request) if charge is None else charge

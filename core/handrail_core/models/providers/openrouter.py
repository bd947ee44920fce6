"""OpenRouter: chat completions, on routes that keep to the schema and do not collect data."""

import httpx

from handrail_core.findings.payload import Payload
from handrail_core.models.providers import (
    CallError,
    EffortRefused,
    Endpoint,
    Reply,
    compatible,
    fields,
    http,
)


async def check(client: httpx.AsyncClient, endpoint: Endpoint) -> None:
    await http.look_up(client, f"{endpoint.base_url}/key", http.bearer(endpoint))
    names = await compatible.model_names(client, endpoint)
    if names and not {endpoint.model, endpoint.model.partition(":")[0]} & names:
        raise CallError("not_found")


async def ask(client: httpx.AsyncClient, endpoint: Endpoint, payload: Payload) -> Reply:
    routing = {"provider": {"require_parameters": True, "data_collection": "deny"}}
    effort = {"reasoning": {"effort": "low"}} if endpoint.takes_effort else {}
    try:
        reply = await compatible.complete(client, endpoint, payload, routing | effort)
    except CallError as error:
        # For a model that cannot reason, no route has all the parameters, and the answer is 404.
        if effort and error.category == "not_found":
            raise EffortRefused("not_found") from error
        raise
    cost = fields.pick(reply, "usage", "cost")
    is_charged = isinstance(cost, int | float) and 0 <= cost < 1e6
    return compatible.read(reply)._replace(charge=cost if is_charged else None)

"""OpenRouter: chat completions, on routes that keep to the schema and do not collect data."""

from handrail_core.models.chat import (
    EffortRefused,
    Endpoint,
    Prompt,
    Reply,
    calls,
    compatible,
    fields,
)
from handrail_core.models.client import CallError, Client


def check(client: Client, endpoint: Endpoint) -> bool:
    calls.look_up(client, f"{endpoint.base_url}/key")
    names = compatible.model_names(client, endpoint)
    if names and not {endpoint.model, endpoint.model.partition(":")[0]} & names:
        raise calls.not_among(endpoint.model, names)
    return bool(names)


def ask(client: Client, endpoint: Endpoint, prompt: Prompt) -> Reply:
    routing = {"provider": {"require_parameters": True, "data_collection": "deny"}}
    effort = {"reasoning": {"effort": "low"}} if endpoint.takes_effort else {}
    try:
        reply = compatible.complete(client, endpoint, prompt, prompt.schema, routing | effort)
    except CallError as error:
        # For a model that cannot reason, no route has all the parameters, and the answer is 404.
        if effort and error.category == "not_found":
            raise EffortRefused("not_found") from error
        raise
    cost = fields.pick(reply, "usage", "cost")
    is_charged = isinstance(cost, int | float) and 0 <= cost < 1e6
    return compatible.read(reply)._replace(charge=cost if is_charged else None)

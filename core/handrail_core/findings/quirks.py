"""What has been learnt of the chosen model, kept so that previews and later runs agree with it."""

import msgspec
from msgspec import Struct

from handrail_core.models.chat import Endpoint
from handrail_core.store import meta
from handrail_core.store.database import opened


class Quirks(Struct):
    takes_effort: bool = True
    context_tokens: int | None = None


@opened()
def of(endpoint: Endpoint) -> Quirks:
    return msgspec.json.decode(meta.read(_name(endpoint)) or "{}", type=Quirks)


@opened()
def note(endpoint: Endpoint, **learnt: object) -> None:
    before = of(endpoint)
    if (after := msgspec.structs.replace(before, **learnt)) != before:
        meta.write(_name(endpoint), msgspec.json.encode(after).decode())


def _name(endpoint: Endpoint) -> str:
    return f"quirks {endpoint.provider}/{endpoint.model} {endpoint.base_url}"

"""What has been learnt of the chosen model, kept so that previews and later runs agree with it."""

import msgspec
from msgspec import Struct

from handrail_core.reflection.providers import Endpoint
from handrail_core.store.database import opened
from handrail_core.store.tables import Meta


class Quirks(Struct):
    takes_effort: bool = True
    context_tokens: int | None = None


@opened()
def of(endpoint: Endpoint) -> Quirks:
    value = Meta.select(Meta.value).where(Meta.name == _name(endpoint)).scalar()
    return msgspec.json.decode(value or "{}", type=Quirks)


@opened()
def note(endpoint: Endpoint, **learnt: object) -> None:
    before = of(endpoint)
    if (after := msgspec.structs.replace(before, **learnt)) != before:
        value = msgspec.json.encode(after).decode()
        Meta.insert(name=_name(endpoint), value=value).on_conflict_replace().execute()


def _name(endpoint: Endpoint) -> str:
    return f"quirks {endpoint.provider}/{endpoint.model} {endpoint.base_url}"

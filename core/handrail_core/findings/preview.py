"""What the next reflection would send, and where. Nothing is sent."""

import contextlib

from msgspec import Struct

from handrail_core import settings
from handrail_core.base.errors import SettingsError
from handrail_core.findings import model, payload
from handrail_core.findings.adapters import Adapters


class Preview(Struct):
    model: str
    base_url: str
    instructions: str
    payload: str
    tasks: int
    also_sent: str


def preview(agents: Adapters, now: int) -> Preview | None:
    """None when caught up. It works before a model is chosen."""
    endpoint = None
    with contextlib.suppress(SettingsError):
        endpoint = model.endpoint(agents)
    if (sent := payload.build(now, endpoint)) is None:
        return None
    chosen = settings.current().reflection
    base_url = endpoint.base_url if endpoint else chosen.base_url
    more = model.also_sent(agents, chosen.model)
    return Preview(chosen.model, base_url, sent.instructions, sent.message, len(sent.tasks), more)

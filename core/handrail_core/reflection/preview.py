"""What the next reflection would send, and where. Nothing is sent."""

import contextlib

from msgspec import Struct

from handrail_core import settings
from handrail_core.errors import SettingsError
from handrail_core.reflection import model, payload


class Preview(Struct):
    model: str
    base_url: str
    instructions: str
    payload: str
    tasks: int


def preview(now: int) -> Preview | None:
    """None when caught up. It works before a model is chosen."""
    secrets = []
    with contextlib.suppress(SettingsError):
        secrets.append(model.endpoint().key)
    if (sent := payload.build(now, secrets)) is None:
        return None
    chosen = settings.current().reflection
    return Preview(chosen.model, chosen.base_url, sent.instructions, sent.message, len(sent.tasks))

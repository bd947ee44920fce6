"""The servers that can answer a reflection. Each is one file and one line in `_MODULES`."""

from importlib import import_module
from ipaddress import ip_address
from typing import TYPE_CHECKING, NamedTuple, Protocol, cast
from urllib.parse import urlsplit

from handrail_core.errors import SettingsError

if TYPE_CHECKING:
    import httpx

    from handrail_core.reflection.payload import Payload

_MODULES = {"openai-compatible": "compatible"}

_AGAIN = "Run it again later."
_OTHER_MODEL = "Run it again, or choose a stronger model."
# Why an attempt failed -> its status, and what the user is told. Providers' own words are not kept.
FAILURES = {
    "auth": ("provider_error", "The server refused the key. Set another in Settings."),
    "quota": ("provider_error", "The account is out of credit. Add some, or choose another model."),
    "rate_limited": ("provider_error", f"The server is limiting requests. {_AGAIN}"),
    "server": ("provider_error", f"The server failed. {_AGAIN}"),
    "unreachable": ("provider_error", "The server did not answer. Start it, or check its address."),
    "timeout": ("provider_error", "The model was too slow. Raise reflection.timeout_seconds."),
    "not_found": (
        "provider_error",
        "The server knows no such route or model. Check the model's name, and that the address "
        "ends in /v1.",
    ),
    "unsupported": (
        "provider_error",
        "The server did not take a chat request with JSON-schema output. Check its address, or "
        "choose another model.",
    ),
    "context_too_small": (
        "provider_error",
        "The model's context is too small. Give it 16,384 tokens or more.",
    ),
    "refused": ("invalid", "The model declined to answer. Choose another model."),
    "truncated": ("invalid", f"The reply was cut off. {_OTHER_MODEL}"),
    "invalid_shape": ("invalid", f"The reply was not in the form asked for. {_OTHER_MODEL}"),
    "unknown_source": ("invalid", f"The findings cited tasks that were not sent. {_OTHER_MODEL}"),
    "ungrounded": ("invalid", f"The findings held claims that are not in the data. {_OTHER_MODEL}"),
    "stopped": ("aborted", "It was stopped before the reply came. Run it again."),
    "lease_lost": ("aborted", "It was held up too long, perhaps by sleep. Run it again."),
}


class CallError(Exception):
    def __init__(self, category: str, retry_after_seconds: int | None = None) -> None:
        self.category, self.retry_after_seconds = category, retry_after_seconds


class Endpoint(NamedTuple):
    provider: str
    model: str
    base_url: str
    key: str

    def __repr__(self) -> str:
        return f"Endpoint({self.provider}/{self.model} at {self.base_url})"

    @property
    def is_local(self) -> bool:
        host = urlsplit(self.base_url).hostname or ""
        try:
            return host == "localhost" or ip_address(host).is_loopback
        except ValueError:
            return False


class Usage(NamedTuple):
    input: int  # uncached
    output: int
    cache_read: int = 0


class Reply(NamedTuple):
    """A failed reply is billed too, so it still carries its usage."""

    text: str = ""
    usage: Usage | None = None
    failure: CallError | None = None


class Provider(Protocol):
    async def ask(
        self, client: "httpx.AsyncClient", endpoint: Endpoint, payload: "Payload"
    ) -> Reply: ...


def names() -> list[str]:
    return list(_MODULES)


def get(name: str) -> Provider:
    if name not in _MODULES:
        raise SettingsError(f"There is no provider named {name!r}. Use: {', '.join(_MODULES)}.")
    return cast(Provider, import_module(f"{__name__}.{_MODULES[name]}"))

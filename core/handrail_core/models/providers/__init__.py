"""What can answer a reflection. Each API is one file."""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, Protocol, cast

from handrail_core.base import addresses
from handrail_core.settings.chat_providers import AGENT, LISTINGS, listing

if TYPE_CHECKING:
    import httpx

    from handrail_core.findings.payload import Payload

ANSWER_TOKENS = 1600
THINKING_TOKENS = 6000  # a cap counts the thinking too, and a low one can buy an empty reply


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
    "agent_failed": (
        "provider_error",
        "The agent gave no answer. Start it once yourself, and check its sign-in and version.",
    ),
    "refused": ("invalid", "The model declined to answer. Choose another model."),
    "truncated": ("invalid", f"The reply was cut off. {_OTHER_MODEL}"),
    "invalid_shape": ("invalid", f"The reply was not in the form asked for. {_OTHER_MODEL}"),
    "unknown_source": ("invalid", f"The findings cited tasks that were not sent. {_OTHER_MODEL}"),
    "ungrounded": ("invalid", f"The findings held claims that are not in the data. {_OTHER_MODEL}"),
    "unsafe": ("invalid", f"The findings held links or risky commands. {_OTHER_MODEL}"),
    "stopped": ("aborted", "It was stopped before the reply came. Run it again."),
    "lease_lost": ("aborted", "It was held up too long, perhaps by sleep. Run it again."),
}


class CallError(Exception):
    def __init__(self, category: str, retry_after_seconds: int | None = None) -> None:
        self.category, self.retry_after_seconds = category, retry_after_seconds


class EffortRefused(CallError):
    """The model takes no effort setting. Nothing was billed."""


class Endpoint(NamedTuple):
    provider: str
    model: str
    base_url: str
    key: str
    takes_effort: bool = True

    def __repr__(self) -> str:
        return f"Endpoint({self.provider}/{self.model} at {self.base_url})"

    @property
    def is_local(self) -> bool:
        return addresses.is_local(self.base_url)

    @property
    def biller(self) -> str:
        """Whose prices apply. Empty leaves it to the model's name."""
        if self.is_local and LISTINGS[self.provider].is_self_hosted:
            return "local"
        return {AGENT: "", "gemini": "google"}.get(self.provider, self.provider)

    @property
    def root(self) -> str:
        """The address without its version, which people give or leave out."""
        return self.base_url.removesuffix("/v1").removesuffix("/v1beta")


class Usage(NamedTuple):
    input: int  # uncached
    output: int  # thinking included
    cache_read: int = 0
    cache_write: int = 0


class Reply(NamedTuple):
    """A failed reply is billed too, so it still carries its usage."""

    text: str = ""
    usage: Usage | None = None
    failure: CallError | None = None
    charge: float | None = None  # dollars, where the provider says
    model: str = ""  # where an agent chose it


class Provider(Protocol):
    async def check(self, client: "httpx.AsyncClient", endpoint: Endpoint) -> None:
        """Raises `CallError` if the key or the model is wrong. It sends no text, and is free."""

    async def ask(
        self, client: "httpx.AsyncClient", endpoint: Endpoint, payload: "Payload"
    ) -> Reply: ...


def get(name: str) -> Provider:
    return cast(Provider, import_module(f"{__name__}.{listing(name).api}"))


def failed(category: str, usage: Usage | None = None) -> Reply:
    return Reply(usage=usage, failure=CallError(category))

"""Chat models that answer a prompt in a JSON schema. Each API is one file."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple, Protocol, cast

from handrail_core.base import addresses
from handrail_core.models.client import CallError, Client
from handrail_core.settings.chat_providers import AGENT, LISTINGS, listing

_LIMITS = ("minLength", "maxLength", "minItems", "maxItems")


class EffortRefused(CallError):
    """The model takes no effort setting. Nothing was billed."""


@dataclass(frozen=True)
class Prompt:
    name: str  # of the schema
    instructions: str
    message: str
    schema_with_limits: dict[str, Any]
    answer_tokens: int
    thinking_tokens: int  # where the cap counts thinking too, a low one can buy an empty reply

    @property
    def schema(self) -> Any:
        """Most providers refuse or ignore limits on length, so the caller checks those."""
        return _without_limits(self.schema_with_limits)


class Endpoint(NamedTuple):
    provider: str
    model: str
    base_url: str
    key: str
    api: "Api"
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


class Tokens(NamedTuple):
    input: int  # uncached
    output: int  # thinking included
    cache_read: int = 0
    cache_write: int = 0


class Reply(NamedTuple):
    """A failed reply is billed too, so it still carries its usage."""

    text: str = ""
    usage: Tokens | None = None
    failure: CallError | None = None
    charge: float | None = None  # dollars, where the provider says
    model: str = ""  # where an agent chose it


class Api(Protocol):
    def check(self, client: Client, endpoint: Endpoint) -> bool:
        """Whether the name is confirmed. Raises `CallError` if the key or the model is wrong.

        It sends no text, and is free.
        """

    def ask(self, client: Client, endpoint: Endpoint, prompt: Prompt) -> Reply: ...


def api(provider: str) -> Api:
    return cast(Api, import_module(f"{__name__}.{listing(provider).api}"))


def failed(category: str, usage: Tokens | None = None) -> Reply:
    return Reply(usage=usage, failure=CallError(category))


def _without_limits(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    return {name: _without_limits(part) for name, part in schema.items() if name not in _LIMITS}

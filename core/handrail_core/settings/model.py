"""Every setting, with its default and its meaning. docs/settings.md is generated from this."""

import re
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from handrail_core.settings.keys import ENV_REFERENCE, STORED


def _key_reference(value: str) -> str:
    if value not in ("", STORED) and not ENV_REFERENCE.fullmatch(value):
        raise ValueError("must be {env:NAME}; to keep a key itself, use `handrail config set`")
    return value


def _server_address(value: str) -> str:
    parts = urlsplit(value)
    if value and (parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0):
        raise ValueError("must be a full address, such as http://127.0.0.1:8080/v1")
    if parts.password:
        raise ValueError("must not hold a password; give it as the key instead")
    return value.rstrip("/")


def _model_name(value: str) -> str:
    if value and not re.fullmatch(r"[\w-]+/\S.*", value):
        raise ValueError("must be PROVIDER/MODEL, such as openai-compatible/smol")
    return value


KeyReference = Annotated[str, AfterValidator(_key_reference), Field(repr=False)]
ServerAddress = Annotated[str, AfterValidator(_server_address)]
ModelName = Annotated[str, AfterValidator(_model_name)]
Rate = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Section(BaseModel):
    """Plain data only: values, lists and sections, with no methods. See `settings.current`."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, str_strip_whitespace=True
    )

    @model_validator(mode="before")
    @classmethod
    def _ignore_case(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        lowered = {key.lower(): value for key, value in data.items()}
        if len(lowered) < len(data):
            raise ValueError("holds one key twice, in different case")
        return lowered


class Reflexes(Section):
    guard: bool = True
    """Stop commands that would lose work."""


class Reflection(Section):
    model: ModelName = ""
    """The model that reviews your tasks, as `PROVIDER/MODEL`. While empty, nothing is sent."""
    base_url: ServerAddress = ""
    """The server's address, usually ending in `/v1`."""
    api_key: KeyReference = ""
    """`{env:NAME}`, or `{stored}` for a key in the keyring. Empty if the server needs none."""
    auto: bool = False
    """Reflect once a day while the app runs."""
    timeout_seconds: Annotated[int, Field(ge=0, le=3600)] = 0
    """Deadline for the whole call. 0 means 300 on this machine and 90 elsewhere."""


class Price(Section):
    model: Annotated[str, Field(min_length=1)]
    """The model's name as the Activity page shows it."""
    input: Rate
    """Dollars per million uncached input tokens."""
    output: Rate
    """Dollars per million output tokens."""
    cache_read: Rate | None = None
    """Dollars per million tokens read from the cache. The input rate if left out."""
    cache_write: Rate | None = None
    """Dollars per million tokens written to the cache. The input rate if left out."""


class History(Section):
    extra_homes: list[Annotated[str, Field(min_length=1)]] = []
    """Further home folders to read, such as a synced copy of another machine."""
    prices: list[Price] = []
    """Your own prices. They outrank the built-in table and apply to old requests too."""


class Settings(Section):
    reflexes: Reflexes = Reflexes()
    reflection: Reflection = Reflection()
    history: History = History()

"""Every setting, with its default and its meaning. docs/settings.md is generated from this."""

import re
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    create_model,
    model_validator,
)

from handrail_core.contracts import reflexes
from handrail_core.settings import keys
from handrail_core.settings.classifiers import BUILTIN, PROVIDERS, is_verified


def _key_reference(value: str) -> str:
    if value not in ("", keys.STORED) and not keys.variable(value):
        raise ValueError("must be {env:NAME}; to keep a key itself, use `handrail config set`")
    return value


def _server_address(value: str) -> str:
    try:
        parts = urlsplit(value)
        is_full = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError as error:
        raise ValueError(f"has a bad host or port ({error})") from error
    if value and not is_full:
        raise ValueError("must be a full address, such as http://127.0.0.1:8080/v1")
    if parts.password:
        raise ValueError("must not hold a password; give it as the key instead")
    return value.rstrip("/")


def _path(value: str) -> str:
    if re.search(r"[\b\t\n\f\r]", value):
        raise ValueError("has a backslash that was read as an escape; put it in single quotes")
    return value


def _full_path(value: str) -> str:
    if not re.match(r"[~/\\]|[A-Za-z]:", value) or "\0" in value:
        raise ValueError("must be a full path, such as ~/sync/laptop or /mnt/wsl/home/me")
    return _path(value)


def _word(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _one_command(value: str) -> str:
    bare = re.sub(r"""\\.|"(?:[^"\\]|\\.)*"|'[^']*'""", "", value.rstrip("; "))
    if joint := re.search(r"[;&|<>]+", bare):
        raise ValueError(
            f"must be one command, without `{joint[0]}`: each command on a line is matched alone"
        )
    return value.replace("\xa0", " ")  # as pasted from a web page, it would match no command


def _model_name(value: str) -> str:
    if value and not re.fullmatch(r"[\w-]+/\S.*", value):
        raise ValueError("must be PROVIDER/MODEL, such as openai-compatible/smol")
    return value


def _classifier_provider(value: str) -> str:
    if value.lower() not in (BUILTIN, *PROVIDERS):
        raise ValueError(f"must be one of {BUILTIN}, {', '.join(PROVIDERS)}")
    return value.lower()


KeyReference = Annotated[str, AfterValidator(_key_reference), Field(repr=False)]
ServerAddress = Annotated[str, AfterValidator(_server_address)]
ModelName = Annotated[str, AfterValidator(_model_name)]
Rate = Annotated[float, Field(ge=0, le=1_000_000, allow_inf_nan=False)]


class Section(BaseModel):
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


def _switch(reflex: reflexes.Reflex) -> Any:
    follows = " If left out: follows `classifier.may_rewrite`." if reflex.follows_classifier else ""
    return bool, Field(reflex.default, description=reflex.description + follows)


_Switches: Any = create_model(
    "_Switches",
    __base__=Section,
    guard=(bool, Field(True, description="Stops commands that would lose work.")),
    rewind=(bool, Field(True, description="Keeps unsaved work around each tool call.")),
    **{reflex.name: _switch(reflex) for reflex in reflexes.ALL},
    output_cap=(bool, Field(False, description=reflexes.OUTPUT_CAP)),
)


class Reflexes(_Switches):  # type: ignore[misc]
    def switched_on(self) -> set[reflexes.Reflex]:
        return {reflex for reflex in reflexes.ALL if getattr(self, reflex.name)}


class Reflection(Section):
    model: ModelName = ""
    """The model that reviews your tasks, as `PROVIDER/MODEL`. While empty, nothing is sent."""
    base_url: ServerAddress = ""
    """The server's address, usually ending in `/v1`. The provider's own if empty."""
    api_key: KeyReference = ""
    """`{env:NAME}`, or `{stored}` for a key in the keyring. Empty if the server needs none."""
    auto: bool = False
    """Reflect once a day while the app runs."""
    send_context: bool = False
    """Also send what led up to each task, and your corrections. A first model turns it on."""
    timeout_seconds: Annotated[int, Field(ge=0, le=3600)] = 0
    """Deadline for the whole call. 0 means 300 for a local model or an agent, and 90 otherwise."""

    @property
    def destination(self) -> str:
        return f"{self.model} {self.base_url}".strip()


class ChatChecks(Section):
    model: str = ""
    """The reflection model and address that you agreed to. `handrail chat-checks on` sets it."""
    passed: list[str] = []
    """The checks whose test that model passed. It is asked no others."""
    daily_budget: Rate = 0.5
    """Dollars a day. No check starts once this is spent."""
    daily_calls: Annotated[int, Field(ge=0, le=100_000)] = 200
    """Calls a day. This also bounds a model with no known price."""


class Classifier(Section):
    provider: Annotated[str, AfterValidator(_classifier_provider)] = BUILTIN
    """`builtin`, or the kind of System One server. `handrail classifier use` checks it first."""
    base_url: ServerAddress = ""
    """The server's address, usually ending in `/v1`. The provider's own if empty."""
    model: str = ""
    """The decision model. While empty, nothing is sent."""
    api_key: KeyReference = ""
    """`{env:NAME}`, or `{stored}` for a key in the keyring. Empty if the server needs none."""
    fallback_model: str = ""
    """A second model on the same server, asked when the first fails or is slow."""
    debug_log: str = ""
    """A file that receives each scrubbed request and its answers."""
    state_characters: Annotated[int, Field(ge=200, le=8000)] = 1200
    """The most evidence that one request carries. Verification raises it if the server copes."""
    verified: str = ""
    """The model and address that last told known yes cases from known no cases."""
    may_rewrite: bool = True
    """Whether a verified server turns on the reflexes that follow it. Choosing one asks you."""
    search_ports: list[Annotated[int, Field(ge=1, le=65535)]] = [8080, 11434, 1234]
    """Where on this machine to look for servers, when you ask."""


class Price(Section):
    model: Annotated[str, Field(min_length=1)]
    """The model's name as the Activity page shows it."""
    input: Rate
    """Dollars per million uncached input tokens."""
    output: Rate
    """Dollars per million output tokens."""
    cache_read: Rate | None = None
    """Dollars per million tokens read from the cache. If left out: as listed, or else as input."""
    cache_write: Rate | None = None
    """Dollars per million tokens written to the cache. If left out: as listed, or else as input."""


class History(Section):
    extra_homes: list[Annotated[str, AfterValidator(_full_path)]] = []
    """Further home folders to read, such as a synced copy of another machine."""
    prices: list[Price] = []
    """Your own prices. They outrank the built-in table and apply to old requests too."""
    refresh_prices: bool = False
    """Download the newest price table once a day while the app runs."""
    prices_url: ServerAddress = ""
    """Where to download it from, such as your company's mirror. genai-prices' own if empty."""


class Privacy(Section):
    excluded_projects: list[Annotated[str, Field(min_length=1), AfterValidator(_path)]] = []
    """Folders, or folder names, whose text no model is sent. Subfolders count, and `*` works."""


class Rule(Section):
    action: Annotated[Literal["allow", "stop"], BeforeValidator(_word)]
    """`allow` lets the command through. `stop` always asks first."""
    command: Annotated[str, Field(min_length=1, max_length=500), AfterValidator(_one_command)]
    """One command, where `*` stands for any text, such as `docker compose down *`."""
    project: Annotated[str, AfterValidator(_path)] = ""
    """The folder that the rule holds in. Everywhere if left out."""


class Guard(Section):
    rules: list[Rule] = []
    """Your own rules for the guard."""


class Limits(Section):
    daily_budget: Rate = 0
    """Dollars a day, for all agents together at API prices. 0 is no budget."""
    monthly_budget: Rate = 0
    """Dollars a calendar month. 0 is no budget."""
    warn_plan: bool = True
    """Notify when a plan's limit passes 80% and 95%."""
    warn_budget: bool = True
    """Notify when a budget passes 80% and 95%."""
    warn_cache: bool = True
    """Notify when a deep session waits for you and its cache is about to go cold."""
    line_when_near: bool = True
    """After a prompt near a limit or budget, show you a line in the agent."""
    line_when_cold: bool = True
    """After a prompt into a deep session whose cache is cold, show you what that costs."""
    deep_tokens: Annotated[int, Field(ge=0, le=100_000_000)] = 100_000
    """The context, in tokens, from which a session counts as deep."""


class Notifications(Section):
    waiting: bool = True
    """Notify when a session has waited 30 seconds for your permission or answer."""
    refused: bool = True
    """Notify when the guard refuses a command in an agent that cannot ask you."""
    finished: bool = True
    """Notify when a long turn ends or fails."""
    long_turn_seconds: Annotated[int, Field(ge=0, le=86_400)] = 60
    """How long an agent must have worked since your last prompt or answer for a turn to be long."""


class Settings(Section):
    reflexes: Reflexes = Reflexes()
    classifier: Classifier = Classifier()
    guard: Guard = Guard()
    reflection: Reflection = Reflection()
    chat_checks: ChatChecks = ChatChecks()
    history: History = History()
    limits: Limits = Limits()
    privacy: Privacy = Privacy()
    notifications: Notifications = Notifications()

    def passed_chat_checks(self) -> list[str]:
        """None, once the reflection model is no longer the one that the user agreed to."""
        is_agreed = self.reflection.model and self.chat_checks.model == self.reflection.destination
        return self.chat_checks.passed if is_agreed else []

    @model_validator(mode="after")
    def _follow_the_classifier(self) -> Self:
        if is_verified(self.classifier) and self.classifier.may_rewrite:
            following = {reflex.name for reflex in reflexes.ALL if reflex.follows_classifier}
            unset = following - self.reflexes.model_fields_set
            vars(self)["reflexes"] = self.reflexes.model_copy(update=dict.fromkeys(unset, True))
        return self

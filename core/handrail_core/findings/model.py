"""The model that the user chose for reflections. There is never a fallback to another."""

import asyncio
import os
import threading
from contextlib import suppress

from handrail_core import agents, settings
from handrail_core.base.errors import SettingsError
from handrail_core.findings import quirks
from handrail_core.models import providers
from handrail_core.models.providers import AGENT, FAILURES, CallError, Endpoint
from handrail_core.settings import file, keys
from handrail_core.settings.pending import Pending
from handrail_core.store.database import opened
from handrail_core.store.tables import Request, identity

CHECK_SECONDS = 10

_KEY = "reflection.api_key"
_HOW = "`handrail reflect model openai-compatible/MODEL --base-url http://127.0.0.1:8080/v1`"


def endpoint(unless_pinned: str = "") -> Endpoint:
    """Raises `SettingsError` if anything that the call needs is missing."""
    chosen = settings.current().reflection
    if chosen.model:
        return _endpoint(chosen.model, chosen.base_url, chosen.api_key)
    if unless_pinned:
        return _endpoint(unless_pinned, "", "")
    raise SettingsError(f"No reflection model is chosen. Choose one in Settings, or run {_HOW}.")


@opened()
def of_session(agent: str, session: str, model: str = "") -> str:
    """The name for what an agent's session runs on; empty if that agent cannot reflect."""
    if agent not in [one.name for one in agents.having("one_shot")]:
        return ""
    its = Request.select().where(
        Request.session == identity(agent, session), Request.kind == "main"
    )
    if not model and (last := its.order_by(Request.at.desc()).first()):
        model = (
            f"{last.provider}/{last.model}" if agents.one_shot(agent).NAMES_PROVIDER else last.model
        )
    return f"{AGENT}/{agent}/{model}".rstrip("/")


def choose(
    model: str,
    base_url: str | None = None,
    api_key: str | None = None,
    abandoned: threading.Event | None = None,
) -> str:
    """Pin it, unless its server rejects the key or the name. Gives what could not be checked."""
    pending, changes = Pending("reflection", abandoned), _changes(model, base_url, api_key)
    wanted, unchecked = _endpoint(model, changes["reflection.base_url"], changes[_KEY]), ""
    try:
        asyncio.run(_check(wanted))
    except TimeoutError:
        unchecked = "Saved unchecked: the server did not answer in time."
    except CallError as error:
        if error.category != "unreachable":
            raise SettingsError(f"{FAILURES[error.category][1]} Nothing was saved.") from None
        unchecked = "Saved unchecked: the server did not answer."
    pending.save(changes)
    return unchecked


def ping() -> None:
    """Raises `SettingsError` unless the pinned model's server takes the key and the name."""
    try:
        asyncio.run(_check(endpoint()))
    except (TimeoutError, CallError) as error:
        raise SettingsError(FAILURES[getattr(error, "category", "unreachable")][1]) from None


def pin(model: str, base_url: str | None = None, api_key: str | None = None) -> None:
    """With no question to the server."""
    file.update(_changes(model, base_url, api_key))


def clear() -> None:
    file.update({"reflection.model": "", "reflection.base_url": "", _KEY: ""})


def also_sent(model: str) -> str:
    """What the user should know beyond the payload."""
    provider, name, *_ = *model.lower().split("/"), ""
    if provider == AGENT and name in [agent.name for agent in agents.having("one_shot")]:
        return (
            f"{agents.get(name).title} sends it with its own sign-in, which uses your plan or its "
            f"key. It adds {agents.one_shot(name).ALSO_SENDS}."
        )
    if provider == "ollama" and model.endswith("cloud"):
        return "This model runs on Ollama's servers, so the payload leaves this machine."
    return ""


async def learn_context(wanted: Endpoint) -> None:
    """Ask a self-hosted server how much it can read."""
    from handrail_core.models.providers import http

    if ask := getattr(providers.get(wanted.provider), "context_tokens", None):
        with suppress(TimeoutError):
            async with http.client_for(wanted) as client, asyncio.timeout(CHECK_SECONDS):
                quirks.note(wanted, context_tokens=await ask(client, wanted))


async def _check(wanted: Endpoint) -> None:
    from handrail_core.models.providers import http

    async with http.client_for(wanted) as client, asyncio.timeout(CHECK_SECONDS):
        await providers.get(wanted.provider).check(client, wanted)
    await learn_context(wanted)


def _changes(model: str, base_url: str | None, api_key: str | None) -> dict[str, str]:
    """What is None stays as it was, as far as the settings let it."""
    before = settings.current().reflection
    provider, old = (name.partition("/")[0].lower() for name in (model, before.model))
    if base_url is None:
        base_url = before.base_url if old in (provider, "") else ""
    _split(model, base_url)  # its errors say more than those of the settings
    changes = {"reflection.model": model, "reflection.base_url": base_url}
    kept = file.preview(changes).reflection.api_key
    api_key = kept if api_key is None else api_key
    if not api_key and os.environ.get(variable := providers.listing(provider).key_variable):
        api_key = f"{{env:{variable}}}"
    return changes | {_KEY: api_key}


def _endpoint(model: str, base_url: str, api_key: str) -> Endpoint:
    provider, name, address = _split(model, base_url)
    if provider == AGENT:
        from handrail_core.models.providers import agent

        agent.program(name)
        return Endpoint(provider, name, "", "")
    key = keys.resolve(_KEY, api_key) if keys.is_reference(api_key) else api_key.strip()
    if not (key.isascii() and key.isprintable()):
        raise SettingsError(f"The key for {_KEY} holds characters that no key has. Set it again.")
    if not key and (variable := providers.listing(provider).key_variable):
        raise SettingsError(
            f"{provider} needs an API key. Give one in Settings, or set {variable} and run "
            f"`handrail reflect model {model}`."
        )
    found = Endpoint(provider, name, address, key)
    return found._replace(takes_effort=quirks.of(found).takes_effort)


def _split(model: str, base_url: str) -> tuple[str, str, str]:
    provider, _, name = model.strip().partition("/")
    if not name.strip():
        raise SettingsError(f"Name the model as PROVIDER/MODEL, as in {_HOW}.")
    provider = provider.lower()
    address = base_url.strip().rstrip("/") or providers.listing(provider).address
    if providers.listing(provider).is_self_hosted and not address:
        raise SettingsError(f"{provider} needs the server's address, as in {_HOW}.")
    return provider, name, "" if provider == AGENT else address

"""The model that the user chose for reflections. There is never a fallback to another."""

import os
import shutil
from contextlib import suppress
from typing import Any

from handrail_core import settings
from handrail_core.base.errors import SettingsError
from handrail_core.contracts.agent import Agent
from handrail_core.findings import consent, quirks
from handrail_core.findings.acceptance import wire_schema
from handrail_core.findings.adapters import Adapters
from handrail_core.findings.failures import FAILURES
from handrail_core.models import chat
from handrail_core.models.chat import Endpoint, Prompt
from handrail_core.models.chat.agent import OwnAgent
from handrail_core.models.client import CallError, Client
from handrail_core.settings import file, keys
from handrail_core.settings.chat_providers import AGENT, listing
from handrail_core.settings.pending import Pending
from handrail_core.store.database import opened
from handrail_core.store.tables import Request, identity

CHECK_SECONDS, TRIAL_SECONDS = 10, 60

_KEY = "reflection.api_key"
_HOW = "`handrail reflect model openai-compatible/MODEL --base-url http://127.0.0.1:8080/v1`"
_TRIAL = Prompt(
    "check", 'Reply with {"findings": []}.', "Are you there?", wire_schema(["t1"]), 50, 500
)
_UNCHECKED = {
    "timeout": "Saved unchecked: the server did not answer in time.",
    "unreachable": "Saved unchecked: the server did not answer.",
}


def endpoint(agents: Adapters, unless_pinned: str = "") -> Endpoint:
    """Raises `SettingsError` if anything that the call needs is missing."""
    chosen = settings.current().reflection
    if chosen.model:
        return _endpoint(agents, chosen.model, chosen.base_url, chosen.api_key)
    if unless_pinned:
        return _endpoint(agents, unless_pinned, "", "")
    raise SettingsError(f"No reflection model is chosen. Choose one in Settings, or run {_HOW}.")


@opened()
def of_session(agents: Adapters, agent: str, session: str, model: str = "") -> str:
    """The name for what an agent's session runs on; empty if that agent cannot reflect."""
    if agent not in _able(agents):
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
    agents: Adapters,
    model: str,
    base_url: str | None = None,
    api_key: str | None = None,
) -> str:
    """Pin it, unless its server rejects the key or the name. Gives what could not be checked."""
    pending, changes = Pending("reflection"), _changes(model, base_url, api_key)
    wanted, unchecked = _endpoint(agents, model, changes["reflection.base_url"], changes[_KEY]), ""
    try:
        if not (_check(wanted) or _try_out(wanted)):
            unchecked = "Saved unchecked: the server does not list its models. Check the address."
    except CallError as error:
        if error.category not in _UNCHECKED:
            raise SettingsError(f"{_refusal(wanted, error)} Nothing was saved.") from None
        unchecked = _UNCHECKED[error.category]
    pending.save(changes)
    keys.keep_copy(_KEY, changes[_KEY])
    return unchecked


def ping(agents: Adapters) -> None:
    """Raises `SettingsError` unless the pinned model's server takes the key and the name."""
    try:
        _check(endpoint(agents))
    except CallError as error:
        category = "unreachable" if error.category == "timeout" else error.category
        raise SettingsError(FAILURES[category][1]) from None


def pin(model: str, base_url: str | None = None, api_key: str | None = None) -> None:
    """With no question to the server."""
    keys.keep_copy(_KEY, file.update(_changes(model, base_url, api_key)).reflection.api_key)


def clear() -> None:
    file.update({"reflection.model": "", "reflection.base_url": "", _KEY: ""})


def installed(agents: Adapters) -> list[str]:
    """The agents on this machine that can run a reflection."""
    return [name for name, agent in _able(agents).items() if shutil.which(agent.program)]


def also_sent(agents: Adapters, model: str) -> str:
    """What the user should know beyond the payload."""
    provider, name, *_ = *model.lower().split("/"), ""
    if provider == AGENT and name in _able(agents):
        return (
            f"{agents.get(name).title} sends it with its own sign-in, which uses your plan or its "
            f"key. It adds {agents.one_shot(name).ALSO_SENDS}."
        )
    if provider == "ollama" and model.endswith("cloud"):
        return "This model runs on Ollama's servers, so the payload leaves this machine."
    return ""


def ask(client: Client, wanted: Endpoint, prompt: chat.Prompt) -> chat.Reply:
    """One billed call. The only retry is without the effort setting, if the model refuses that."""
    try:
        return wanted.api.ask(client, wanted, prompt)
    except chat.EffortRefused:
        reply = wanted.api.ask(client, wanted._replace(takes_effort=False), prompt)
    quirks.note(wanted, takes_effort=False)
    return reply


def learn_context(wanted: Endpoint) -> None:
    """Ask a self-hosted server how much it can read."""
    if ask := getattr(wanted.api, "context_tokens", None):
        with suppress(CallError):
            client = Client(wanted.base_url, wanted.key, CHECK_SECONDS)
            tokens = ask(client, wanted)
            client.check()  # a server that was slow keeps what is known of it
            quirks.note(wanted, context_tokens=tokens)


def _check(wanted: Endpoint) -> bool:
    is_known = wanted.api.check(Client(wanted.base_url, wanted.key, CHECK_SECONDS), wanted)
    learn_context(wanted)
    return is_known


def _try_out(wanted: Endpoint) -> bool:
    """An agent lists no models. A named one gets a question with none of the user's text."""
    if wanted.provider != AGENT:
        return False
    reply = wanted.api.ask(Client("", "", TRIAL_SECONDS), wanted, _TRIAL)
    if reply.failure and FAILURES[reply.failure.category][0] != "invalid":
        raise reply.failure
    return True


def _refusal(wanted: Endpoint, error: CallError) -> str:
    if wanted.provider == AGENT and error.category in ("agent_failed", "not_found"):
        name = wanted.model.partition("/")[2]
        return f"The agent gave no answer on {name!r}. Check that name, and the agent's sign-in."
    if error.category == "not_found" and error.detail:
        return f"The server knows no such route or model. The closest that it has: {error.detail}."
    return FAILURES[error.category][1]


def _changes(model: str, base_url: str | None, api_key: str | None) -> dict[str, Any]:
    """What is None stays as it was, as far as the settings let it."""
    before = settings.current().reflection
    provider, old = (name.partition("/")[0].lower() for name in (model, before.model))
    if base_url is None:
        base_url = before.base_url if old in (provider, "") else ""
    _split(model, base_url)  # its errors say more than those of the settings
    changes = {"reflection.model": model, "reflection.base_url": base_url}
    kept = file.preview(changes).reflection.api_key
    api_key = kept if api_key is None else api_key
    if not api_key and os.environ.get(variable := listing(provider).key_variable):
        api_key = f"{{env:{variable}}}"
    return {**changes, _KEY: api_key, **({consent.SETTING: True} if consent.is_newcomer() else {})}


def _endpoint(agents: Adapters, model: str, base_url: str, api_key: str) -> Endpoint:
    provider, name, address = _split(model, base_url)
    if provider == AGENT:
        return Endpoint(provider, name, "", "", _own_agent(agents, name.partition("/")[0].lower()))
    key = keys.resolve(_KEY, api_key) if keys.is_reference(api_key) else api_key.strip()
    if not (key.isascii() and key.isprintable()):
        raise SettingsError("The API key holds characters that no key has. Set it again.")
    if not key and (variable := listing(provider).key_variable):
        raise SettingsError(
            f"{provider} needs an API key. Give one in Settings, or set {variable} and run "
            f"`handrail reflect model {model}`."
        )
    found = Endpoint(provider, name, address, key, chat.api(provider))
    return found._replace(takes_effort=quirks.of(found).takes_effort)


def _own_agent(agents: Adapters, name: str) -> OwnAgent:
    able = _able(agents)
    if name not in able:
        raise SettingsError(f"{name!r} cannot run a reflection. Use agent/ and: {', '.join(able)}.")
    if found := shutil.which(able[name].program):
        return OwnAgent(agents.one_shot(name), found)
    raise SettingsError(
        f"`{able[name].program}` is not on Handrail's PATH. Install it, or choose another model."
    )


def _able(agents: Adapters) -> dict[str, Agent]:
    return {agent.name: agent for agent in agents.having("one_shot")}


def _split(model: str, base_url: str) -> tuple[str, str, str]:
    provider, _, name = model.strip().partition("/")
    if not name.strip():
        raise SettingsError(f"Name the model as PROVIDER/MODEL, as in {_HOW}.")
    provider = provider.lower()
    address = base_url.strip().rstrip("/") or listing(provider).address
    if listing(provider).is_self_hosted and not address:
        raise SettingsError(f"{provider} needs the server's address, as in {_HOW}.")
    return provider, name, "" if provider == AGENT else address

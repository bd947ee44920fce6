"""Each way to set a classifier up wrongly, with its reason and its fix."""

import re
from collections.abc import Collection
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from pydantic import TypeAdapter, ValidationError

from handrail_core.base.addresses import is_local
from handrail_core.base.errors import ClassifierError
from handrail_core.models.classifier.wire import Endpoint
from handrail_core.privacy.scrub import PLACEHOLDER, scrub
from handrail_core.settings import keys
from handrail_core.settings.classifiers import PROVIDERS
from handrail_core.settings.model import ServerAddress

if TYPE_CHECKING:
    from handrail_core.models.classifier.transport import CallError

_MODEL_NAME = re.compile(
    r"(?i)(~?[\w-]+/)?(jev|nimble|tev1|clef|julia|laya|kev|openjev)([-:.][\w.:-]{1,16})?|.*\.gguf"
)
_VARIABLE = re.compile(
    r"\$\{?(\w+)\}?|%(\w+)%|\{?(?i:env):\s*(\w+)\s*\}?|((?:[A-Z]+_)+(?:KEY|TOKEN))"
)

_FAILURES = {
    "unreachable": "Nothing answered at {url}. Start the server, or check the address.",
    "broken": "The reply from {url} broke off or was not HTTP. Check the address and its log.",
    "tls": "No secure connection to {url} could be made. Check its certificate, or use http://.",
    "environment": "No request can be made. Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE.",
    "timeout": "{url} did not answer in time. Let the model finish loading, or use a smaller one.",
    "auth": "The server refused the key. Check that it is whole, current and meant for {url}.",
    "no_key": "The server wants a key. Give one, or {{env:{variable}}} to read it from a variable.",
    "quota": "The account is out of credit. Add some, or choose another provider.",
    "rate_limited": "The server is limiting requests. Try again in a minute.",
    "busy": "The server is overloaded, or still loading the model. Try again in a minute.",
    "firewall": "A firewall in front of the server refused the request. Try again later.",
    "redirect": "{url} redirects elsewhere, and a key never follows. Give the final address.",
    "no_v1": "{url} has no System One route, and the address lacks /v1. Use {url}/v1.",
    "no_route": "{url} has no System One route: the server is chat-only or too old. {upgrade}",
    "chat_only": "{model} is a chat model, not a decision model. Load one such as {example}.",
    "no_model": "The server has no model named {model}. Choose one from its list.",
    "not_pulled": "The model {model} is not pulled. Run `ollama pull {model}`.",
    "too_long": "The model cannot take even a short question. Give it a larger context.",
    "rejected": "The server refused a plain System One request. Check the model's name.",
    "server": "The server failed. See its log, and try again.",
    "nonsense": "{url} did not reply with System One answers. Check the address.",
}


def checked_address(typed: str) -> str:
    if re.fullmatch(r":?\d{1,5}/?(v1/?)?", typed):
        port = typed.lstrip(":").partition("/")[0]
        raise ClassifierError(
            f"{port} is only a port. Give the address http://127.0.0.1:{port}/v1."
        )
    try:
        url: str = TypeAdapter(ServerAddress).validate_python(typed)
    except ValidationError as error:
        raise ClassifierError(f"The address {error.errors()[0]['ctx']['error']}.") from None
    if re.search(r"[?#@\s]", url):
        raise ClassifierError("The address must end at its path, with no query, user or space.")
    if route := re.search(r"(?i)/(systemone|chat/completions|models)$", url):
        raise ClassifierError(f"Leave {route[0]} out of the address: use {url[: route.start()]}.")
    return url


def check_key_field(typed: str) -> None:
    if not keys.variable(typed) and (meant := _VARIABLE.fullmatch(typed)):
        name = meant[meant.lastindex or 0]
        raise ClassifierError(f"The key looks like a variable's name. Write it as {{env:{name}}}.")
    if typed.startswith("{env") and not keys.variable(typed):
        raise ClassifierError("Write a variable as {env:NAME}, with letters, digits and _ only.")


def check_key(key: str, models: Collection[str], listed: Collection[str] = ()) -> None:
    if key and key in models:
        raise ClassifierError(
            "The key is the same as the model. Give the API key there, or none if the server "
            "needs none."
        )
    if key in listed or _MODEL_NAME.fullmatch(key):
        raise ClassifierError(
            "The key field holds a model's name. Give that as the model, and the API key, if "
            "any, as the key."
        )
    if not re.fullmatch(r"[!-~]*", key):
        raise ClassifierError("The key holds a space or an odd character. Paste the key alone.")


def check_model(model: str) -> None:
    if keys.variable(model) or PLACEHOLDER in scrub(model):
        raise ClassifierError("The model field holds a key. Give that as the key instead.")


def check_encryption(base_url: str, key: str) -> None:
    parts = urlsplit(base_url)
    if key and parts.scheme == "http" and not is_local(base_url):
        raise ClassifierError(
            f"The key would travel unencrypted, over plain HTTP, to {parts.hostname}. Use "
            "https://, an SSH tunnel to 127.0.0.1, or no key."
        )


def explain(error: "CallError", provider: str, endpoint: Endpoint) -> str:
    preset, category = PROVIDERS[provider], error.category
    if category == "auth" and not endpoint.key:
        category = "no_key"
    elif category == "no_route" and not endpoint.base_url.endswith("/v1"):
        category = "no_v1"
    elif category == "no_model" and provider == "ollama":
        category = "not_pulled"
    upgrade = f"Update {preset.title} to {preset.since} or later."
    reason = _FAILURES[category].format(
        url=endpoint.base_url,
        model=endpoint.model,
        variable=preset.key_variable or "NAME",
        example=preset.model or "Julia-1 or Laya",
        upgrade=upgrade if preset.since else "Update it, or check the address.",
    )
    return f"{reason} ({error.detail})" if error.detail else reason

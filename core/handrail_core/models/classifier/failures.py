"""What the user is told when a request to the classifier fails."""

from handrail_core.models.classifier.wire import Endpoint
from handrail_core.models.client import CallError
from handrail_core.settings.classifiers import PROVIDERS

_FAILURES = {
    "unreachable": "Nothing answered at {url}. Start the server, or check the address.",
    "broken": "The reply from {url} broke off or was not HTTP. Check the address and its log.",
    "tls": "No secure connection to {url} could be made. Check its certificate, or use http://.",
    "timeout": "{url} did not answer in time. Let the model finish loading, or use a smaller one.",
    "auth": "The server refused the key. Check that it is whole, current and meant for {url}.",
    "no_key": "The server wants a key. Give one, or {{env:{variable}}} to read it from a variable.",
    "quota": "The account is out of credit or at its spend limit. See to that, or use another.",
    "rate_limited": "The server is limiting requests. Try again in a minute.",
    "busy": "The server is overloaded, or still loading the model. Try again in a minute.",
    "firewall": "A firewall in front of the server refused the request. Try again later.",
    "refused": "The server's moderation refused the request. Choose another model.",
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


def explain(error: CallError, provider: str, endpoint: Endpoint) -> str:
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

"""Which servers run on this machine, and which models a server has."""

import contextlib
from functools import partial
from typing import Any, NamedTuple

from handrail_core import settings
from handrail_core.base import cancelling
from handrail_core.models.client import CallError, Client
from handrail_core.settings.classifiers import PROVIDERS

LISTING_SECONDS = 10
SEARCH_SECONDS = 2
MOST_MODELS = 200


class Server(NamedTuple):
    provider: str
    base_url: str
    models: list[str]


def models(provider: str, base_url: str, key: str, seconds: float = LISTING_SECONDS) -> list[str]:
    """Its models, less those that it marks as unable to decide. Raises `CallError`."""
    rows = _rows(_fetch(base_url + PROVIDERS[provider].listing, key, seconds))
    names = [_name(row) for row in rows if _may_decide(row)][:MOST_MODELS]
    if provider == "ollama":
        return [name for name in names if _ollama_decides(base_url, key, name, seconds)]
    return names


def search() -> list[Server]:
    ports = settings.current().classifier.search_ports
    looks = [cancelling.aside(partial(_look, port)) for port in ports]
    return list(filter(None, map(cancelling.result, looks)))


def _look(port: int) -> Server | None:
    base_url = f"http://127.0.0.1:{port}/v1"
    usual = next((name for name, one in PROVIDERS.items() if one.base_url == base_url), "custom")
    try:
        listing = _fetch(f"{base_url}/models", "", SEARCH_SECONDS)
        if not isinstance(listing, dict) or not listing.keys() & {"data", "models"}:
            return None
        provider = _make(base_url, listing) or usual
        return Server(provider, base_url, models(provider, base_url, "", SEARCH_SECONDS))
    except CallError as error:
        return Server(usual, base_url, []) if error.category == "auth" else None


def _make(base_url: str, listing: Any) -> str | None:
    if any(row.get("owned_by") == "llamacpp" for row in _rows(listing)):
        return "llamacpp"
    with contextlib.suppress(CallError):
        reply = _fetch(f"{base_url.removesuffix('/v1')}/api/version", "", SEARCH_SECONDS)
        if isinstance(reply, dict) and "version" in reply:
            return "ollama"
    return None


def _ollama_decides(base_url: str, key: str, name: str, seconds: float) -> bool:
    try:
        shown = _fetch(f"{base_url.removesuffix('/v1')}/api/show", key, seconds, {"model": name})
        return "decision" in shown["capabilities"]
    except (CallError, LookupError, TypeError):
        return True


def _fetch(url: str, key: str, seconds: float, body: object = None) -> Any:
    return Client(url, key, seconds).fetch(url, body)


def _rows(listing: Any) -> list[dict[str, Any]]:
    rows = listing.get("data") or listing.get("models") if isinstance(listing, dict) else None
    return [row for row in rows if _name(row)] if isinstance(rows, list) else []


def _name(row: Any) -> str:
    name = row.get("id") or row.get("name") if isinstance(row, dict) else None
    return name if isinstance(name, str) and name.isprintable() else ""


def _may_decide(row: dict[str, Any]) -> bool:
    try:
        return "decisions" in row["architecture"]["output_modalities"]
    except (LookupError, TypeError):
        return True

"""What kind of server an agent sends its requests to. A local one is asked."""

import contextlib
import re
import threading
from dataclasses import dataclass, field
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import SplitResult, urlsplit

from handrail_core.base import clock
from handrail_core.models.client import CallError, Client

PATIENCE = 0.5  # seconds
ASK_AGAIN = clock.MINUTE  # if it named no model, as while it starts
LISTING_SECONDS = 10

# By `owned_by` in the list of models. A server that is none of these is taken for a gateway.
_OWNERS = {"llamacpp": "llama.cpp", "library": "ollama", "ollama": "ollama"} | dict.fromkeys(
    (
        "lmstudio",
        "organization_owner",
        "organization-owner",
        "vllm",
        "sglang",
        "koboldcpp",
        "llama-swap",
        "tabbyapi",
        "lemonade",
        "omlx",
        "vllm-mlx",
        "docker",
        "local",
    ),
    "other runtime",
)
RUNTIMES = frozenset(_OWNERS.values())

_HOSTED = {
    "openrouter": r"(?:[^/]+\.)?openrouter\.ai/",
    "go": r"opencode\.ai/(?:inference|zen)/go/",
    "alibaba": r"[^/]+\.aliyuncs\.com/",
}
_LOCAL_NAME = re.compile(r"[^.]+|.+\.(?:localhost|local|lan|internal)")
_ENDPOINT = re.compile(r"(?:/v1)?(?:/chat/completions|/responses|/messages)?/*$")


def kind(url: str, model: str) -> str:
    """One of `RUNTIMES`, a host with dialects of its own, or else empty."""
    try:
        address = urlsplit(url)
    except ValueError:
        return ""
    host = address.hostname or ""
    if not _is_local(host):
        place = f"{host}{address.path}/"
        return next((name for name, sign in _HOSTED.items() if re.match(sign, place)), "")
    owners = _owners(_listing(address))
    if listed := owners.get(model) or owners.get(f"{model}:latest"):
        return _OWNERS.get(listed, "")
    kinds = {_OWNERS.get(owner, "") for owner in owners.values()}
    return kinds.pop() if len(kinds) == 1 else ""  # llama.cpp answers to any name


def _is_local(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return bool(_LOCAL_NAME.fullmatch(host))
    return not (address.is_global or address.is_link_local)


def _listing(address: SplitResult) -> str:
    """Without the key that a URL may hold, before its host or in its query."""
    base = _ENDPOINT.sub("", address.path, count=1)
    return f"{address.scheme}://{address.netloc.rpartition('@')[2]}{base}/v1/models"


@dataclass
class _Server:
    owners: dict[str, str] = field(default_factory=dict)  # by model
    asked_at: int = 0


@lru_cache(64)
def _server(listing: str) -> _Server:
    return _Server()


def _owners(listing: str) -> dict[str, str]:
    server = _server(listing)
    if not server.owners and abs(clock.now() - server.asked_at) > ASK_AGAIN:
        server.asked_at = clock.now()
        asking = threading.Thread(target=_ask, args=(listing, server.owners), daemon=True)
        asking.start()
        asking.join(PATIENCE)
    return server.owners  # a late answer still counts, from the next prompt on


def _ask(listing: str, owners: dict[str, str]) -> None:
    with contextlib.suppress(CallError, LookupError, TypeError):
        rows = Client(listing, "", LISTING_SECONDS, direct=True).fetch(listing)["data"]
        owners.update({row["id"]: str(row.get("owned_by")).lower() for row in rows})

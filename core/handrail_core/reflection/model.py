"""The model that the user chose for reflections. There is never a fallback to another."""

from urllib.parse import urlsplit

from handrail_core import settings
from handrail_core.errors import SettingsError
from handrail_core.reflection import providers
from handrail_core.settings import file, keys

_KEY = "reflection.api_key"
_HOW = "`handrail reflect model openai-compatible/MODEL --base-url http://127.0.0.1:8080/v1`"


def endpoint() -> providers.Endpoint:
    """Raises `SettingsError` if anything that the call needs is missing."""
    chosen = settings.current().reflection
    if not chosen.model:
        raise SettingsError(
            f"No reflection model is chosen. Choose one in Settings, or run {_HOW}."
        )
    provider, name = _split(chosen.model, chosen.base_url)
    key = keys.resolve(_KEY, chosen.api_key)
    if not (key.isascii() and key.isprintable()):
        raise SettingsError(f"The key for {_KEY} holds characters that no key has. Set it again.")
    return providers.Endpoint(provider, name, chosen.base_url, key)


def pin(model: str, base_url: str | None = None, api_key: str | None = None) -> None:
    """What is None stays as it was, except that a key never follows to another server."""
    before = settings.current().reflection
    base_url = before.base_url if base_url is None else base_url
    _split(model, base_url)
    changes = {"reflection.model": model, "reflection.base_url": base_url}
    if api_key is not None:
        changes[_KEY] = api_key
    elif before.base_url and urlsplit(before.base_url)[:2] != urlsplit(base_url)[:2]:
        changes[_KEY] = ""
    file.update(changes)


def clear() -> None:
    file.update({"reflection.model": "", "reflection.base_url": "", _KEY: ""})


def _split(model: str, base_url: str) -> tuple[str, str]:
    provider, _, name = model.partition("/")
    if not name.strip():
        raise SettingsError(f"Name the model as PROVIDER/MODEL, as in {_HOW}.")
    providers.get(provider.lower())
    if not base_url:
        raise SettingsError(f"{provider} needs the server's address, as in {_HOW}.")
    return provider.lower(), name

"""Each way to set a classifier up wrongly, with its reason and its fix."""

import re
from collections.abc import Collection
from urllib.parse import urlsplit

from pydantic import TypeAdapter, ValidationError

from handrail_core.base.addresses import is_local
from handrail_core.base.errors import ClassifierError
from handrail_core.privacy.scrub import PLACEHOLDER, scrub
from handrail_core.settings import keys
from handrail_core.settings.model import ServerAddress

_MODEL_NAME = re.compile(
    r"(?i)(~?[\w-]+/)?(jev|nimble|tev1|clef|julia|laya|kev|openjev)([-:.][\w.:-]{1,16})?|.*\.gguf"
)
_VARIABLE = re.compile(
    r"\$\{?(\w+)\}?|%(\w+)%|\{?(?i:env):\s*(\w+)\s*\}?|((?:[A-Z]+_)+(?:KEY|TOKEN))"
)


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

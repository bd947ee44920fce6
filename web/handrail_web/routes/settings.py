"""The Settings page."""

from typing import Any

from litestar import get, post
from litestar.params import JSONBody
from msgspec import Struct

from handrail_core import settings
from handrail_core.base import paths
from handrail_core.base.errors import HandrailError
from handrail_core.runtime.data import exclusions
from handrail_core.settings import file, keys, known_secrets
from handrail_core.store import rescrub
from handrail_web.host import Host
from handrail_web.routes.shell import Switch


class Secret(Struct):
    name: str
    value: str | None = None  # None removes it


@get("/settings", sync_to_thread=True)
def read(host: Host) -> dict[str, Any]:
    key_file = keys.key_file("reflection.api_key")
    return {
        "values": settings.get(""),
        "file": paths.shorten(paths.settings_file()),
        "key_file": paths.shorten(key_file) if key_file.exists() else None,
        "starts_at_login": host.starts_at_login(),
    }


@post("/settings", status_code=204, sync_to_thread=True)
def change(data: JSONBody[dict[str, Any]], host: Host) -> None:
    file.update(data)
    host.refresh()


@post("/settings/start-at-login", status_code=204, sync_to_thread=True)
def start_at_login(data: JSONBody[Switch], host: Host) -> None:
    if host.is_demo:
        raise HandrailError("The demo never starts at login. Run `handrail` to set that up.")
    host.set_start_at_login(data.on)


@get("/exclusions", sync_to_thread=True)
def excluded() -> list[dict[str, Any]]:
    return [match._asdict() for match in exclusions.matches()]


@get("/secrets", sync_to_thread=True)
def secret_names() -> list[str]:
    return list(known_secrets.stored())


@post("/secrets", status_code=204, sync_to_thread=True)
def change_secret(data: JSONBody[Secret]) -> None:
    if data.value is None:
        known_secrets.forget(data.name)
        return
    known_secrets.remember(data.name, data.value.strip())
    if left := rescrub.catch_up():
        raise HandrailError(
            f"{data.name} is scrubbed from now on, but {', '.join(left)} cannot be changed, and "
            "may still hold it. Delete that yourself."
        )


ROUTES = [read, change, start_at_login, excluded, secret_names, change_secret]

"""Choosing the classifier, in the wizard and in Settings."""

import os
from functools import partial
from pathlib import Path
from typing import Any

from litestar import get, post
from litestar.params import JSONBody
from msgspec import Struct, structs

from handrail_core import settings
from handrail_core.base.errors import HandrailError
from handrail_core.models.classifier import servers, setup, system_one
from handrail_core.models.classifier.builtin import model_files, runtime
from handrail_core.settings import classifiers, keys
from handrail_web.host import Host

_downloaded = [0]


class Form(Struct):
    provider: str
    base_url: str = ""
    model: str = ""
    api_key: str | None = None
    fallback_model: str = ""
    debug_log: str | None = None


class Builtin(Struct):
    folder: str = ""
    stand_in: bool = False  # only fetch it, and keep the chosen server
    download: bool = True  # False only stops using the server


@get("/classifier", sync_to_thread=True)
def read() -> dict[str, Any]:
    chosen = settings.current().classifier
    variable = keys.unset_variable("classifier.api_key", chosen.api_key)
    unset = variable and f"Handrail was started without {variable}. Give the key itself."
    return {
        "providers": {name: one._asdict() for name, one in classifiers.PROVIDERS.items()},
        "will_see": classifiers.WILL_SEE,
        "rewriting": setup.rewriting(),
        "verified": classifiers.is_verified(chosen),
        "trouble": unset or system_one.trouble(),
        "installed": model_files.is_installed(),
        "unavailable": runtime.why_missing(),
        "size": model_files.SIZE,
    }


@post("/classifier", status_code=200, sync_to_thread=True)
def choose(data: JSONBody[Form], host: Host) -> dict[str, Any]:
    if data.debug_log != settings.current().classifier.debug_log:
        _full_path(data.debug_log or "", "The debug log")
    outcome = setup.use(setup.Wanted(**structs.asdict(data)))
    host.refresh()
    return outcome._asdict()


@post("/classifier/builtin", status_code=200, sync_to_thread=True)
def choose_builtin(data: JSONBody[Builtin], host: Host) -> dict[str, Any] | None:
    def count(size: int) -> None:
        _downloaded[0] += size

    _downloaded[0] = 0
    fetch = partial(model_files.install, _full_path(data.folder, "The model's folder"), count)
    if data.stand_in:
        fetch()
        return None
    outcome = setup.use_builtin(fetch if data.download else None, data.download)
    host.refresh()
    return outcome._asdict()


@get("/classifier/download")
async def download() -> float:
    return _downloaded[0] / model_files.SIZE


@post("/classifier/models", status_code=200, sync_to_thread=True)
def models(data: JSONBody[Form]) -> list[str]:
    return setup.list_models(setup.Wanted(**structs.asdict(data)))


@post("/classifier/search", status_code=200, sync_to_thread=True)
def search() -> list[dict[str, Any]]:
    return [server._asdict() for server in servers.search()]


def _full_path(typed: str, what: str) -> Path | None:
    """The folder that the app was started in means nothing to someone at its window."""
    if not typed.strip():
        return None
    if not (path := Path(os.path.expanduser(typed.strip()))).is_absolute():
        raise HandrailError(f"{what} needs a full path, such as ~/{path}.")
    return path


ROUTES = [read, choose, choose_builtin, download, models, search]

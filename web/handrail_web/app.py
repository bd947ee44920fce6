"""The Litestar application."""

import logging
import mimetypes
from importlib.resources import files
from pathlib import Path
from typing import Any

from litestar import Litestar, Request, Response, Router
from litestar.datastructures import State
from litestar.di import Provide
from litestar.exceptions import HTTPException, ValidationException
from litestar.static_files import create_static_files_router

from handrail_core.base import own_command
from handrail_core.base.errors import HandrailError
from handrail_core.runtime.live import Live
from handrail_web import access, waiting
from handrail_web.host import RunningApp
from handrail_web.routes import (
    activity,
    agents,
    applying,
    chat_checks,
    classifier,
    findings,
    guard,
    hooks,
    limits,
    now,
    prices,
    reflection,
    reflexes,
    rewind,
    search,
    settings,
    shell,
    today,
    upkeep,
    welcome,
)

log = logging.getLogger(__name__)

_SETTINGS = (settings, classifier, chat_checks, reflexes, limits, prices, upkeep, welcome)
_HISTORY = (activity, search, findings, applying, reflection)
_PAGES = (shell, today, now, rewind, guard, agents, *_HISTORY, *_SETTINGS)


def create_app(host: RunningApp, credentials: access.Credentials, live: Live) -> Litestar:
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry can say text/plain
    api = Router(
        "/api",
        route_handlers=[route for page in _PAGES for route in page.ROUTES],
        guards=[access.from_the_window],
        middleware=[waiting.watched],
        dependencies={"host": Provide(lambda: host, sync_to_thread=False)},
    )
    icons = create_static_files_router("/icons", [Path(str(files("handrail_assets") / "icons"))])
    pages = create_static_files_router("/", [Path(__file__).with_name("static")], html_mode=True)
    return Litestar(
        [api, shell.redeem_ticket, hooks.challenge, icons, pages],
        state=State({"credentials": credentials, "hook_calls": 0, "live": live}),
        guards=[access.from_this_machine],
        before_send=[access.add_headers],
        exception_handlers={Exception: _explain},
        openapi_config=None,
        logging_config=None,
    )


def _explain(_: Request[Any, Any, Any], error: Exception) -> Response[dict[str, str]]:
    if isinstance(error, HandrailError):
        return Response({"error": str(error)}, status_code=400)
    if isinstance(error, ValidationException) and isinstance(error.extra, list):
        faults = "; ".join(f"{fault.get('key')}: {fault['message']}" for fault in error.extra)
        return Response({"error": f"The request is not valid. {faults}"}, status_code=400)
    if isinstance(error, HTTPException) and error.status_code < 500:
        return Response(
            {"error": own_command.respelled(error.detail)}, status_code=error.status_code
        )
    log.error("A request failed", exc_info=error)
    text = "Something went wrong. The details are in logs/handrail.log in Handrail's folder."
    return Response({"error": text}, status_code=500)

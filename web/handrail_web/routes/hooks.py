"""What the hook client and the shims call. They can ask for a decision or the status line."""

import asyncio
import json
import logging
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from litestar import Litestar, Request, post
from litestar.exceptions import HTTPException, NotAuthorizedException
from litestar.types import ASGIApp, Receive, Scope, Send

from handrail_core.base import paths
from handrail_core.base.errors import CannotSee
from handrail_core.contracts.transport import STATUS_LINE, sign, stalled_path
from handrail_core.runtime import dispatch
from handrail_core.runtime.live import Live
from handrail_web import access

log = logging.getLogger(__name__)

LARGEST_EVENT = 64 << 20
MOST_AT_ONCE = 64
PREFIX = "/hook/"


def in_front_of(app: Litestar) -> ASGIApp:
    """An agent waits for each hook call, so these skip the framework and the pages' threads."""
    threads = ThreadPoolExecutor(MOST_AT_ONCE, "hook")

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST" or not scope["path"].startswith(PREFIX):
            await app(scope, receive, send)
            return
        try:
            status, reply = 200, await _hook(app, threads, scope, receive)
        except HTTPException as error:
            status, reply = error.status_code, json.dumps({"error": error.detail}).encode()
        headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(reply))]
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": reply, "more_body": False})

    return serve


async def _hook(
    app: Litestar, threads: ThreadPoolExecutor, scope: Scope, receive: Receive
) -> bytes:
    headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
    access.check_site(headers)
    body = await _body(receive)
    server = scope["server"]
    if not server or server[1] is not None:  # the Unix socket is in a folder of this user's alone
        _check_signature(app.state.credentials.hook_key, headers, body)
    agent, split = scope["path"].removeprefix(PREFIX), headers.get("environment-length", "0")
    app.state.hook_calls += agent != STATUS_LINE  # each has the window fetch its data again
    if str(len(body)) != split and os.path.exists(stalled_path(str(paths.home()))):
        # It waited while the app was frozen. Its caller has decided alone, and recorded that.
        raise HTTPException("This call came too late.", status_code=409)
    loop = asyncio.get_running_loop()
    return await loop.run_in_executor(threads, _answer, app.state.live, agent, body, split)


async def _body(receive: Receive) -> bytes:
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message["body"]
        if len(body) > LARGEST_EVENT:
            raise HTTPException("This event is too large.", status_code=413)
        if not message["more_body"]:
            return bytes(body)
    raise HTTPException("The caller has gone.", status_code=400)


@post("/hook-challenge", status_code=200, request_max_body_size=256)
async def challenge(request: Request[Any, Any, Any]) -> str:
    return sign(request.app.state.credentials.hook_key, b"listener", await request.body())


def _check_signature(key: bytes, headers: dict[str, str], body: bytes) -> None:
    expected = sign(key, b"caller", headers.get("nonce", "").encode() + body)
    if not access.same(headers.get("signature", ""), expected):
        raise NotAuthorizedException("The hook's signature is wrong.")


def _answer(live: Live, agent: str, body: bytes, split: str) -> bytes:
    try:
        if agent == STATUS_LINE:
            return live.status_line(body[int(split) :]).encode()
        pairs = body[: int(split)].decode(errors="surrogateescape").split("\0")
        env = {name: value for name, _, value in (pair.partition("=") for pair in pairs) if name}
        if sys.platform == "win32":  # callers send `Path` and `SystemRoot`, as Windows spells them
            env = {name.upper(): value for name, value in env.items()}
        return dispatch.answer(agent, body[int(split) :], env, live)
    except Exception as error:  # any status but 200 has the caller decide in its own process
        if not isinstance(error, CannotSee):
            log.exception("A hook call from %r failed", agent)
        raise HTTPException("The app leaves this call to the hook.", status_code=503) from None

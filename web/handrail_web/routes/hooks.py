"""What the hook client and the shims call. They can ask for a decision and nothing more."""

import asyncio
import logging
import os
import sys
from typing import Any

from litestar import Request, post
from litestar.exceptions import HTTPException, NotAuthorizedException

from handrail_core import paths
from handrail_core.hooks import dispatch
from handrail_core.hooks.client import sign, stalled_path
from handrail_core.reflexes.advisor import Advisor
from handrail_web.access import same

log = logging.getLogger(__name__)

LARGEST_EVENT = 64 << 20

AnyRequest = Request[Any, Any, Any]


@post("/hook/{agent:str}", status_code=200, request_max_body_size=LARGEST_EVENT)
async def hook(request: AnyRequest) -> bytes:
    body = await request.body()
    _check_caller(request, body)
    request.app.state.hook_calls += 1
    agent, split = request.path_params["agent"], request.headers.get("environment-length", "0")
    if str(len(body)) != split and os.path.exists(stalled_path(str(paths.home()))):
        # It waited while the app was frozen. Its caller has decided alone, and recorded that.
        raise HTTPException("This call came too late.", status_code=409)
    return await asyncio.to_thread(_answer, request.app.state.advisor, agent, body, split)


@post("/hook-challenge", status_code=200, request_max_body_size=256)
async def challenge(request: AnyRequest) -> str:
    return sign(request.app.state.credentials.hook_key, b"listener", await request.body())


def _check_caller(request: AnyRequest, body: bytes) -> None:
    server = request.scope["server"]
    if server and server[1] is None:  # the Unix socket, in a folder that only this user can enter
        return
    signed = request.headers.get("nonce", "").encode() + body
    expected = sign(request.app.state.credentials.hook_key, b"caller", signed)
    if not same(request.headers.get("signature", ""), expected):
        raise NotAuthorizedException("The hook's signature is wrong.")


def _answer(advisor: Advisor, agent: str, body: bytes, split: str) -> bytes:
    try:
        pairs = body[: int(split)].decode(errors="surrogateescape").split("\0")
        env = {name: value for name, _, value in (pair.partition("=") for pair in pairs) if name}
        if sys.platform == "win32":  # callers send `Path` and `SystemRoot`, as Windows spells them
            env = {name.upper(): value for name, value in env.items()}
        return dispatch.answer(agent, body[int(split) :], env, advisor)
    except Exception:  # never break the agent
        log.exception("A hook call from %r was not understood", agent)
        return b""


ROUTES = [hook, challenge]

"""Prices the requests that an agent sent, as a provider with a prompt cache would.

A request is its tools, system text, effort and messages, in that order. The cache holds the tools,
the system text and each whole request, so an edit within the history has all of it written again.
"""

import json
from itertools import accumulate

READ, WRITE = 0.1, 1.25
CHARACTERS_PER_TOKEN = 4
BILLING_HEADER = "x-anthropic-billing-header:"
EFFORT = ("reasoning_effort", "reasoning", "thinking", "output_config", "enable_thinking")


def pieces(request):
    """Each as text, without the cache marks, which move from one request to the next."""
    messages = list(request.get("messages") or request["input"])
    system = [request.get("system") or request.get("instructions")]
    if isinstance(system[0], list):  # Anthropic takes this out before it looks in the cache
        system[0] = [one for one in system[0] if not one["text"].startswith(BILLING_HEADER)]
    while messages[0].get("role") in ("system", "developer"):
        system.append(messages.pop(0))
    effort = {name: request[name] for name in EFFORT if name in request}
    return tuple(
        json.dumps(_plain(one)) for one in (request.get("tools"), system, effort, *messages)
    )


def _plain(value):
    if isinstance(value, list):
        return list(map(_plain, value))
    if not isinstance(value, dict):
        return value
    plain = {name: _plain(inner) for name, inner in value.items() if name != "cache_control"}
    if "role" in plain and isinstance(plain.get("content"), str):  # a mark needs a block
        plain["content"] = [{"type": "text", "text": plain["content"]}]
    return plain


class Cache:
    def __init__(self):
        self.held = set()

    def __call__(self, request):
        """The tokens read and written."""
        sent, read, size, prefix = pieces(request), 0, 0, None
        for at, piece in enumerate(sent):
            size, prefix = size + len(piece), hash((prefix, piece))
            read = size if prefix in self.held else read
            if at < 2 or at == len(sent) - 1:
                self.held.add(prefix)
        return read // CHARACTERS_PER_TOKEN, (size - read) // CHARACTERS_PER_TOKEN


def costs(requests):
    """The running total, in tokens at the input price."""
    billed = map(Cache(), requests)
    return list(accumulate(READ * read + WRITE * written for read, written in billed))


def breaks(requests):
    """The numbers of the requests that do not begin with the one before."""
    sent = list(map(pieces, requests))
    return [at for at in range(1, len(sent)) if sent[at][: len(sent[at - 1])] != sent[at - 1]]


def tool_names(request):
    return [tool.get("function", tool).get("name") for tool in request.get("tools", ())]


def effort(request):
    nested = request.get("output_config") or request.get("reasoning") or {}
    return request.get("reasoning_effort") or nested.get("effort")


def output_cap(request):
    names = ("max_tokens", "max_completion_tokens", "max_output_tokens")
    return next(filter(None, map(request.get, names)), None)

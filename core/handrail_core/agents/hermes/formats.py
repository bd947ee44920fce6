"""Part of the Hermes plugin: the history in each of the three formats that Hermes sends."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from .plans import Json, Part

IMAGE_SIZE = 6000  # as much as a text of that many characters costs
ROUTES = {
    "chat_completions": "chat",
    "anthropic_messages": "messages",
    "codex_responses": "responses",
}

_PLAIN = ("reasoning_content", "reasoning")
_FAILED = re.compile(r'"exit_code": [-1-9]|"error": "|"success": false')
_PATH = re.compile(r'"path": ?("(?:[^"\\\x00-\x1f]|\\["\\/]|\\u[0-9a-fA-F]{4})*")')
# Hermes appends these to a result: what the user typed meanwhile, and a folder's instructions.
_APPENDED = ("\n\n[OUT-OF-BAND USER MESSAGE", "\n\n[Subdirectory context discovered")

_Calls = dict[str, tuple[str, str]]  # by id: the tool, and the path that it names


def parts(request: Json, route: str) -> Iterator[Part]:
    """Gives the request a copy of its history, so that no edit reaches Hermes's own messages."""
    name = "input" if route == "responses" else "messages"
    history = request[name] = [_copy(message) for message in request[name]]
    return {"chat": _chat, "messages": _messages, "responses": _responses}[route](history, {})


def system_size(request: Json) -> int:
    leading = [one["content"] for one in request.get("messages", ())[:1] if _is_system(one)]
    texts = [request.get("system"), request.get("instructions"), *leading]
    return sum(len(_measured(text)[0]) for text in texts)


def cache_minutes(request: Json) -> int:
    """For how long its newest cache mark keeps it, if it has one."""
    for message in reversed(request.get("messages", ())):
        blocks = message.get("content") if isinstance(message.get("content"), list) else []
        for mark in filter(None, (one.get("cache_control") for one in (message, *blocks))):
            return 60 if mark.get("ttl") == "1h" else 5
    return 0


def usage(response: Any, route: str) -> list[int]:
    """Tokens billed as input, read from the cache, and written to it."""
    used = response.usage
    if route == "messages":
        names = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
        return [_field(used, name) or 0 for name in names]
    total = "prompt_tokens" if route == "chat" else "input_tokens"
    details = _field(used, f"{total}_details")
    cached = [_field(details, name) or 0 for name in ("cached_tokens", "cache_write_tokens")]
    return [max((_field(used, total) or 0) - sum(cached), 0), *cached]


def was_cut(response: Any) -> bool:
    choice = (_field(response, "choices") or [None])[0]
    ends = (_field(choice, "finish_reason"), _field(response, "stop_reason"))
    return bool({*ends, _field(response, "status")} & {"length", "max_tokens", "incomplete"})


def _field(holder: Any, name: str) -> Any:
    return holder.get(name) if isinstance(holder, dict) else getattr(holder, name, None)


def _copy(message: Json) -> Json:
    lists = (name for name in ("content", "tool_calls") if isinstance(message.get(name), list))
    return message | {name: list(map(dict, message[name])) for name in lists}


def _is_system(message: Json) -> bool:
    return message.get("role") in ("system", "developer")


def _chat(history: list[Json], calls: _Calls) -> Iterator[Part]:
    for message in history:
        if message["role"] == "tool":
            yield _result(message.get("tool_call_id", ""), message, "content", calls)
        elif message["role"] == "assistant":
            yield Part("step", "step")
            yield from _chat_reasoning(message)
            yield _said("prose", message)
            for call in message.get("tool_calls") or ():
                call["function"] = dict(call["function"])
                yield _call(call.get("id", ""), call["function"], "arguments", calls)
        elif not _is_system(message):
            yield _said("user", message)


def _chat_reasoning(message: Json) -> Iterator[Part]:
    """A gateway carries a provider's signed thinking in `reasoning_details`."""
    details = message.get("reasoning_details") or ()
    if any(one.get("signature") or one.get("data") for one in details):
        put = partial(_drop_fields, message, ("reasoning_details", *_PLAIN))
        yield Part("", "signed", json.dumps(details), put=put)
        return
    for name in filter(message.get, _PLAIN):
        yield Part(name, "reasoning", message[name], put=partial(message.__setitem__, name))


def _messages(history: list[Json], calls: _Calls) -> Iterator[Part]:
    for message in history:
        kind = "prose" if message["role"] == "assistant" else "user"
        if kind == "prose":
            yield Part("step", "step")
        if isinstance(message["content"], str):
            yield _said(kind, message)
            continue
        for block in message["content"]:
            if block["type"] == "tool_result":
                yield _result(block["tool_use_id"], block, "content", calls)
            elif block["type"] == "tool_use":
                yield _call(block["id"], block, "input", calls)
            elif block.get("signature") or block["type"] == "redacted_thinking":
                put = partial(_drop_block, message["content"], block)
                yield Part("", "signed", block.get("thinking", ""), put=put)
            elif block["type"] == "thinking":
                put = partial(block.__setitem__, "thinking")
                yield Part("", "reasoning", block["thinking"], put=put)
            else:
                yield Part("", kind, *_measured([block]), put=partial(block.__setitem__, "text"))


def _responses(history: list[Json], calls: _Calls) -> Iterator[Part]:
    was_reply = False
    for item in history:
        kind = item.get("type")
        is_reply = kind in ("reasoning", "function_call") or item.get("role") == "assistant"
        if is_reply and not was_reply:
            yield Part("step", "step")
        was_reply = is_reply
        if kind == "function_call_output":
            yield _result(item["call_id"], item, "output", calls)
        elif kind == "function_call":
            yield _call(item["call_id"], item, "arguments", calls)
        elif kind == "reasoning":
            yield Part("", "signed", item.get("encrypted_content") or "")
        elif not _is_system(item):
            yield _said("prose" if is_reply else "user", item)


def _call(call_id: str, holder: Json, name: str, calls: _Calls) -> Part:
    """An edit leaves only the path. Anthropic's `input` is an object, and the others' is text."""
    arguments = json.dumps(holder[name]) if name == "input" else str(holder.get(name))
    found = _PATH.search(arguments)
    tool, path = calls[call_id] = (holder["name"], json.loads(found[1]) if found else "")

    def put(text: str) -> None:
        left = {"path": path, "folded": text}
        holder[name] = left if name == "input" else json.dumps(left)

    return Part(call_id, "call", arguments, 0, tool, path, put)


def _said(kind: str, message: Json) -> Part:
    put = partial(_put, message, "content", "")
    return Part("", kind, *_measured(message.get("content")), put=put)


def _result(call_id: str, holder: Json, name: str, calls: _Calls) -> Part:
    text, extra = _measured(holder.get(name))
    end = min((at for at in map(text.find, _APPENDED) if at >= 0), default=len(text))
    text, kept = text[:end], text[end:]
    failed = holder.get("is_error") or _FAILED.search(text[:100] + text[-300:])
    tool, path = calls.get(call_id, ("", ""))
    put = partial(_put, holder, name, kept)
    return Part(call_id, "failure" if failed else "output", text, extra, tool, path, put)


def _measured(content: Any) -> tuple[str, int]:
    """The text of a list of blocks, and the size of its images."""
    if not isinstance(content, list):
        return str(content or ""), 0
    texts = [block["text"] for block in content if "text" in block]
    return "\n".join(texts), (len(content) - len(texts)) * IMAGE_SIZE


def _put(holder: Json, name: str, kept: str, text: str) -> None:
    """A list of blocks becomes one block, with the cache mark if the list had one."""
    blocks = holder[name]
    if not isinstance(blocks, list):
        holder[name] = text + kept
        return
    usual = "input_text" if name == "output" else "text"
    kind = next((block["type"] for block in blocks if "text" in block), usual)
    holder[name] = [{"type": kind, "text": text + kept}]
    for mark in filter(None, (block.get("cache_control") for block in blocks)):
        holder[name][0]["cache_control"] = mark


def _drop_fields(message: Json, names: tuple[str, ...], _: None) -> None:
    for name in names:
        message.pop(name, None)


def _drop_block(blocks: list[Json], block: Json, _: None) -> None:
    if len(blocks) > 1:
        blocks.remove(block)

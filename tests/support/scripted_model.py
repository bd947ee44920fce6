"""A model server on loopback that plays a script, in three providers' streaming formats.

A script is a generator. It yields each `Call` for the agent to make and is sent that call's result,
so between two calls it can look at files, or kill the app.
"""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import urlsplit

ANSWER = "The work is finished."
INPUT_TOKENS, OUTPUT_TOKENS = 1234, 56


class Call(NamedTuple):
    name: str
    arguments: dict | str  # a string is the input of a free-form tool


class ScriptedModel:
    def __init__(self):
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self.server.model = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        self.lock = threading.Lock()
        self.play(_silence())
        threading.Thread(target=self.server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    def play(self, script):
        self.script, self.pending, self.failure = script, None, None
        self.requests, self.finished = [], False

    def check(self):
        """Raise what the script raised, or fail if the agent left before its end."""
        if self.failure:
            raise self.failure
        assert self.finished, f"the agent stopped at {self.pending}"

    def step(self, request):
        """The next call, with its id, or None to answer in words."""
        with self.lock:
            self.requests.append(request)
            if self.finished or not _offers_tools(request):  # a title, say
                return None
            result = self.pending and _result(request, self.pending[0])
            if self.pending and result is None:  # the agent sent the same request again
                return self.pending
            try:
                self.pending = (f"call_{uuid.uuid4().hex[:20]}", self.script.send(result))
                return self.pending
            except StopIteration:
                pass
            except BaseException as error:
                self.failure = error
            self.finished = True
            return None


def _silence():
    yield from ()


def _offers_tools(request):
    in_input = any(item.get("type") == "additional_tools" for item in request.get("input", ()))
    return in_input or bool(request.get("tools"))


def _result(request, call_id):
    for message in request.get("messages") or request["input"]:
        blocks = message.get("content") if isinstance(message.get("content"), list) else []
        for part in (message, *blocks):
            ids = (part.get("tool_call_id"), part.get("tool_use_id"))
            if call_id in ids or (part.get("call_id") == call_id and "output" in part):
                result = part.get("output", part.get("content"))
                return result if isinstance(result, str) else json.dumps(result)
    return None


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        form = _FORMS.get(urlsplit(self.path).path)
        if not form or not request.get("stream"):
            self.send_error(404)
            return
        events = form(request["model"], uuid.uuid4().hex, self.server.model.step(request))
        body = "".join(map(_frame, events)).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        self.send_error(404)

    def log_message(self, *_):
        pass


def _frame(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def _messages(model, key, step):
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": 1}
    message = {"id": f"msg_{key}", "type": "message", "role": "assistant", "model": model}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": ANSWER}
    if step:
        block = {"type": "tool_use", "id": step[0], "name": step[1].name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step[1].arguments)}
    yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    stop = {"stop_reason": "tool_use" if step else "end_turn"}
    yield {"type": "message_delta", "delta": stop, "usage": {"output_tokens": OUTPUT_TOKENS}}
    yield {"type": "message_stop"}


def _responses(model, key, step):
    content = [{"type": "output_text", "text": ANSWER}]
    item = {"type": "message", "role": "assistant", "id": f"msg_{key}", "content": content}
    if step:
        call_id, (name, arguments) = step
        item = {"call_id": call_id, "name": name} | (
            {"type": "custom_tool_call", "input": arguments}
            if isinstance(arguments, str)
            else {"type": "function_call", "arguments": json.dumps(arguments)}
        )
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    response = {"id": f"resp_{key}", "model": model}
    yield {"type": "response.created", "response": response}
    yield {"type": "response.output_item.done", "item": item}
    total = {"total_tokens": sum(usage.values())}
    yield {"type": "response.completed", "response": response | {"usage": usage | total}}


def _chat(model, key, step):
    delta = {"role": "assistant", "content": ANSWER}
    if step:
        function = {"name": step[1].name, "arguments": json.dumps(step[1].arguments)}
        call = {"index": 0, "id": step[0], "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [call]}
    chunk = {
        "id": f"chatcmpl-{key}",
        "object": "chat.completion.chunk",
        "created": 1,
        "model": model,
    }
    yield chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    finish = "tool_calls" if step else "stop"
    yield chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]}
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
    yield chunk | {"choices": [], "usage": usage | {"total_tokens": sum(usage.values())}}
    yield "[DONE]"


_FORMS = {"/v1/messages": _messages, "/v1/responses": _responses, "/v1/chat/completions": _chat}

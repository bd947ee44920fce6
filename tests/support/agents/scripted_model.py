"""A model server on loopback that plays a script, in four providers' streaming formats.

A script is a generator. It yields each `Call` for the agent to make and is sent that call's result,
so between two calls it can look at files, or kill the app.
"""

import json
import re
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import urlsplit

ANSWER = "The work is finished."
ERRAND = "Run one errand"  # a subagent that is told this makes the call in `errand`
INPUT_TOKENS, OUTPUT_TOKENS = 1234, 56
_PROBE = "What is 17 times 23?"  # how oh-my-pi tries out a model that it does not know


class Call(NamedTuple):
    name: str
    arguments: dict | str  # a string is the input of a free-form tool
    words: str = ""  # said before the call, in the Chat Completions and Anthropic formats
    thought: str = ""  # reasoning; signed in Anthropic's format
    is_cut: bool = False  # the reply ends at the limit on output tokens
    namespace: str = ""  # in the Responses format


class ScriptedModel:
    def __init__(self):
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self.server.model = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        self.lock = threading.Lock()
        self.cached = lambda request: (0, 0)  # tokens that it reports as read and as written
        self.refusal = lambda request: None  # the message of an HTTP 400
        self.headers = {}  # sent with every reply
        self.limit_error = None  # if set, the body of an HTTP 429
        self.errand = None
        self.threads = {}  # by a reply's id, the request that it answered, with the reply added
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
        if not _offers_tools(request) and _PROBE in json.dumps(request):
            return None
        with self.lock:
            self.requests.append(request)
            if self.finished or not _offers_tools(request):  # a title, say
                return None
            if self.errand and _is_subagents(request):
                return None if _result(request, "call_errand") else ("call_errand", self.errand)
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
    if request.get("text", {}).get("format"):  # Codex's screen asks for a title so, with a tool
        return False
    in_input = any(item.get("type") == "additional_tools" for item in request.get("input", ()))
    return in_input or bool(request.get("tools"))


def _wants_summary(request):
    return "contents" in request and "responseMimeType" not in request.get("generationConfig", {})


def _history(request):
    return request.get("messages") or request.get("contents") or request["input"]


def _is_subagents(request):
    given = _history(request)
    told = (one for one in given if one.get("role") == "user" or one.get("type") == "agent_message")
    texts = (json.dumps(one) for one in told)
    return any(ERRAND in x and "tool_result" not in x and "functionResp" not in x for x in texts)


def _result(request, call_id):
    for message in _history(request):
        for part in message.get("parts", ()):
            if part.get("functionResponse", {}).get("id", "").endswith(call_id):
                return json.dumps(part["functionResponse"]["response"])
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
        path = urlsplit(self.path).path
        form = _FORMS.get(path)
        if named := re.fullmatch(r"/v1beta/models/(.+):(streamG|g)enerateContent", path):
            form, request = _contents, request | {"model": named[1], "stream": named[2] != "g"}
        if not form or not (request.get("stream") or _wants_summary(request)):
            self.send_error(404)
            return
        model = self.server.model
        request = _whole(request, model.threads)
        if message := model.refusal(request):
            error = {"type": "invalid_request_error", "message": message}
            self.reply(400, "application/json", json.dumps({"type": "error", "error": error}))
            return
        if model.limit_error:
            self.reply(429, "application/json", json.dumps(model.limit_error))
            return
        cached = model.cached(request)
        events = list(form(request["model"], uuid.uuid4().hex, model.step(request), cached))
        if "thread" in request:
            held = [*request["messages"], {"role": "assistant", "content": _content(events)}]
            model.threads[events[0]["message"]["id"]] = request | {"messages": held}
        if request["stream"]:
            self.reply(200, "text/event-stream", "".join(map(_frame, events)))
        else:
            self.reply(200, "application/json", json.dumps(events[0]))

    def reply(self, status, kind, text):
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        for name, value in self.server.model.headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        self.send_error(404)

    def log_message(self, *_):
        pass


def _whole(request, threads):
    """One that continues a thread of Anthropic's holds only what is new."""
    if not (earlier := threads.get(request.get("thread", {}).get("previous_message_id"))):
        return request
    return earlier | request | {"messages": earlier["messages"] + request["messages"]}


def _content(events):
    """The blocks of a streamed reply in Anthropic's format."""
    blocks = []
    for event in events:
        if "content_block" in event:
            blocks.append(dict(event["content_block"]))
        elif event["type"] == "content_block_delta":
            [(name, value)] = [one for one in event["delta"].items() if one[0] != "type"]
            blocks[-1] |= {"input": json.loads(value)} if name == "partial_json" else {name: value}
    return blocks


def _frame(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def _blocks(step):
    """Each content block, with its deltas."""
    words, thought = (step[1].words, step[1].thought) if step else (ANSWER, "")
    if thought:
        thinking = {"type": "thinking_delta", "thinking": thought}
        signature = {"type": "signature_delta", "signature": uuid.uuid4().hex * 2}
        yield {"type": "thinking", "thinking": "", "signature": ""}, [thinking, signature]
    if words:
        yield {"type": "text", "text": ""}, [{"type": "text_delta", "text": words}]
    if step:
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step[1].arguments)}
        yield {"type": "tool_use", "id": step[0], "name": step[1].name, "input": {}}, [delta]


def _messages(model, key, step, cached):
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": 1}
    usage |= {"cache_read_input_tokens": cached[0], "cache_creation_input_tokens": cached[1]}
    message = {"id": f"msg_{key}", "type": "message", "role": "assistant", "model": model}
    yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
    for index, (block, deltas) in enumerate(_blocks(step)):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    stop = {"stop_reason": ("max_tokens" if step[1].is_cut else "tool_use") if step else "end_turn"}
    yield {"type": "message_delta", "delta": stop, "usage": {"output_tokens": OUTPUT_TOKENS}}
    yield {"type": "message_stop"}


def _responses(model, key, step, cached):
    content = [{"type": "output_text", "text": ANSWER}]
    item = {"type": "message", "role": "assistant", "id": f"msg_{key}", "content": content}
    if step:
        call_id, (name, arguments, *_) = step
        item = {"call_id": call_id, "name": name} | (
            {"type": "custom_tool_call", "input": arguments}
            if isinstance(arguments, str)
            else {"type": "function_call", "arguments": json.dumps(arguments)}
        )
        item |= {"namespace": step[1].namespace} if step[1].namespace else {}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    response = {"id": f"resp_{key}", "model": model}
    yield {"type": "response.created", "response": response}
    yield {"type": "response.output_item.done", "item": item}
    whole = {"usage": usage | {"total_tokens": sum(usage.values())}, "output": [item]}
    yield {"type": "response.completed", "response": response | whole}


def _chat(model, key, step, cached):
    delta = {"role": "assistant", "content": ANSWER}
    if step:
        function = {"name": step[1].name, "arguments": json.dumps(step[1].arguments)}
        call = {"index": 0, "id": step[0], "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [call]}
        said = {"content": step[1].words, "reasoning_content": step[1].thought}
        delta |= {name: text for name, text in said.items() if text}
    chunk = {
        "id": f"chatcmpl-{key}",
        "object": "chat.completion.chunk",
        "created": 1,
        "model": model,
    }
    yield chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    finish = ("length" if step[1].is_cut else "tool_calls") if step else "stop"
    yield chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]}
    usage = {"prompt_tokens": INPUT_TOKENS + sum(cached), "completion_tokens": OUTPUT_TOKENS}
    usage["total_tokens"] = sum(usage.values())
    usage["prompt_tokens_details"] = {"cached_tokens": cached[0], "cache_write_tokens": cached[1]}
    yield chunk | {"choices": [], "usage": usage}
    yield "[DONE]"


def _contents(model, key, step, cached):
    part = {"text": ANSWER}
    if step:
        part = {"functionCall": {"id": step[0], "name": step[1].name, "args": step[1].arguments}}
    usage = {"promptTokenCount": INPUT_TOKENS + cached[0], "candidatesTokenCount": OUTPUT_TOKENS}
    usage |= {"totalTokenCount": sum(usage.values()), "cachedContentTokenCount": cached[0]}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    yield {"candidates": [candidate], "usageMetadata": usage, "modelVersion": model}


_FORMS = {"/v1/messages": _messages, "/v1/responses": _responses, "/v1/chat/completions": _chat}

"""Part of the Hermes plugin: the levers on a model request, as `llm_execution` middleware.

The `llm_request` middleware would have Hermes copy the whole history three times a request.
"""

import contextlib
import inspect
import json
import sys
import threading
from collections.abc import Callable
from typing import Any

from . import formats, plans
from .plans import Json, Plans, Standing

CAP_FIELDS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
# What Hermes sends to some providers unasked. Beside a second level, it gets the request refused.
OWN_EFFORT = ("reasoning_effort", "extra_body.reasoning", "extra_body.thinking")


class Refused(Exception):
    """Middleware may send a request only once, so this has Hermes's own retry send it again."""


def is_review() -> bool:
    """After a turn, Hermes may replay the conversation under the same id, to learn from it."""
    return threading.current_thread().name == "bg-review"


class Attempt:
    """One try at a request. `call` holds the other arguments that Hermes gives to middleware."""

    def __init__(self, book: Plans, place: Json, request: Json, call: Json) -> None:
        self.book, self.place, self.request, self.call = book, place, request, call
        self.route, self.agent = formats.ROUTES[call["api_mode"]], _agent()
        self.about = {"model": call["model"], "provider": call.get("provider")}
        self.own = [book.config["reveal"]]
        self.standing = book.standing(place["session"])
        if is_review():  # the same prefix, and nothing on the conversation's account
            self.standing = Standing(self.standing.plan, idle=True)

    def run(self, send: Callable[[Json], Any]) -> Any:
        standing = self.standing
        if standing.refusal is not None:
            return self._resend(send)
        try:
            changed, is_ours = self._changed()
        except Exception as error:  # Hermes then sends the request as it was
            cause = f"{type(error).__name__}: {error}"
            self.book.ask({"handrail": "failed", "part": "Request rewriting", "error": cause})
            raise
        try:
            response = send(changed)
        except Exception as error:
            if not is_ours or is_review() or not _is_refusal(error):
                raise
            standing.refusal = str(error)
        else:
            with contextlib.suppress(Exception):
                standing.was_cut = standing.was_cut or formats.was_cut(response)
                standing.usage = formats.usage(response, self.route)
            return response
        # Outside the handler: Hermes gives up on an error that has a 400 anywhere behind it.
        raise Refused("The provider did not take Handrail's changes. Trying without them.")

    def _resend(self, send: Callable[[Json], Any]) -> Any:
        standing, untouched = self.standing, dict(self.request)
        report = {"handrail": "rejected", "error": standing.refusal, **self.place, **self.about}
        plan = self.book.lapsed(standing, refused=True)
        self._hide(untouched, plan.get("hide", []))
        try:
            response = send(untouched)
        except Exception as error:
            if _is_refusal(error):  # after any other failure, Hermes tries this one again
                standing.refusal = None
                self.book.ask(report)
            raise
        standing.plan, standing.refusal, standing.usage = plan, None, None
        self.book.ask(report | {"resent": True})
        return response

    def _changed(self) -> tuple[Json, bool]:
        """The request to send, and whether more was done to it than to hide Handrail's tool."""
        standing, changed = self.standing, dict(self.request)
        plan: Json = {"hide": self.own} if standing.plan is None else standing.plan
        edits, keyed = plan.get("edits", {}), {}
        if edits or not standing.idle:
            parts = formats.parts(changed, self.route)
            keyed = plans.with_keys(part._replace(tool=self._bare(part.tool)) for part in parts)
        if not standing.idle:
            plan = self.book.plan_for(self.place, self._known(), keyed)
        if plan.get("edits", {}) != edits:
            _allow_rereading(self.call.get("task_id"))
        is_edited = plans.edit(keyed, plan.get("edits", {}))
        self._hide(changed, hidden := plan.get("hide", []))
        _set_effort(changed, plan.get("fields", {}), self.route)
        for name in CAP_FIELDS:
            if 0 < plan.get("cap", 0) < (changed.get(name) or 0):
                changed[name] = plan["cap"]
        return changed, is_edited or hidden not in ([], self.own) or "fields" in plan

    def _known(self) -> Json:
        tools = {self._name(tool): tool for tool in self.request.get("tools") or ()}
        self.standing.pool = [
            {"name": name, "description": tool.get("function", tool).get("description", "")}
            for name, tool in tools.items()
        ]
        return self.about | {
            "tools": {name: len(json.dumps(tool)) for name, tool in tools.items()},
            "system": formats.system_size(self.request),
            "effort": self._effort(),
            "usage": self.standing.usage,
            "cache_minutes": formats.cache_minutes(self.request),
            "was_cut": self.standing.was_cut,
        }

    def _effort(self) -> Json:
        """Where the agent cannot be found, the effort is taken to be the user's."""
        url, request = str(self.call.get("base_url")), self.request
        if self.agent is None or self.agent.reasoning_config or not url.startswith("http"):
            return {"chosen": True}
        is_gemini = "//generativelanguage.googleapis.com" in url and "/openai" not in url
        own = request.get("reasoning") or (request.get("extra_body") or {}).get("reasoning") or {}
        return {
            "default": own.get("effort", ""),
            "cap": next(filter(None, map(request.get, CAP_FIELDS)), 0),
            "route": "gemini" if is_gemini else self.route,
            "url": url,
            "body": getattr(self.agent, "request_overrides", None) or {},  # the user's own fields
        }

    def _hide(self, request: Json, names: list[str]) -> None:
        """A tool that is only left out of the request stays runnable."""
        if names and request.get("tools"):
            request["tools"] = [tool for tool in request["tools"] if self._name(tool) not in names]
            for name in () if request["tools"] else ("tools", "tool_choice", "parallel_tool_calls"):
                request.pop(name, None)

    def _name(self, tool: Json) -> str:
        return self._bare(tool.get("function", tool).get("name") or tool["type"])

    def _bare(self, name: str) -> str:
        """A Claude subscription has Hermes rename every tool."""
        is_renamed = self.route == "messages" and getattr(self.agent, "_is_anthropic_oauth", False)
        return name.removeprefix("mcp__") if is_renamed else name


def _is_refusal(error: Exception) -> bool:
    return getattr(getattr(error, "original", error), "status_code", None) in (400, 422)


def _agent() -> Any:
    """Middleware is not given the agent, and only that knows of /reasoning."""
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if hasattr(agent := frame.f_locals.get("agent"), "reasoning_config"):
            return agent
    return None


def _set_effort(request: Json, fields: Json, route: str) -> None:
    """The vendors' clients take a field that they do not know only within `extra_body`."""
    for path in OWN_EFFORT if fields and route == "chat" else ():
        plans.set_field(request, path, None)
    for path, value in fields.items():
        path = path.replace("generationConfig.thinkingConfig", "thinking_config")
        is_known = path.partition(".")[0] in request
        plans.set_field(request, path if is_known else f"extra_body.{path}", value)


def _allow_rereading(task: str | None) -> None:
    """Hermes answers a repeated read by pointing at the earlier result, which may be folded."""
    with contextlib.suppress(Exception):
        sys.modules["tools.file_tools"].reset_file_dedup(task)

"""A made-up agent that outlines its requests to the app, as a shim does, in this process."""

import json

from handrail_core.contracts.events import DISPATCH_TOOL, REVEAL_TOOL
from handrail_core.runtime import dispatch
from handrail_core.runtime.live import Live
from support.agents import billing

TOOLS = {"read": 700, "bash": 600, "webfetch": 3000, "mcp_tracker": 5000, REVEAL_TOOL: 150}
LEVER = {"default": "medium", "levels": ["low", "medium", "high"], "cap": 32000}
SYSTEM = 20_000


class Outlined:
    """`sent` holds each request as the provider would get it, and `plain` the same untouched."""

    name = "pi"

    def __init__(self, project, session="one", model="claude-sonnet-4-6"):
        self.place = {"session": session, "cwd": str(project)}
        self.known = {
            "model": model,
            "provider": "anthropic",
            "tools": dict(TOOLS),
            "effort": LEVER,
        }
        self.history, self.sent, self.plain = [], [], []
        self.reply, self.usage, self.cache = {}, None, billing.Cache()
        self.restart()

    def restart(self):
        self.live = Live()

    @property
    def plan(self):
        return self.reply["plan"]

    def send(self, **payload):
        body = json.dumps(self.place | payload).encode()
        return json.loads(dispatch.answer(self.name, body, {}, self.live) or "{}")

    def add(self, kind, text="", tool="", path=""):
        self.history.append((f"part{len(self.history)}", kind, text, tool, path))

    def prompt(self, text):
        self.send(type="before_agent_start", prompt=text)
        self.add("user", text)
        return self.request()

    def step(self, size=5000, tool="bash", kind="output", path="", **said):
        """A reply with one call, which may first hold `prose`, `reasoning` or `signed` text."""
        self.add("step")
        for name, text in said.items():
            self.add(name, text)
        self.add("call", '{"command": "cat a.log"}', tool)
        self.add(kind, f"result {len(self.history)} ".ljust(size, "x"), tool, path)
        return self.request()

    def end_turn(self, **said):
        """A reply with no call."""
        self.add("step")
        for name, text in (said | {"prose": "Done."}).items():
            self.add(name, text)

    def steps(self, count, **step):
        for _ in range(count):
            self.step(**step)

    def request(self):
        wanted = self.reply.get("want", ())
        self.reply = self.send(
            handrail="request",
            parts=[(key, kind, len(text), *rest) for key, kind, text, *rest in self.history],
            texts={key: text for key, _, text, *_ in self.history if key in wanted},
            system=SYSTEM,
            usage=self.usage,
            **self.known,
        )
        self.live.judge.finish()
        self.sent.append(self._body(self.plan))
        self.plain.append(self._body({"hide": [REVEAL_TOOL, DISPATCH_TOOL]}))
        self.usage = [0, *self.cache(self.sent[-1])]
        return self.plan

    def texts(self, kind):
        """In the latest request."""
        return [one["content"] for one in self.sent[-1]["messages"] if one.get("kind") == kind]

    def _body(self, plan):
        messages = [{"role": "system", "content": "s" * SYSTEM}]
        for key, kind, text, *_ in self.history:
            edit = plan.get("edits", {}).get(key, text)
            if edit:
                content = text[:edit] if isinstance(edit, int) else edit
                messages.append({"kind": kind, "content": content})
        shown = {
            name: size
            for name, size in self.known["tools"].items()
            if name not in plan.get("hide", ())
        }
        tools = [{"name": name, "schema": "t" * size} for name, size in shown.items()]
        return {
            "tools": tools,
            "messages": messages,
            "reasoning_effort": plan.get("effort", "medium"),
        }

"""A Claude Code session whose usage is what a provider with a prompt cache would have logged."""

import json
import uuid

from handrail_core.base.clock import MINUTE
from support.logs.transcript import Transcript

START = 20_000  # tokens
WORDS = 10  # tokens of each reply, besides its call


class Billed(Transcript):
    """Sizes are in tokens of four characters. The model's input costs $3 a million."""

    def __init__(self, home, session="one", minutes=5, model="claude-sonnet-4-6", **place):
        super().__init__(home, session, **place)
        self.minutes, self.model, self.tokens, self.cached = minutes, model, START, 0
        self.prompt()

    def reply(self, content="Done."):
        written = self.tokens - self.cached
        usage = {
            "input_tokens": 0,
            "cache_read_input_tokens": self.cached,
            "cache_creation_input_tokens": written,
            "cache_creation": {"ephemeral_1h_input_tokens": written * (self.minutes == 60)},
        }
        self.response(content, usage=usage, message={"model": self.model})
        self.cached, self.tokens = self.tokens, self.tokens + WORDS

    def call(self, name, path, size):
        call, arguments = f"toolu_{uuid.uuid4().hex}", {"file_path": path}
        self.reply([{"type": "tool_use", "id": call, "name": name, "input": arguments}])
        self.prompt([{"type": "tool_result", "tool_use_id": call, "content": "x" * (4 * size)}])
        self.tokens += size + len(json.dumps(arguments)) // 4

    def reads(self, count, size=2000):
        for number in range(count):
            self.call("Read", f"/work/shop/{number}.py", size)
        return self

    def pause(self, minutes):
        self.at += minutes * MINUTE
        self.cached *= minutes < self.minutes

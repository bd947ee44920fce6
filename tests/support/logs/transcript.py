"""Writes small Claude Code transcripts, line by line."""

import json
import uuid
from datetime import UTC, datetime

START = int(datetime(2026, 3, 4, 12, tzinfo=UTC).timestamp() * 1000)


class Transcript:
    def __init__(self, home, session="one", at=START, cwd="/work/shop", branch=None):
        self.path = home / ".claude" / "projects" / "shop" / f"{session}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.session, self.at, self.cwd, self.branch = session, at, cwd, branch

    def row(self, type, **fields):
        self.at += 1000
        time = datetime.fromtimestamp(self.at / 1000, UTC).isoformat()
        common = {"uuid": str(uuid.uuid4()), "timestamp": time, "sessionId": self.session}
        common |= {"gitBranch": self.branch} if self.branch else {}
        with self.path.open("a") as file:
            print(json.dumps({"type": type, **common, "cwd": self.cwd, **fields}), file=file)

    def prompt(self, content="Fix the build", **fields):
        self.row("user", message={"role": "user", "content": content}, **fields)

    def response(self, content="Done.", *, usage=(), message=(), **fields):
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        whole = {
            "id": f"msg_{uuid.uuid4().hex}",
            "model": "claude-sonnet-4-6",
            "content": blocks,
            "stop_reason": "end_turn" if isinstance(content, str) else "tool_use",
            "usage": {"input_tokens": 1000, "output_tokens": 100, **dict(usage)},
        }
        self.row("assistant", message=whole | dict(message), **fields)

    def tool(self, name, arguments, result="ok", failed=False, takes=0):
        call = f"toolu_{uuid.uuid4().hex}"
        self.response([{"type": "tool_use", "id": call, "name": name, "input": arguments}])
        self.at += takes
        outcome = {"tool_use_id": call, "content": result, "is_error": failed}
        self.prompt([{"type": "tool_result", **outcome}])

    def task(self, prompt="Fix the build", answer="Done.", **response):
        self.prompt(prompt)
        self.response(answer, **response)
        return self

    def tasks(self, count):
        for number in range(count):
            self.task(f"Task number {number}")
        return self

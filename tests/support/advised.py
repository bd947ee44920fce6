"""The app's advisor in the test's own process, fed with Claude Code's hook payloads."""

import itertools
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from handrail_core.hooks import dispatch
from handrail_core.reflexes.advisor import Advisor
from handrail_core.settings import file

_ids = itertools.count()


class Conversation:
    def __init__(self, project, advisor=None, session="one"):
        self.project, self.advisor, self.session = project, advisor or Advisor(), session

    def send(self, payload, agent="claude-code"):
        return dispatch.answer(agent, json.dumps(payload).encode(), {}, self.advisor).decode()

    def hook(self, name, agent="claude-code", **fields):
        common = {"hook_event_name": name, "session_id": self.session, "cwd": str(self.project)}
        return self.send(common | fields, agent)

    def note(self, name, agent="claude-code", **fields):
        if not (reply := self.hook(name, agent, **fields)):
            return ""
        output = json.loads(reply)["hookSpecificOutput"]
        assert output.keys() == {"hookEventName", "additionalContext"}
        assert output["hookEventName"] == name
        return output["additionalContext"]

    def prompt(self, text):
        return self.note("UserPromptSubmit", prompt=text)

    def call(self, tool, **arguments):
        return {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"call{next(_ids)}"}

    def run(self, command, output="", failed=False, **fields):
        call = self.call("Bash", command=command, description=f"Try {next(_ids)}") | fields
        if failed:
            return self.note("PostToolUseFailure", **call, error=output)
        return self.note("PostToolUse", **call, tool_response={"stdout": output, "stderr": ""})

    def write(self, name, text):
        path = self.project / name
        call = self.call("Write", file_path=str(path), content=text)
        assert self.hook("PreToolUse", **call) == ""
        path.write_text(text)
        return self.note("PostToolUse", **call, tool_response={})


class Judge:
    """A System One server on loopback. `odds(name, question, state)` answers each question."""

    def __init__(self):
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self.server.judge = self
        self.odds, self.asked, self.delay, self.body = lambda *_: 0.5, [], 0, None
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()
        address = f"http://127.0.0.1:{self.server.server_port}/v1"
        chosen = {"provider": "custom", "base_url": address, "model": "judge"}
        file.update({f"classifier.{key}": value for key, value in chosen.items()})

    def says(self, others=0.05, **odds):
        self.odds = lambda name, *_: odds.get(name, others)

    def states(self, name):
        return [request["state"] for request in self.asked if name in request["questions"]]

    def close(self):
        self.server.shutdown()
        self.server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        judge = self.server.judge
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        judge.asked.append(request)
        time.sleep(judge.delay)
        answers = {
            name: {"type": "noul", "noul": judge.odds(name, one["instructions"], request["state"])}
            for name, one in request["questions"].items()
        }
        body = judge.body or json.dumps({"model": "judge", "answers": answers}).encode()
        head = b"HTTP/1.0 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
        self.wfile.write(head % len(body) + body)

    def log_message(self, *_):
        pass

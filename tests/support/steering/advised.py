"""The app's reflexes in the test's own process, fed with Claude Code's hook payloads."""

import itertools
import json

from handrail_core.runtime import dispatch
from handrail_core.runtime.live import Live
from support.models.system_one_server import SystemOneServer

_ids = itertools.count()


class Conversation:
    def __init__(self, project, live=None, session="one"):
        self.project, self.live, self.session = project, live or Live(), session

    def send(self, payload, agent="claude-code"):
        return dispatch.answer(agent, json.dumps(payload).encode(), {}, self.live).decode()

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


class Judge(SystemOneServer):
    """A System One server that is already chosen."""

    def __init__(self):
        super().__init__()
        self.choose()

    def says(self, others=0.05, **odds):
        self.chance = lambda state, name, question: odds.get(name, others)

    def states(self, name):
        return [body["state"] for body in self.bodies if name in body["questions"]]

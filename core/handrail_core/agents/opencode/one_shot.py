"""A reflection through OpenCode, whose two major versions need different ways."""

import json
import re
from typing import Any

from handrail_core.agents.one_shots import events
from handrail_core.models.chat import Reply, failed, fields
from handrail_core.models.chat.agent import Command, Job

ALSO_SENDS = (
    "nothing in version 2, which reports no usage; in version 1 your global AGENTS.md, the "
    "temporary folder's path, the date and your system's name"
)
NAMES_PROVIDER = True

_NAME = "handrail-reflect"


def ask(job: Job) -> Reply:
    version = re.search(r"(\d+)\.\d+", job.run(Command(["--version"])))
    if version is None:
        return failed("agent_failed")
    reply = _run(job) if int(version[1]) < 2 else _generate(job)
    return reply._replace(model=job.model.partition("/")[2])


def _generate(job: Job) -> Reply:
    """Version 2 keeps its sign-in in its database, so `run` could not be kept out of that."""
    request: dict[str, Any] = {"prompt": f"{job.instructions}\n{job.message}"}
    if job.model:
        provider, _, model = job.model.partition("/")
        request["model"] = {"providerID": provider, "id": model}
    route = "/api/experimental/generate/text"
    printed = job.run(Command(["api", "post", route, "--standalone", "-d", json.dumps(request)]))
    answer = fields.text(events(printed), -1, "data", "text")
    return Reply(answer) if answer else failed("agent_failed")


def _run(job: Job) -> Reply:
    agent = {"mode": "primary", "prompt": job.instructions, "permission": {"*": "deny"}}
    variables = {
        "OPENCODE_DB": ":memory:",
        "OPENCODE_DISABLE_CLAUDE_CODE": "1",  # or it sends that agent's instruction file too
        "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
        "OPENCODE_CONFIG_CONTENT": json.dumps({"agent": {_NAME: agent}, "share": "disabled"}),
    }
    arguments = ["run", "--pure", "--agent", _NAME, "--title", "x", "--format", "json"]
    printed = events(job.run(Command(arguments + job.model_option(), job.message, variables)))
    step = fields.pick(fields.of_type(printed, "step_finish"), -1, "part")
    if step is None:
        return failed("agent_failed")
    tokens = fields.pick(step, "tokens")
    if usage := fields.usage_apart(tokens, "input", "output", "cache.read", "cache.write"):
        usage = usage._replace(output=usage.output + (fields.count(tokens, "reasoning") or 0))
    if (stop := fields.text(step, "reason")) != "stop":
        return failed("truncated" if stop == "length" else "invalid_shape", usage)
    return Reply(fields.text(fields.of_type(printed, "text"), -1, "part", "text"), usage)

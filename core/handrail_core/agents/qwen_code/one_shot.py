"""A reflection through `qwen`. Its tools cannot be hidden, so any call of one ends the run."""

import json

from handrail_core.agents.one_shots import events, structured
from handrail_core.models.chat import Reply, fields
from handrail_core.models.chat.agent import Command, Job

ALSO_SENDS = (
    "the temporary folder's path, the date, your system's name, and the descriptions of built-in "
    "skills and tools that it may not call"
)
NAMES_PROVIDER = False

_BARE = "--safe-mode --chat-recording=false --max-tool-calls 0 --approval-mode default -o json"


def ask(job: Job) -> Reply:
    instructions = " ".join(job.instructions.split())  # a .cmd file takes one line
    arguments = [*_BARE.split(), *job.model_option(), "--system-prompt", instructions]
    arguments += ["--json-schema", json.dumps(job.schema)]
    printed = events(job.run(Command(arguments, job.message)))
    result = fields.pick(fields.of_type(printed, "result"), -1)
    counts = fields.pick(result, "usage")
    usage = fields.usage_within(counts, "input_tokens", "output_tokens", "cache_read_input_tokens")
    model = fields.text(fields.of_type(printed, "system"), 0, "model")
    return structured(fields.pick(result, "structured_result"), usage, model)

"""A reflection through `claude -p`. Not `--bare`, which ignores a subscription's sign-in."""

import json

from handrail_core.agents.one_shots import events, structured
from handrail_core.models.chat import Reply, fields
from handrail_core.models.chat.agent import Command, Job

ALSO_SENDS = (
    "the temporary folder's path, the date, your system and shell, and a few lines of its own"
)
NAMES_PROVIDER = False

_BARE = (
    "-p --safe-mode --strict-mcp-config --disable-slash-commands --no-session-persistence "
    "--effort low --max-turns 2 --output-format json"
)
_COUNTS = (
    "input_tokens",
    "output_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
)


def ask(job: Job) -> Reply:
    arguments = [*_BARE.split(), "--tools", "", *job.model_option()]
    arguments += ["--settings", job.file("settings.json", '{"fastMode": false}')]
    arguments += ["--system-prompt-file", job.file("instructions.txt", job.instructions)]
    arguments += ["--json-schema", json.dumps(job.schema)]
    # Inside one of its own sessions, this variable would make it refuse to start.
    printed = job.run(Command(arguments, job.message, {"CLAUDECODE": None}))
    result = fields.pick(fields.of_type(events(printed), "result"), -1)
    usage = fields.usage_apart(fields.pick(result, "usage"), *_COUNTS)
    models = fields.pick(result, "modelUsage")
    model = next(iter(models), "") if isinstance(models, dict) else ""
    return structured(fields.pick(result, "structured_output"), usage, model)

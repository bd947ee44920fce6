"""A reflection through `pi -p`."""

from handrail_core.agents.one_shots import events
from handrail_core.models.chat import Reply, failed, fields
from handrail_core.models.chat.agent import Command, Job

ALSO_SENDS = "the temporary folder's path and the model's name"
NAMES_PROVIDER = True

_BARE = "-p --no-session --no-tools --no-extensions --no-skills --thinking low --mode json"
_STOPS = {"length": "truncated", "error": "agent_failed", "aborted": "agent_failed"}


def ask(job: Job) -> Reply:
    off = ("--no-context-files", "--no-prompt-templates", "--no-mcp", "--offline")
    return ask_family(job, *off)


def ask_family(job: Job, *options: str) -> Reply:
    arguments = [*_BARE.split(), *options]
    arguments += ["--model", job.model] if job.model else []
    arguments += ["--system-prompt", job.file("instructions.txt", job.instructions)]
    printed = events(job.run(Command(arguments, job.message)))
    message = fields.pick(fields.of_type(printed, "agent_end"), -1, "messages", -1)
    counts = fields.pick(message, "usage")
    usage = fields.usage_apart(counts, "input", "output", "cacheRead", "cacheWrite")
    reply = Reply(
        fields.joined(fields.pick(message, "content")), usage if any(usage or ()) else None
    )
    # In JSON mode it exits with 0 even when its provider failed.
    if (stop := fields.text(message, "stopReason") or "error") != "stop":
        reply = failed(_STOPS.get(stop, "invalid_shape"), reply.usage)
    return reply._replace(model=fields.text(message, "model"))

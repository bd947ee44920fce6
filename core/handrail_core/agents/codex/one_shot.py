"""A reflection through `codex exec`. One tool cannot be removed, so the sandbox is read-only."""

import json
import os
import tomllib
from pathlib import Path
from typing import Any

from handrail_core.agents.codex import AGENT
from handrail_core.agents.one_shots import events
from handrail_core.models.chat import Reply, failed, fields
from handrail_core.models.chat.agent import Command, Job
from handrail_core.models.client import CallError

ALSO_SENDS = (
    "your global AGENTS.md, the temporary folder's path, the date, your shell and time zone, and "
    "the description of one tool, which runs read-only"
)
NAMES_PROVIDER = False

_BARE = "exec --ephemeral --skip-git-repo-check -s read-only --json"
_FEATURES = (
    "hooks shell_tool view_image sleep_tool goals apps plugins memories image_generation "
    "model_catalog_lookup fast_mode"
)
_SETTINGS = (
    "agents.enabled=false",
    'web_search="disabled"',
    'approval_policy="never"',
    "notify=[]",
    "skills.include_instructions=false",
    "project_doc_max_bytes=0",
    'model_reasoning_effort="low"',
)
_COUNTS = ("input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens")


def ask(job: Job) -> Reply:
    configuration = _configuration()
    listed = job.run(Command(["features", "list"]))  # `--disable` fails on an unknown one
    known = {line.partition(" ")[0] for line in listed.splitlines()}
    if "shell_tool" not in known:
        return failed("agent_failed")
    instructions = json.dumps(job.file("instructions.md", job.instructions))
    settings = [
        *_SETTINGS,
        *(f"mcp_servers.{name}.enabled=false" for name in configuration.get("mcp_servers", ())),
        f"model_instructions_file={instructions}",
    ]
    arguments = [
        *_BARE.split(),
        *job.model_option(),
        "--output-schema",
        job.file("schema.json", json.dumps(job.schema)),
        *(f"--disable={name}" for name in _FEATURES.split() if name in known),
        *(word for setting in settings for word in ("-c", setting)),
        "-",
    ]
    printed = events(job.run(Command(arguments, job.message)))
    turn = fields.pick(fields.of_type(printed, "turn.completed"), -1)
    if turn is None:
        return failed("agent_failed")
    items = [fields.pick(event, "item") for event in fields.of_type(printed, "item.completed")]
    answer = fields.text(fields.of_type(items, "agent_message"), -1, "text")
    usage = fields.usage_within(fields.pick(turn, "usage"), *_COUNTS)
    return Reply(answer, usage, model=job.model or fields.text(configuration, "model"))


def _configuration() -> dict[str, Any]:
    """For the model's name, and the MCP servers, which can only be turned off one by one."""
    path = AGENT.folder(Path.home(), os.environ) / "config.toml"
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise CallError("agent_failed") from error

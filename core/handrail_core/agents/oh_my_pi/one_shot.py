"""A reflection through `omp -p`."""

import json

from handrail_core.agents.pi.one_shot import ask_family
from handrail_core.models.chat import Reply
from handrail_core.models.chat.agent import Job

ALSO_SENDS = (
    "the temporary folder's path, the date, your system and processor, and a few lines of its own"
)
NAMES_PROVIDER = True

_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")


def ask(job: Job) -> Reply:
    off = [f"context-file:{level}:{name}" for level in ("user", "project") for name in _FILES]
    overlay = job.file("overlay.yml", json.dumps({"disabledExtensions": off}))
    return ask_family(job, "--no-rules", "--no-lsp", "--no-title", "--config", overlay)

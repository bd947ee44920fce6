"""What Gemini CLI adds to prompts and results, in its hooks and its logs alike."""

import re

EXIT_CODE = r"Exit Code: -?[1-9]\d*"
PROCESS_ID = "Process Group PGID:"  # it differs in every run

_NOTES = re.compile(r"\A(?:\s*<hook_context>[^<]*+</hook_context>)+")
_ATTACHED = re.compile(r"\n--- Content from referenced files ---|<system_note>|<hook_context>")
_NOT_TYPED = (
    "<session_context>",
    "System: Please continue",
    "System: Potential loop",
    "I ran the following shell command:",
)


def typed(prompt: str) -> str:
    """The user's own words. Empty if Gemini CLI wrote all of it."""
    words = _ATTACHED.split(_NOTES.sub("", prompt), maxsplit=1)[0].strip()
    return "" if words.startswith(_NOT_TYPED) else words

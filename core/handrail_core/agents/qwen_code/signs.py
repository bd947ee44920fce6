"""How a headless run of Qwen Code shows, and that a command it asked about has begun."""

from collections.abc import Sequence

from handrail_core.contracts.signs import Signs, has


def _is_headless(arguments: Sequence[str]) -> bool:
    """A bare prompt makes one too. The first argument is Node's script."""
    has_prompt = has("-p", "--prompt")(arguments) or any(" " in one for one in arguments[1:])
    return has_prompt and not has("-i", "--prompt-interactive")(arguments)


SIGNS = Signs(is_headless=_is_headless, session_variable="QWEN_CODE_SESSION_ID")

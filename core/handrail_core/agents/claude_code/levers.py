"""Claude Code's settings that answer a finding."""

from handrail_core.contracts.levers import Levers, Setting


def _allow(command: str, is_prefix: bool) -> Setting:
    """It still asks about a redirection, a substitution or a path outside the project."""
    return Setting(("permissions", "allow"), f"Bash({command}{' *' * is_prefix})")


LEVERS = Levers(
    "settings.json",
    allow=_allow,
    unasking_modes=("bypassPermissions", "dontAsk"),
    accept_edits="press Shift+Tab for accept-edits mode",
    accept_edits_mode="acceptEdits",
    hide_skill=lambda name: Setting(("skillOverrides",), "user-invocable-only", name),
    hide_server=lambda name: Setting(("permissions", "deny"), f"mcp__{name}"),
    own_servers=("ide", "claude-in-chrome", "computer-use"),
    commands="commands",
    long_cache=Setting((), "1h", "promptCacheTtl"),
    show_context="/context",
)

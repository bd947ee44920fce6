"""Waste patterns, found on this machine with no model. Each is one file and one name below."""

from importlib import import_module

from handrail_core.findings.patterns.pattern import Pattern

# In the order in which they claim a request's cost: the first to claim it has it.
NAMES = (
    "stuck_loop",
    "polling",
    "recurring_failure",
    "edit_misses",
    "cold_return",
    "cache_switch",
    "premium_settings",
    "deep_context",
    "unchanged_reread",
    "oversized_output",
    "heavy_start",
    "costly_lookups",
    "unattended_spend",
    "never_used",
    "repeated_instruction",
)


def get(name: str) -> Pattern:
    pattern: Pattern = import_module(f"{__name__}.{name}").PATTERN
    return pattern

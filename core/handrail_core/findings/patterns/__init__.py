"""Waste patterns, found on this machine with no model. Each is one file and one name below."""

from importlib import import_module

from handrail_core.findings.patterns.pattern import Pattern

# In the order in which they claim a request's cost: the first to claim it as waste has it.
NAMES = (
    "stuck_loop",
    "polling",
    "recurring_failure",
    "approval_waits",
    "cold_return",
    "short_cache",
    "cache_switch",
    "premium_settings",
    "costly_lookups",
    "corrections",
    "failing_checks",
    "repeated_request",
    "deep_context",
    "oversized_output",
    "heavy_start",
)


def get(name: str) -> Pattern:
    pattern: Pattern = import_module(f"{__name__}.{name}").PATTERN
    return pattern

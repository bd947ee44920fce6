"""OpenCode v2 runs its plugins in a server, which by default all its terminals share."""

from handrail_core.contracts.signs import Signs, has

SIGNS = Signs(is_headless=has("run"), is_service=has("serve"))

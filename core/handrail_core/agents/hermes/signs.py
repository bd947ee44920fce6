"""How a headless run of Hermes shows, and that a command it asked about has begun."""

from handrail_core.contracts.signs import Signs, has

SIGNS = Signs(
    is_headless=has("-q", "--query", "-z", "gateway"), session_variable="HERMES_SESSION_ID"
)

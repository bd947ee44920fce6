"""The same as OpenCode's."""

from handrail_core.agents.opencode import signs

SIGNS = signs.SIGNS

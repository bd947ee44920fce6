"""The same as Pi's."""

from handrail_core.agents.pi import signs

SIGNS = signs.SIGNS

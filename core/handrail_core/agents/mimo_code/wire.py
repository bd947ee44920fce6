"""MiMo Code descends from OpenCode v1, and runs the same shim."""

from functools import partial

from handrail_core.agents.mimo_code import AGENT
from handrail_core.agents.opencode import wire

parse = partial(wire.parse, agent=AGENT.name)
reply = wire.reply

"""Connects as OpenCode does, with the same shim."""

from functools import partial

from handrail_core.agents.connect import overlap
from handrail_core.agents.mimo_code import AGENT
from handrail_core.agents.opencode import connect as opencode
from handrail_core.contracts.connector import Connector

CONNECTOR = Connector(
    opencode.CONNECTOR.capabilities._replace(
        tested_with="0.1.15",
        savings=("effort", "fold_history", "tool_exposure"),
        savings_notes={"tool_exposure": "Yes, but not MCP tools"},
    ),
    partial(opencode.files, agent=AGENT.name),
    overlaps=lambda folder: overlap.notices(
        "agent-reflex", [*folder.glob("agent-reflex*"), *folder.glob("hooks/agent-reflex*")]
    ),
)

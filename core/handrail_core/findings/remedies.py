"""What Apply would write for a finding."""

import re

from msgspec import Struct

from handrail_core.contracts.levers import Setting
from handrail_core.findings.feed import Card
from handrail_core.findings.patterns.report import Waste
from handrail_core.privacy import repositories

_FOR_INSTRUCTIONS = re.compile(r"\b[A-Z]+\.md\b|(?i:instructions?\b)")


class Remedy(Struct):
    agents: list[str]
    project: str = ""  # empty for one that holds everywhere
    text: str = ""  # a line for the instruction file, or a whole skill
    skill: str = ""  # that skill's name
    settings: list[Setting] = []


def of_waste(waste: Waste) -> Remedy | None:
    if waste.settings:
        return Remedy(waste.agents, settings=waste.settings)
    if waste.skill or waste.is_instruction:
        return Remedy(waste.agents, waste.project, waste.line, waste.skill)
    return None


def of_reflection(card: Card, line: str) -> Remedy | None:
    """Only where the model gave a line, and said that it is an instruction."""
    if not (line and card.source_tasks and _FOR_INSTRUCTIONS.search(card.suggestion)):
        return None
    projects = set(map(repositories.of, {source.project for source in card.source_tasks}))
    names = sorted({source.agent for source in card.source_tasks})
    return Remedy(names, projects.pop() if len(projects) == 1 else "", line)

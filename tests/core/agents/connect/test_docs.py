import re

from handrail_core import agents
from setup.agents import PINS
from support.agents.real_agents import REAL_AGENTS
from support.app.program import ROOT


def test_the_versions_called_tested_are_those_that_the_tests_drive():
    for agent in agents.having("connect"):
        pins = [
            PINS[pin].packages[0] for pin, real in REAL_AGENTS.items() if real.name == agent.name
        ]
        versions = " and ".join(re.search(r"\d+\.\d+\.\d+", pin)[0] for pin in pins)
        assert agents.connector(agent.name).capabilities.tested_with == (versions or None)


def test_the_skill_names_only_commands_that_exist(handrail):
    skill = (ROOT / "skills/handrail-setup/SKILL.md").read_text("utf-8")
    named = set(re.findall(r"`handrail ([a-z]+)", skill))
    offered = set(re.findall(r"^  ([a-z]+)  ", handrail.run("--help").stdout, re.MULTILINE))
    assert "connect" in named
    assert named <= offered

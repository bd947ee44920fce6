"""Reads the labelled files in this folder."""

from typing import NamedTuple

from handrail_core.models.classifier import Skill


class Prompt(NamedTuple):
    level: str
    groups: str
    text: str
    section: str


def read_prompts(path):
    return [Prompt(*line.split(" ", 2), section) for section, line in _lines(path)]


def read_skill_cases(path):
    """Each prompt, the name of the skill that fits it or None, and all the skills."""
    skills = [Skill(*line.split(": ", 1)) for section, line in _lines(path) if section == "skills"]
    rows = [line.split(" ", 1) for section, line in _lines(path) if section == "prompts"]
    return [(text, None if name == "-" else name, skills) for name, text in rows]


def _lines(path):
    section = ""
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("["):
            section = line.strip("[]")
        elif not line.startswith("#"):
            yield section, line

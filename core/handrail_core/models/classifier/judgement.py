"""Judging a prompt: its complexity, the tools it needs and the skills that fit it."""

import time
from collections.abc import Mapping, Sequence
from concurrent.futures import wait
from typing import Literal, NamedTuple

from handrail_core.models.classifier import builtin, overlap, rules, system_one
from handrail_core.models.classifier.questions import Answer, Level, Noul
from handrail_core.models.classifier.skills import Skill
from handrail_core.models.classifier.system_one import DEADLINE_SECONDS, Project

TOOL_GROUPS = ("web", "shell", "edit", "read", "agents", "other")
SHORTLIST = 6
MOST_SKILLS = 3

LOW_BELOW = 0.4
HIGH_ABOVE = 0.7
GROUP_NEEDED = 0.35
SKILL_FITS = 0.6

COMPLEXITY = {
    "involved": Noul("Does `request` take several steps of work, such as a feature or a bug fix?"),
    "hard": Noul(
        "Does `request` need deep reasoning, such as system design, a hard algorithm, "
        "concurrency or an elusive bug?"
    ),
}
GROUPS = {
    "web": Noul("Does `request` need information from the internet?"),
    "shell": Noul("Does `request` need commands or tests to be run?"),
    "edit": Noul("Does `request` need files to be written or changed?"),
    "read": Noul("Does `request` need the project's files to be read or searched?"),
    "agents": Noul("Does `request` call for handing work to other agents?"),
    "other": Noul(
        "Does `request` need an outside system, such as a tracker, database, browser or cloud?"
    ),
}

_SHARE_FOR_SHORTLIST = 0.2
_SHARE_FOR_DEFAULT = 0.1

Answers = Mapping[str, Answer | None]


class Judgement(NamedTuple):
    complexity: Level | None = None
    """None when unsure, and for a follow-up."""
    tool_groups: tuple[str, ...] = TOOL_GROUPS
    """The groups to keep. One that was not judged is kept."""
    skills: tuple[str, ...] | None = None
    """Names, best first, at most three. Empty if none fits; None if that is still unanswered."""
    follow_up: bool = False
    """It says only "continue" or the like, so the session's level stands. Nothing was judged."""
    source: Literal["system_one", "builtin", "rules"] = "rules"
    """Who judged the complexity. Lower an output cap only on the word of `system_one`."""


def judge(
    prompt: str,
    skills: Sequence[Skill] = (),
    *,
    project: Project,
    tools: bool = True,
    seconds: float = DEADLINE_SECONDS,
) -> Judgement:
    """One batch to the System One model; the built-in model fills in what that leaves unknown.

    Leave out `skills` and pass `tools=False` after a conversation's first prompt: a local server
    takes longer with every question.
    """
    end = time.monotonic() + seconds
    if rules.is_follow_up(prompt):
        return Judgement(follow_up=True)
    cues = rules.cues(prompt)
    pending, shortlist = None, skills
    if len(skills) > SHORTLIST and system_one.can_answer(project):
        pending = builtin.MODEL.read(prompt, skills)
        early = _await(pending, end - seconds * (1 - _SHARE_FOR_SHORTLIST))
        order = early.shortlist if early else overlap.ranked(cues.asked, skills)
        shortlist = [skills[at] for at in order]
    offered = {f"skill_{at}": skill for at, skill in enumerate(shortlist[:SHORTLIST])}
    questions = COMPLEXITY | (GROUPS if tools else {})
    questions |= {name: _about(skill) for name, skill in offered.items()}
    left = end - time.monotonic() - seconds * _SHARE_FOR_DEFAULT
    answers = system_one.ask({"request": prompt}, questions, project=project, seconds=left)
    reading = None
    if not all(answers.values()):
        reading = _await(pending or builtin.MODEL.read(prompt, skills), end)
    complexity, source = _complexity(answers, reading, cues)
    groups = _groups(answers, reading) if tools else TOOL_GROUPS
    named = overlap.named(cues.asked, skills)
    return Judgement(complexity, groups, _skills(answers, offered, reading, named), False, source)


def judge_here(prompt: str) -> Judgement:
    """Its complexity by the built-in model, however long that takes. No server is asked."""
    if rules.is_follow_up(prompt):
        return Judgement(follow_up=True)
    reading = builtin.MODEL.read(prompt, ()).result()
    complexity, source = _complexity(dict.fromkeys(COMPLEXITY), reading, rules.cues(prompt))
    return Judgement(complexity, source=source)


def warm(skills: Sequence[Skill] = ()) -> None:
    """Get ready for a prompt that is about to come, as when a session starts. Returns at once."""
    if len(skills) > SHORTLIST or not system_one.can_answer():
        builtin.MODEL.read("", skills)


def _await(pending: builtin.Pending, end: float) -> builtin.Reading | None:
    return pending.result() if wait([pending], max(0, end - time.monotonic())).done else None


def _about(skill: Skill) -> Noul:
    question = f'Is the skill "{skill.name}" made for the task in `request`?'
    return Noul(f"{question} Its description: {skill.description}")


def _complexity(
    answers: Answers, reading: builtin.Reading | None, cues: rules.Cues
) -> tuple[Level | None, Literal["system_one", "builtin", "rules"]]:
    involved, hard = answers["involved"], answers["hard"]
    if involved and hard:
        is_low = max(involved.value, hard.value) < LOW_BELOW
        return "high" if hard.value > HIGH_ABOVE else "low" if is_low else "medium", "system_one"
    if reading:
        return reading.complexity, "builtin"
    return rules.level(cues), "rules"


def _groups(answers: Answers, reading: builtin.Reading | None) -> tuple[str, ...]:
    def is_kept(group: str) -> bool:
        if answer := answers[group]:
            return answer.value >= GROUP_NEEDED
        return not reading or group not in reading.spare_groups

    return tuple(filter(is_kept, TOOL_GROUPS))


def _skills(
    answers: Answers,
    offered: Mapping[str, Skill],
    reading: builtin.Reading | None,
    named: Sequence[Skill],
) -> tuple[str, ...] | None:
    fit = {skill.name: answer.value for key, skill in offered.items() if (answer := answers[key])}
    chosen = sorted((name for name in fit if fit[name] >= SKILL_FITS), key=lambda n: -fit[n])
    if not chosen and len(fit) < len(offered):
        if not (reading or named):
            return None
        chosen = [name for name in reading.skills if name not in fit] if reading else []
    return tuple(dict.fromkeys([*(skill.name for skill in named), *chosen]))[:MOST_SKILLS]

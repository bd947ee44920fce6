"""Judging a prompt: its complexity, the tools it needs and the skills that fit it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from handrail_core.classifier import rules, system_one
from handrail_core.classifier.questions import Noul
from handrail_core.classifier.skills import Skill
from handrail_core.classifier.system_one import DEADLINE_SECONDS, Project

Level = Literal["low", "medium", "high"]

TOOL_GROUPS = ("web", "shell", "edit", "read", "agents", "other")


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
    """Who judged the complexity. Never lower an output cap on the word of `builtin`."""


def judge(
    prompt: str,
    skills: Sequence[Skill] = (),
    *,
    project: Project,
    tools: bool = True,
    seconds: float = DEADLINE_SECONDS,
) -> Judgement:
    """One batch to the System One model; the built-in default fills in what that leaves unknown.

    Leave out `skills` and pass `tools=False` after a conversation's first prompt: a local server
    takes longer with every question.
    """
    if rules.is_follow_up(prompt):
        return Judgement(follow_up=True)
    question = Noul("Does `request` call for deep reasoning, such as design or hard debugging?")
    hard = system_one.ask({"request": prompt}, {"hard": question}, project=project, seconds=seconds)
    if answer := hard["hard"]:
        level: Level = "high" if answer.value > 0.7 else "low" if answer.value < 0.4 else "medium"
        return Judgement(level, source="system_one")
    return Judgement()


def warm(skills: Sequence[Skill] = ()) -> None:
    """Get ready for a prompt that is about to come, as when a session starts. Returns at once."""
    system_one.can_answer()

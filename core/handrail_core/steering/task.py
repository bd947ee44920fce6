"""What a session was last asked to do. Several reflexes read it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from handrail_core.models.classifier import Judgement, Level, Skill


@dataclass
class Task:
    text: str = ""  # scrubbed; a follow-up leaves it as it is
    level: Level | None = None
    judgement: Judgement = field(default_factory=Judgement)  # of the latest prompt
    skills: Sequence[Skill] = ()  # those that it was judged against
    wants_skills: bool = True  # until a prompt has been judged against them
    prompts: int = 0  # by a person; a resumed session has had at least one
    is_working: bool = False  # between a prompt and the end of its turn

"""Quick judgements: from the user's System One model, or else from the built-in model.

Every call here is synchronous, safe from any thread, and back within `seconds`. A failure is
never raised: it gives "unknown" (None), which must not be read as "no" or "safe". Text is scrubbed
and shortened here, and nothing is sent for an excluded `project`.

Verdicts and outages are remembered in memory, so call this from the app. A process that lives
for one hook would wait for a dead server every time.
"""

from handrail_core.models.classifier.judgement import (
    TOOL_GROUPS,
    Judgement,
    judge,
    judge_here,
    warm,
)
from handrail_core.models.classifier.questions import Answer, Choice, Level, Noul, Question, State
from handrail_core.models.classifier.rules import is_follow_up
from handrail_core.models.classifier.skills import Skill, read_skills
from handrail_core.models.classifier.system_one import DEADLINE_SECONDS, ask, can_answer

__all__ = [
    "DEADLINE_SECONDS",
    "TOOL_GROUPS",
    "Answer",
    "Choice",
    "Judgement",
    "Level",
    "Noul",
    "Question",
    "Skill",
    "State",
    "ask",
    "can_answer",
    "is_follow_up",
    "judge",
    "judge_here",
    "read_skills",
    "warm",
]

"""Chat checks: the reflection model answers the questions that can wait.

Both functions here run in a child process, so that the app loads no price table for them.
"""

from typing import TYPE_CHECKING

from handrail_core.models.checks import Check, Evidence

if TYPE_CHECKING:
    from handrail_core.models.checks.probe import Score
    from handrail_core.steering.later import Outcome


def answer(check: Check, evidence: Evidence) -> "Outcome":
    from handrail_core.runtime.chat_checks import calls

    return calls.answer(check, evidence)


def probe() -> dict[str, "Score"]:
    from handrail_core.runtime.chat_checks import calls

    return calls.score_all()

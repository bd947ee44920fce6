"""A command that fails the same way in session after session."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from handrail_core.base.wording import counted
from handrail_core.findings.patterns import commands
from handrail_core.findings.patterns.history import Call, History
from handrail_core.findings.patterns.pattern import (
    Case,
    Pattern,
    Period,
    Summary,
    has_results,
    sessions_in,
)
from handrail_core.history.tasks import project_label
from handrail_core.privacy.scrub import clip

FEWEST_SESSIONS = 3

_CAUSES = {"not_found": "not found", "no_such_path": "no such path", "denied": "permission denied"}
_LONGEST_REFUSAL = 500  # characters; a test runner that printed more did start
_NEXT_CALLS = 3


def find(history: History) -> Iterator[Case]:
    for thread in history.threads:
        failures = defaultdict(list)
        for position, call in enumerate(thread.calls):
            if call.error in _CAUSES and _never_started(call):
                failures[thread.session.relative(call.subject), _CAUSES[call.error]].append(
                    position
                )
        for (command, cause), places in failures.items():
            calls = [thread.calls[position] for position in places]
            detail = f"{cause.capitalize()}, {counted(len(calls), 'time')}"
            if remedy := _worked_next(command, thread.calls[places[-1] + 1 :][:_NEXT_CALLS]):
                detail += f"; what worked next: {thread.session.relative(remedy)}"
            group = f"{thread.session.project} {command} {cause}"
            charges = thread.requests_that_issued_only(calls)
            yield Case(group, thread, calls[0].task, calls[0].at, detail, charges, command)


def _never_started(call: Call) -> bool:
    purpose = commands.purpose(call)
    if purpose == "test":
        return call.error != "no_such_path" and (call.size or 0) <= _LONGEST_REFUSAL
    return call.action == "shell" and bool(call.subject) and purpose != "look"


def _worked_next(command: str, later: list[Call]) -> str:
    words = {word for word in command.split() if not word.startswith("-")}
    worked = (call.subject for call in later if call.action == "shell" and call.failed == 0)
    return next((one for one in worked if one != command and words & set(one.split())), "")


def summarize(cases: list[Case], period: Period) -> Summary | None:
    if (sessions := sessions_in(cases)) < FEWEST_SESSIONS:
        return None
    command, project = cases[0].subject, cases[0].thread.session.project
    cause = cases[0].detail.partition(",")[0].lower()
    name = project_label(project)
    remedies = Counter(case.detail.partition("what worked next: ")[2] for case in cases)
    remedy = next((one for one, times in remedies.most_common() if one and times > 1), "")
    return Summary(
        f"`{clip(command, 80)}` failed in {sessions} sessions of {name}: {cause}.",
        "Write down what works, so that each session need not find out again.",
        f"Use `{remedy}`, not `{command}`." if remedy else f"Do not run `{command}` here: {cause}.",
        project=project,
    )


PATTERN = Pattern(
    "Recurring failure",
    "The same command fails as not found, no such path or denied in three or more sessions of a "
    "project. Failing tests and searches do not count.",
    "The whole cost of each request that issued only those calls.",
    find,
    summarize,
    can_assess=has_results,
    needs="tool results",
    per="tool calls",
)

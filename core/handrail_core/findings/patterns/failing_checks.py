"""Lint, format and type checks that fail after the agent's edits, and failures left to the user."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from handrail_core.base.wording import counted, times
from handrail_core.findings.patterns import shell
from handrail_core.findings.patterns.history import Call, History, Prompt, Thread
from handrail_core.findings.patterns.pattern import Case, Pattern, Period, Summary, sessions_in
from handrail_core.history.tasks import project_label

FEWEST_SESSIONS = 3
MOST_REPAIRS = 6  # requests; a longer stretch is other work

Kind = Literal["format", "lint", "types", "test"]

_RUNNER = (
    r"(?:(?:mise|npm|pnpm|yarn|bun|deno|uv|poetry|pdm|hatch|pixi|composer|turbo|nx)(?: run| exec)?"
    r"|npx|bunx|uvx|make|just|task|rake|go|cargo|mix|dotnet|swift|bundle exec|python3? -m"
    r"|\./gradlew|mvn) "
)
_NAMES: dict[Kind, str] = {
    "format": r"fmt|format|gofmt|gofumpt|prettier|black|isort|rustfmt|ruff format|spotless\w*",
    "lint": r"lint|(?:es|py|style|swift|kt|ox|golangci-)lint|ruff|flake8|clippy|vet|rubocop|biome"
    r"|shellcheck|pre-commit|credo|check",
    "types": r"type-?check|tsc|mypy|pyright|phpstan",
    "test": r"tests?|pytest|jest|vitest|rspec|phpunit|tox",
}
_FORMS = {  # `test` with no runner before it is the shell's own
    kind: re.compile(rf"(?!test )(?:{_RUNNER}|\S*/)?(?:{names})(?:[:_-][\w:-]+)?(?: |$)")
    for kind, names in _NAMES.items()
}
_HINT = re.compile("|".join(_NAMES.values()))
_CHECK = r"(?:\w*lint\w*|fmt|formatting|type ?check\w*|tsc|mypy|tests?|checks|ci|build)\b"
_REPORTED = re.compile(
    rf"(?i)\bfix (?:the |all |these |failing )*(?:\w+ )?{_CHECK}"
    rf"|\b{_CHECK}\W*(?:\w+ ){{0,3}}(?:fail(?:s|ing|ed|ures?)?|errors)\b|^\W*(?:--- FAIL|FAILED)\b"
)
_REPORT_OPENS = 80  # characters
_OF_STYLE = re.compile(r"(?i)lint|fmt|format|type ?check|tsc|mypy")


class _Run(NamedTuple):
    checks: dict[Kind, str]
    is_told: bool  # its exit status is the checks' own, and not a pipe's


@lru_cache(1 << 14)
def _run(command: str) -> _Run:
    checks: dict[Kind, str] = {}
    is_told = True
    for words, then in shell.steps(command) if _HINT.search(command) else ():
        text = shlex.join(words)
        if kind := next((kind for kind, form in _FORMS.items() if form.match(text)), None):
            checks[kind] = text
        is_told &= then in ("&&", "") and (kind is not None or words[0] == "cd")
    return _Run(checks, is_told and "test" not in checks)


def find(history: History) -> Iterator[Case]:
    for thread in history.threads:
        yield from _failures(thread)
        for prompt in thread.prompts if thread.is_users else ():
            if is_report(prompt):
                detail, subject = "You reported it", prompt.text.strip().partition("\n")[0]
                case = Case(thread.session.project, thread, prompt.task, prompt.at, detail)
                case.subject, case.charges = subject, thread.charges_of_task(prompt.task)
                case.by_user = True
                yield case


def is_report(prompt: Prompt) -> bool:
    return prompt.source == "typed" and bool(_REPORTED.search(prompt.text[:_REPORT_OPENS]))


def _failures(thread: Thread) -> Iterator[Case]:
    """A stretch of failures, up to the next run that does not fail, is one case."""
    has_edited, failed = False, list[Call]()
    for call in thread.calls:
        has_edited |= call.action == "edit" and not call.failed
        if not has_edited or call.action != "shell" or call.error:
            continue
        run = _run(call.subject)
        if run.checks.keys() - {"test"}:
            if call.failed and run.is_told:
                failed.append(call)
            elif failed:
                yield _case(thread, failed, call)
                failed = []
    if failed:
        yield _case(thread, failed, failed[-1])


def _case(thread: Thread, failed: list[Call], end: Call) -> Case:
    first = failed[0]
    start = thread.positions.get(first.request, len(thread.requests)) + 1
    following = thread.requests[start : start + MOST_REPAIRS * len(failed)]
    repairs = [one for one in following if one.task == first.task and one.at <= end.at]
    detail = f"Failed {times(len(failed))}; {counted(len(repairs), 'request')} followed"
    charges = [(request.key, request.cost) for request in repairs]
    check = thread.session.relative(list(_run(first.subject).checks.values())[-1])
    return Case(thread.session.project, thread, first.task, first.at, detail, charges, check)


def _usual_commands(period: Period, project: str) -> dict[Kind, str]:
    """Of each kind, the one that was run in most sessions, if in more than one."""
    runs: dict[Kind, set[tuple[str, int]]] = defaultdict(set)
    for thread in period.history.threads:
        for call in thread.calls if thread.session.project == project else ():
            if call.action == "shell" and call.at >= period.since and not call.error:
                for kind, text in _run(call.subject).checks.items():
                    runs[kind].add((thread.session.relative(text), thread.session.id))
    counts = {kind: Counter(text for text, _ in sorted(runs[kind])) for kind in _NAMES}
    return {
        kind: text
        for kind, its in counts.items()
        for text, count in its.most_common(1)
        if count > 1
    }


def summarize(cases: list[Case], period: Period) -> Summary | None:
    project = cases[0].group
    if sessions_in(cases) < FEWEST_SESSIONS or not (usual := _usual_commands(period, project)):
        return None
    reports, failures = ([one for one in cases if one.by_user is is_it] for is_it in (True, False))
    if sum(not _OF_STYLE.search(case.subject) for case in reports) < 2:
        usual.pop("test", None)  # tests that fail while the agent works are its normal course
    if not usual:
        return None
    facts = []
    if failures:
        [(check, _)] = Counter(case.subject for case in failures).most_common(1)
        sessions = sessions_in([case for case in failures if case.subject == check])
        where = f"{counted(sessions, 'session')} of {project_label(project)}"
        facts.append(f"`{check}` failed after the agent's edits in {where}.")
    if reports:
        facts.append(f"You had to report a failing check {times(len(reports))}.")
    return Summary(
        " ".join(facts),
        "Have the agent run the checks as it goes, and before it hands work back.",
        f"After each change to the code, and before you commit or say that you are done, run "
        f"`{' && '.join(usual.values())}` and fix what it reports.",
        project=project,
        quotes=[case.subject for case in reports],
    )


PATTERN = Pattern(
    "Checks that keep failing",
    "In three or more sessions of a repository, a lint, format or type check failed after an edit, "
    "or you reported a failing check. A run whose status was lost in a pipe is not counted.",
    "The requests from a failure to the next run that did not fail, six for each failure at most, "
    "and the turns that you began with a report. It is spend; no saving is claimed.",
    find,
    summarize,
    is_waste=False,
    per="prompts",
)

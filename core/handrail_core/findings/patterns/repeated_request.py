"""A job that is asked for in session after session, in whatever words."""

import json
import re
import shlex
from collections import Counter
from collections.abc import Iterator

from handrail_core.base.wording import counted
from handrail_core.findings import sayings
from handrail_core.findings.patterns import failing_checks, grouping, remarks, shell
from handrail_core.findings.patterns.grouping import Said
from handrail_core.findings.patterns.history import History
from handrail_core.findings.patterns.pattern import (
    Case,
    Pattern,
    Period,
    Summary,
    main_project,
    sessions_in,
)
from handrail_core.findings.patterns.remarks import Remark

FEWEST_SESSIONS = 4
NEAR, VERY_NEAR = 0.7, 0.8  # in meaning: with the same verb, and with any
MOST_STEPS, MOST_WORDINGS = 6, 4

# First words that begin a question, a statement, a reply or a rule, and no job.
_NO_JOB = re.compile(
    r"(?:wh\w+|how|is|are|was|were|does|did|do|don|dont|has|have|can|could|should|would|will|i|we"
    r"|you|it|its|this|that|these|those|there|the|a|an|my|in|on|for|if|not|no|never|always|use"
    r"|avoid|stop|keep|go|continue|proceed|try|option|thanks?|looks?|sounds|lgtm|same|all|one"
    r"|take|reply|explain|tell|show|help|\d+)(?:[’']\w+)?|.*[^\w’'-].*"
)
_WHOLE_JOBS = ("commit", "push", "deploy", "release", "rebase", "ship", "publish", "review")
_FOLLOW_THROUGH = sayings.read("tests docs documentation changelog readme").words
_A_WAY_OF_WORKING = re.compile(r"\b(?:before|first|without|whenever|every time)\b")
_FOR_THIS = re.compile(r" (?:for|to) (?:this|that|it)$")
_SUBCOMMAND = re.compile(r"[a-z][\w:-]*")
_GROUNDWORK = ("cd", "ls", "cat", "head", "tail", "grep", "rg", "echo", "find", "wc", "sed", "jq")


def find(history: History) -> Iterator[Case]:
    said = [
        Said(remark, thread, prompt.task, prompt.at)
        for thread, prompt in remarks.typed_prompts(history)
        if not failing_checks.is_report(prompt)
        for remark in remarks.read(prompt.text)
        if not _NO_JOB.fullmatch(remark.verb)
    ]
    for lead, group in grouping.gather(said, _names_a_job, _agrees, _is_enough, NEAR):
        for remark, thread, task, at, _ in group:
            case = Case(str(group[0].task), thread, task, at, "", subject=remark.typed)
            case.charges, case.by_user, case.evidence = thread.charges_of_task(task), True, lead
            yield case


def _is_enough(lead: Remark, group: list[Said]) -> bool:
    """A lead with a word that few of the others have is about one day's work."""
    uses = Counter(word for one in group for word in one.remark.words)
    is_typical = all(3 * uses[word] >= len(group) for word in lead.words)
    return is_typical and grouping.spread(group) >= FEWEST_SESSIONS


def _names_a_job(said: Said) -> bool:
    """A request such as "fix it" or "implement 2" means something new each time."""
    remark = said.remark
    return any(not word.isdigit() for word in remark.words) or remark.verb in _WHOLE_JOBS


def _agrees(lead: Remark, other: Remark, nearness: float) -> bool:
    if grouping.are_opposed(lead, other):
        return False
    if other.verb != lead.verb:
        return nearness >= VERY_NEAR
    if not lead.words:
        return len(other.words) <= (0 if lead.verb == "review" else 2)
    shared = set(lead.words).intersection(other.words[: len(lead.words) + 2])
    return nearness >= NEAR or 3 * len(shared) >= 2 * len(lead.words)


def summarize(cases: list[Case], period: Period) -> Summary | None:
    if (sessions := sessions_in(cases)) < FEWEST_SESSIONS:
        return None
    lead, project = cases[0].evidence, main_project(cases)
    wordings = [text for text, _ in Counter(case.subject for case in cases).most_common()]
    observation = (
        f"You asked for “{lead.text}”, in these words or others, {counted(len(cases), 'time')} in "
        f"{sessions:,} sessions."
    )
    if line := _as_instruction(lead):
        advice = "Make it a standing instruction, so that you need not ask."
        return Summary(observation, advice, line, project=project, quotes=wordings)
    name = _name(lead)
    return Summary(
        observation,
        f"Make it a skill, `{name}`, so that it is done the same way each time.",
        _draft(name, lead, wordings, _usual_steps(cases)),
        is_instruction=False,
        project=project,
        quotes=wordings,
        skill=name,
    )


def _as_instruction(lead: Remark) -> str:
    """Empty for a job that should wait until it is asked for."""
    if _A_WAY_OF_WORKING.search(lead.text) and lead.verb not in _WHOLE_JOBS:
        return remarks.as_sentence(lead)
    if lead.verb in ("add", "update") and _FOLLOW_THROUGH.intersection(lead.words[:1]):
        job = _FOR_THIS.sub("", f"{lead.text[0].lower()}{lead.text[1:]}")
        return f"Whenever you change behaviour, {job} without being asked."
    return ""


def _name(lead: Remark) -> str:
    """It always has two words, which keeps it from hiding one of an agent's own commands."""
    stems = tuple(word.lstrip("!") for word in lead.words)
    first, *typed = re.findall(r"[a-z0-9]+", lead.text.lower()) or ["usual"]
    words = [word for word in typed if word.startswith(stems)][:3] or ["changes"]
    verb = "review" if first in ("take", "have", "look", "go", "double") else first
    return "-".join([verb, *words])[:60].rstrip("-")


def _usual_steps(cases: list[Case]) -> list[str]:
    """The commands of a third or more of those turns, without arguments, in their usual order."""
    places: dict[str, list[float]] = {}
    for case in cases:
        calls = (one for one in case.thread.calls if one.task == case.task and not one.failed)
        lines = (one.subject.partition("\n")[0] for one in calls if one.action == "shell")
        steps = (step for line in lines for step in shell.steps(line.partition(' "$(')[0]))
        heads = list(dict.fromkeys(filter(None, (_head(step.words) for step in steps))))
        for position, head in enumerate(heads):
            places.setdefault(head, []).append(position / len(heads))
    usual = sorted(places, key=lambda head: -len(places[head]))[:MOST_STEPS]
    usual = [head for head in usual if 3 * len(places[head]) >= len(cases)]
    return sorted(usual, key=lambda head: sum(places[head]) / len(places[head]))


def _head(words: tuple[str, ...]) -> str:
    words = ("git", *words[3:]) if words[:2] == ("git", "-C") else words
    most = 2 if words[0] == "git" else 3
    length = next((at for at, word in enumerate(words) if not _SUBCOMMAND.fullmatch(word)), most)
    return "" if words[0] in _GROUNDWORK else shlex.join(words[: min(length, most)])


def _draft(name: str, lead: Remark, wordings: list[str], steps: list[str]) -> str:
    job = remarks.as_sentence(lead)
    description = json.dumps(f"{job} Use only when the user asks for this.", ensure_ascii=False)
    lines = ["---", f"name: {name}", f"description: {description}", "---", "", job]
    if steps:
        lines += ["", "The usual steps:", ""]
        lines += [f"{number}. `{step}`" for number, step in enumerate(steps, 1)]
    lines += ["", "Earlier requests, as examples. Do only what is asked this time.", ""]
    plainest = sorted(wordings, key=len)[:MOST_WORDINGS]  # the longer hold one day's details
    return "\n".join([*lines, *(f"- {text}" for text in plainest)])


PATTERN = Pattern(
    "Repeated request",
    "You typed a request for the same job in four or more sessions. What a program sent, and what "
    "you pasted, do not count.",
    "The cost of those turns. It is spend; no saving is claimed.",
    find,
    summarize,
    is_waste=False,
    is_habit=True,
    can_assess=lambda thread, history: True,
    per="prompts",
    share=0,
)

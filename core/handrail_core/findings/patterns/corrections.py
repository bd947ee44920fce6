"""What the user has to tell the agent again: on refusing a call, on stopping it, or as a rule."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from handrail_core.base.wording import counted, few
from handrail_core.findings.patterns import grouping, remarks
from handrail_core.findings.patterns.grouping import Said
from handrail_core.findings.patterns.history import Call, History, Thread
from handrail_core.findings.patterns.pattern import (
    Case,
    Pattern,
    Period,
    Summary,
    main_project,
    sessions_in,
)
from handrail_core.findings.patterns.remarks import Remark
from handrail_core.privacy.scrub import clip

FEWEST_TIMES, FEWEST_SESSIONS = 3, 2
FEWEST_ASSORTED = 8
NEAR = 0.6
MOST_QUOTED = 15

_REFUSAL, _INTERRUPTION, _RULE = "On refusing a call", "After you interrupted", "In a prompt"
_OBJECTS = re.compile(r"(?i)\W*(?:no\b(?! need| worries| problem)|nope|stop|again\b|i (?:said|told))")
_IS_RULE = re.compile(
    r"(?i)(?:always|never|do not|don[’']?t|avoid|use|prefer|make sure|keep|only|stop \w+ing)\b"
)
_NO_ORDER = re.compile(
    r"(?i)(?:wh\w+|how|is|are|was|does|did|do (?:we|you)|this|that|it|the|there|continue|go on"
    r"|keep going|carry on|try|i (?:think|mean|guess|am|was|have|just)|i[’']m)\b"
)
_ACT = re.compile(r"\b(git (?:commit|push|stash|rebase|merge|checkout|reset)|gh pr (?:create|merge))\b")


def find(history: History) -> Iterator[Case]:
    refused = [(thread, call) for thread in history.threads for call in thread.calls if call.reason]
    calls, placed = {call.at: call for _, call in refused}, set()
    for lead, group in grouping.gather(list(_said(history)), _gives_an_order, _agrees, NEAR):
        for remark, thread, task, at, how in group if _recurs(group) else ():
            call = calls.get(at) if how == _REFUSAL else None
            case = _refusal(str(group[0].at), thread, call) if call else None
            case = case or Case(str(group[0].at), thread, task, at, how, by_user=True)
            case.subject, case.evidence = remark.typed, remarks.as_sentence(lead)
            placed.add(at)
            yield case
    yield from _by_act([(thread, call) for thread, call in refused if call.at not in placed])


def _said(history: History) -> Iterator[Said]:
    for thread in history.threads:
        for call in thread.calls:
            for remark in remarks.read(call.reason) if call.reason else ():
                yield Said(remark, thread, call.task, call.at, _REFUSAL)
    for thread, prompt in remarks.typed_prompts(history):
        has_stopped = prompt.follows == "interruption"
        for remark in remarks.read(prompt.text):
            if has_stopped or _OBJECTS.match(prompt.text) or _IS_RULE.match(remark.text):
                how = _INTERRUPTION if has_stopped else _RULE
                yield Said(remark, thread, prompt.task, prompt.at, how)


def _gives_an_order(remark: Remark) -> bool:
    is_denial = any(word.startswith("!") for word in remark.words)
    return len(remark.words) > (not is_denial) and not _NO_ORDER.match(remark.text)


def _agrees(lead: Remark, other: Remark, nearness: float) -> bool:
    if not other.words or grouping.are_opposed(lead, other):
        return False
    shared = set(lead.words) & set(other.words)
    fewest = min(len(lead.words), len(other.words))
    is_same_denial = lead.words[0].startswith("!") and lead.words[0] in other.words[:2]
    return nearness >= NEAR or is_same_denial or len(shared) >= max(2, fewest / 2)


def _recurs(group: list[Said]) -> bool:
    """Two are enough where each was the reason for a refusal."""
    is_enough = len(group) >= FEWEST_TIMES or all(one.how == _REFUSAL for one in group)
    return is_enough and len({one.thread.session.id for one in group}) >= FEWEST_SESSIONS


def _refusal(group: str, thread: Thread, call: Call) -> Case:
    detail = f"{_REFUSAL} to {call.name}"
    charges = thread.requests_that_issued_only([call])
    return Case(group, thread, call.task, call.at, detail, charges, call.reason, by_user=True)


def _by_act(refused: list[tuple[Thread, Call]]) -> Iterator[Case]:
    """The reasons differ, but the same act may be what is refused each time."""
    acts = defaultdict(list)
    for thread, call in refused:
        found = _ACT.search(call.subject) if call.action == "shell" else None
        acts[found[1] if found else ""].append((thread, call))
    for act, its in acts.items():
        is_theme = act and len(its) >= FEWEST_TIMES
        for thread, call in its:
            case = _refusal(act if is_theme else f"in {thread.session.project}", thread, call)
            case.evidence = f"Run `{act}` only when I ask for it." if is_theme else ""
            yield case


def summarize(cases: list[Case], period: Period) -> Summary | None:
    if (sessions := sessions_in(cases)) < FEWEST_SESSIONS:
        return None
    quotes = list(dict.fromkeys(case.subject for case in sorted(cases, key=lambda one: -one.at)))
    times, project = f"{len(cases):,} times in {sessions:,} sessions", main_project(cases)
    if line := cases[0].evidence:
        observation = f"You corrected the agent on the same point {times}: “{clip(line[:-1], 100)}”."
        advice = "Write it down once, and the agent reads it in every session."
        return Summary(observation, advice, line, project=project, quotes=quotes)
    if len(cases) < FEWEST_ASSORTED:
        return None
    tools = Counter(case.detail.removeprefix(f"{_REFUSAL} to ") for case in cases).most_common()
    listed = "".join(f"\n- {clip(' '.join(text.split()), 200)}" for text in quotes[:MOST_QUOTED])
    return Summary(
        f"You refused {counted(len(cases), 'call')} with a reason, each a different one, in "
        f"{sessions:,} sessions: {few([f'{count} to {name}' for name, count in tools], 3)}.",
        "Some may be standing preferences. Give the agent this, and keep what you agree with.",
        "I gave these reasons for turning down your work. Propose lines for the instruction file "
        f"for those that will hold in future:{listed}",
        is_instruction=False,
        project=project,
    )


PATTERN = Pattern(
    "Corrections",
    "You made the same point three times, in two or more sessions: on refusing a call, after "
    "interrupting, or as a rule in a prompt. Two refusals are enough. Or you gave eight different "
    "reasons for refusals in one repository.",
    "The whole cost of each request that issued only a refused call. It is spend.",
    find,
    summarize,
    is_waste=False,
    is_habit=True,
    can_assess=lambda thread, history: True,
    per="prompts",
)

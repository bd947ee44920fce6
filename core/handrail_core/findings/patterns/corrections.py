"""What the user has to tell the agent again: on refusing a call, on stopping it, or as a rule."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from handrail_core.base.wording import counted, few, times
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
FAIRLY_NEAR, NEAR, VERY_NEAR = 0.45, 0.62, 0.7
MOST_QUOTED = 15

_REFUSAL, _INTERRUPTION, _RULE = "On refusing a call", "After you interrupted", "In a prompt"
_OBJECTS = re.compile(
    r"(?i)\W*(?:no\b(?! need| worries| problem)|nope|stop|again\b|i (?:said|told))"
)
_IS_RULE = re.compile(
    r"(?i)(?:always|never|do not|don[’']?t|avoid|use|prefer|make sure|keep|only|stop \w+ing)\b"
)
_CONTRASTS = re.compile(r"(?i)\b(?:not|don[’']?t|never|always|instead|rather|before|only)\b")
_NO_ORDER = re.compile(
    r"(?i)\W|.*\"|(?:wh\w+|how|is|are|was|does|did|do (?:we|you)|this|that|it|the|there"
    r"|continue|go on|keep going|carry on|try|i (?:think|mean|guess|am|was|have|just)|i[’']m)\b"
)
_ACT = re.compile(
    r"\b(git (?:commit|push|stash|rebase|merge|checkout|reset)|gh pr (?:create|merge))\b"
)


def find(history: History) -> Iterator[Case]:
    refused = {
        (call.at, thread.session.id): (thread, call)
        for thread in history.threads
        for call in thread.calls
        if call.reason
    }
    said = list(_said(history))
    for lead, group in grouping.gather(said, _gives_an_order, _agrees, _recurs, FAIRLY_NEAR):
        name = str(group[0].occasion)  # which later ones do not change
        for one in group:
            if refusal := refused.pop(one.occasion, None):
                case = _refusal(name, *refusal)
            else:
                case = Case(name, one.thread, one.task, one.at, one.how, by_user=True)
            case.subject, case.evidence = one.remark.typed, remarks.as_sentence(lead)
            yield case
    yield from _by_act(list(refused.values()))


def _said(history: History) -> Iterator[Said]:
    for thread in history.threads:
        for call in thread.calls:
            for remark in remarks.clauses(call.reason) if call.reason else ():
                yield Said(remark, thread, call.task, call.at, _REFUSAL)
    for thread, prompt in remarks.typed_prompts(history):
        has_stopped = prompt.follows == "interruption"
        for remark in remarks.read(prompt.text):
            if has_stopped or _OBJECTS.match(prompt.text) or _is_rule(remark):
                how = _INTERRUPTION if has_stopped else _RULE
                yield Said(remark, thread, prompt.task, prompt.at, how)


def _is_rule(remark: Remark) -> bool:
    is_request = remark.verb == "use" and remark.typed.lower().startswith(("can ", "could "))
    return bool(_IS_RULE.match(remark.text)) and not is_request


def _gives_an_order(said: Said) -> bool:
    """After an interruption, most people just say what to do next, which is no rule."""
    text, words = said.remark.text, said.remark.words
    is_rule = said.how == _REFUSAL or _is_rule(said.remark) or _CONTRASTS.search(text)
    return bool(is_rule and words) and not _NO_ORDER.match(text)


def _agrees(lead: Remark, other: Remark, nearness: float) -> bool:
    if not other.words or grouping.are_opposed(lead, other):
        return False
    own, its = set(lead.words), set(other.words)
    shared = len(own & its)
    if lead.denied:
        if lead.denied not in its:
            return nearness >= VERY_NEAR
        if nearness >= FAIRLY_NEAR or 2 * shared >= min(len(own), len(its)):
            return True
    if len(own) == 1:
        return own == its or (bool(shared) and nearness >= FAIRLY_NEAR)
    return nearness >= NEAR or (
        shared >= 2 and 3 * shared >= 2 * len(own) and len(its) <= 4 * shared
    )


def _recurs(lead: Remark, group: list[Said]) -> bool:
    """The very same words may only have been sent again, when a session was restarted."""
    wordings, sessions = len({one.remark.typed for one in group}), grouping.spread(group)
    fewest = 2 if all(one.how == _REFUSAL for one in group) else FEWEST_TIMES
    return sessions >= FEWEST_TIMES or (sessions >= FEWEST_SESSIONS and wordings >= fewest)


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
    often, project = f"{times(len(cases))} in {sessions:,} sessions", main_project(cases)
    if line := cases[0].evidence:
        observation = (
            f"You corrected the agent on the same point {often}: “{clip(line[:-1], 100)}”."
        )
        advice = "Write it down once, and the agent reads it in every session."
        return Summary(observation, advice, line, project=project, quotes=quotes)
    if len(cases) < FEWEST_ASSORTED:
        return None
    tools = Counter(case.detail.removeprefix(f"{_REFUSAL} to ") for case in cases).most_common()
    listed = "".join(f"\n- {clip(' '.join(text.split()), 200)}" for text in quotes[:MOST_QUOTED])
    return Summary(
        f"You refused {counted(len(cases), 'call')} with a reason, on no one theme, in "
        f"{sessions:,} sessions: {few([f'{count} to {name}' for name, count in tools], 3)}.",
        "Some may be standing preferences. Give the agent this, and keep what you agree with.",
        "I gave these reasons for turning down your work. Propose lines for the instruction file "
        f"for those that will hold in future:{listed}",
        is_instruction=False,
        project=project,
        weight=0.3,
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

"""Calls that take no time, left waiting for the user's approval."""

import re
from collections import Counter
from collections.abc import Iterator

from handrail_core.base.clock import HOUR, SECOND
from handrail_core.base.wording import counted, few, roughly
from handrail_core.findings.patterns import cache, commands, harmless, shell
from handrail_core.findings.patterns.harmless import Rule
from handrail_core.findings.patterns.history import Call, History, Thread
from handrail_core.findings.patterns.pattern import Case, Pattern, Period, Summary, sessions_in

SHORTEST, LONGEST = 30 * SECOND, HOUR  # past an hour, the user was away in any case
FEWEST_WAITS, FEWEST_APPROVALS = 3, 3
MOST_RULES = 12

_EDIT = "Edit"
_ELSEWHERE = re.compile(r"[/~$]|\.\.(?:/|$)|[A-Za-z]:[/\\]")


def find(history: History) -> Iterator[Case]:
    for thread in history.threads:
        unasking = history.agents.levers(thread.session.agent).unasking_modes
        for calls in thread.calls_by_request.values():
            first, waited = calls[0], cache.time_in(calls)
            may_have_asked = waited >= SHORTEST and first.request and first.mode not in unasking
            if may_have_asked and all(map(_is_instant, calls)):
                yield _case(thread, calls, waited)


def _is_instant(call: Call) -> bool:
    if call.outcome not in ("ok", "failed"):  # a refusal's time went on reading and typing
        return False
    if call.action == "shell":
        steps = shell.steps(call.subject)
        return bool(steps) and all(map(harmless.is_instant, steps))
    return call.action in ("edit", "read")


def _case(thread: Thread, calls: list[Call], waited: int) -> Case:
    call = next((one for one in calls if one.action != "read"), calls[0])
    kind = _EDIT if call.action == "edit" else "Call"
    lost = cache.lost_after(thread, call) if waited > cache.SHORT_LIFE else None
    detail = f"{kind} waited {roughly(waited)}{', and the cache went cold' * bool(lost)}"
    charges, subject = (
        [lost.charge()] if lost else [],
        thread.session.relative(commands.shown(call)),
    )
    case = Case(thread.session.agent, thread, call.task, call.at, detail, charges, subject)
    case.lost_ms, case.evidence = min(waited, LONGEST), call
    return case


def _rules_for(case: Case) -> set[Rule]:
    """Empty unless rules would have spared the whole wait."""
    steps = shell.steps(case.subject) if case.evidence.action == "shell" else ()
    rules = {harmless.rule_for(step) for step in steps if step.words[0] != "cd"}
    is_elsewhere = any(_ELSEWHERE.match(word) for step in steps for word in step.words)
    return set() if is_elsewhere or None in rules else set(filter(None, rules))


def _worth_allowing(cases: list[Case], history: History) -> list[Rule]:
    """Those that were waited for, ran often, and were never in a command that was turned down."""
    ran, refused = list[str](), list[str]()
    for thread in history.threads:
        for call in thread.calls if thread.session.agent == cases[0].group else ():
            if call.action == "shell":
                parts = [f"{part.strip()} " for part in re.split(r"[;&|\n]", call.subject)]
                (refused if call.outcome in ("refused", "denied") else ran).extend(parts)

    def count(rule: Rule, parts: list[str]) -> int:
        return sum(part.startswith(f"{rule.command} ") for part in parts)

    waited: Counter[Rule] = Counter()
    for case in cases:
        waited.update(dict.fromkeys(sorted(_rules_for(case)), case.lost_ms))
    rules = (rule for rule, _ in waited.most_common() if not count(rule, refused))
    return [rule for rule in rules if count(rule, ran) >= FEWEST_APPROVALS][:MOST_RULES]


def summarize(cases: list[Case], period: Period) -> Summary | None:
    if len(cases) < FEWEST_WAITS:
        return None
    levers, rules = period.levers(cases), _worth_allowing(cases, period.history)
    cold = sum(bool(case.charges) for case in cases)
    observation = (
        f"Calls that take no time waited {_total(cases)} for your approval, "
        f"{len(cases):,} times in {counted(sessions_in(cases), 'session')}."
    ) + f" The cache went cold during {cold:,} of those waits." * bool(cold)
    advice, edited = [], (case for case in cases if case.evidence.action == "edit")
    if edits := [one for one in edited if one.evidence.mode != levers.accept_edits_mode]:
        advice.append(
            f"Edits were {_total(edits)} of it: {levers.accept_edits}, and review them afterwards."
        )
    if rules:
        spared = [case for case in cases if set() < _rules_for(case) <= set(rules)]
        names = few([f"`{rule.command}`" for rule in rules], 4)
        advice.append(f"You always approved {names}. Allowing those would spare {_total(spared)}.")
    else:
        advice.append("No command is both safe to allow for good and often waited for.")
    settings = [levers.allow(*rule) for rule in rules if levers.allow]
    return Summary(observation, " ".join(advice), is_instruction=False, settings=settings)


def _total(cases: list[Case]) -> str:
    return roughly(sum(case.lost_ms for case in cases))


def _is_timed(thread: Thread, history: History) -> bool:
    is_known = history.agents.levers(thread.session.agent).allow is not None
    is_timed = not thread.calls or any(call.ended_at for call in thread.calls)
    return is_known and is_timed and not thread.session.headless


PATTERN = Pattern(
    "Waits for approval",
    "An edit, a read or a command that ends at once took 30 seconds or more, three times. The "
    "logs do not record the question itself. Each wait counts for an hour at most.",
    f"Where the cache expired meanwhile: {cache.FORMULA}",
    find,
    summarize,
    can_assess=_is_timed,
    needs="a way to tell a wait for approval from a slow call",
    per="tool calls",
)

"""Nudges an agent that repeats itself. It never stops a call."""

import json
import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from handrail_core.base.recent import Recent
from handrail_core.contracts import events
from handrail_core.contracts.reflexes import LOOPS
from handrail_core.models import classifier
from handrail_core.models.checks import STUCK, Verdict
from handrail_core.privacy.scrub import clip, scrub
from handrail_core.steering.context import Context, Handlers
from handrail_core.steering.later import Note

WINDOW = 8
REPEATS = 3
QUIET_CALLS = 6  # after a nudge, before the same loop may get another
STUCK_FROM = 0.75
LONGEST_KEPT = 1000

_STUCK = classifier.Noul(STUCK.question)
_ADVICE = "Another try will not help. Find the cause, take a different approach, or ask the user."
_DURATION = re.compile(r"\b\d{1,6}\.\d{1,9} ?(?:ms|s|secs?|seconds)\b")
_WAITING_TOOL = re.compile(r"(?i)wait|sleep|poll|monitor|output$|stdin|status$|^process$")
_WAITING_COMMAND = re.compile(
    r"(?i)^tail |(?:^|[;&(\n]|\bdo )\s*(?:(?:start-)?sleep|wait|watch|pgrep|ps|jobs|squeue|gh run"
    r"|gh pr checks|glab ci|kubectl (?:get|wait|rollout|logs)|docker (?:compose )?(?:ps|logs))\b"
)
_UNDER_WAY = re.compile(
    r"(?i)\b(?:pending|queued|in[ _]progress|still (?:running|waiting|building)|not ready)\b"
    r"|\b(?:status|state)\W{1,4}(?:running|starting|waiting|building)\b"
)


class Step(NamedTuple):
    """A finished tool call."""

    call: int  # a hash of the tool and its arguments
    result: int  # a hash of the whole output
    subject: str  # these two are not scrubbed yet
    excerpt: str
    changed_files: bool
    waits: bool


@dataclass
class _Calls:
    steps: deque[Step] = field(default_factory=lambda: deque(maxlen=WINDOW))
    step_count: int = 0
    step_ids: Recent[str, None] = field(default_factory=lambda: Recent(64))
    quiet_until: Recent[int, int] = field(default_factory=lambda: Recent(16))  # by call
    unanswered: Recent[int, int] = field(default_factory=lambda: Recent(16))  # by call


def handlers() -> Handlers:
    return {events.Prompt: on_prompt, events.BeforeTool: before_tool, events.AfterTool: after_tool}


def on_prompt(event: events.Prompt, context: Context) -> None:
    if event.human:
        with context.session.state(_Calls) as seen:
            for memory in (seen.steps, seen.quiet_until, seen.unanswered):
                memory.clear()


def is_due(event: events.BeforeTool, context: Context) -> bool:
    """Whether this call may complete a loop. One that is refused is reported with no actions."""
    spellings = {hash(_spelled(call)) for call in (event.call, event.call._replace(actions=()))}
    with context.session.state(_Calls) as seen:
        return sum(step.call in spellings for step in seen.steps) >= REPEATS - 1


def before_tool(event: events.BeforeTool, context: Context) -> str | None:
    """Some agents report nothing after an edit that does not apply, so tries are counted too."""
    if not (event.takes_note and events.edited(event.call)):
        return None
    call = hash(_spelled(event.call))
    with context.session.state(_Calls) as seen:
        tries = seen.unanswered[call] = seen.unanswered.get(call, 0) + 1
    if tries % QUIET_CALLS != REPEATS:
        return None
    return _nudge(event, context, f"has been tried {tries} times and never applied")


def after_tool(event: events.AfterTool, context: Context) -> str | None:
    step = _step(event)
    with context.session.state(_Calls) as seen:
        if event.may_repeat and event.call.id in seen.step_ids:
            return None
        if not event.may_repeat:
            seen.step_ids[event.call.id] = None
        seen.unanswered.pop(step.call, None)
        seen.steps.append(step)
        seen.step_count += 1
        steps = _since_progress(list(seen.steps), event.failed)
        if seen.step_count < seen.quiet_until.get(step.call, 0) or _is_waiting(steps):
            return None
        results = [one.result for one in steps if one.call == step.call]
        if (same := results.count(step.result)) >= REPEATS:
            _hush(seen, steps)
    if same >= REPEATS:
        outcome = "failed the same way" if event.failed else "given the same result"
        return _nudge(event, context, f"has {outcome} {same} times in {len(steps)} calls")
    if len(results) >= REPEATS and context.can_check(STUCK):
        return _check_varying(event, steps, len(results), context)
    return None


def _step(event: events.AfterTool) -> Step:
    call, output = event.call, event.output
    return Step(
        call=hash(_spelled(call)),
        result=hash((event.failed, _DURATION.sub("", output))),
        subject=_subject(call),
        excerpt=clip(output, LONGEST_KEPT),
        changed_files=bool(events.edited(call)) and not event.failed,
        waits=any(_WAITING_COMMAND.search(command[:2000]) for command in events.commands(call))
        or (not event.failed and bool(_WAITING_TOOL.search(call.name)))
        or (not event.failed and len(output) < 1000 and bool(_UNDER_WAY.search(output))),
    )


def _spelled(call: events.ToolCall) -> str:
    """A command's description changes from one try to the next, and says nothing new."""
    if commands := [action for action in call.actions if isinstance(action, events.Shell)]:
        return repr([(" ".join(one.command.split()), one.cwd) for one in commands])
    return call.name + json.dumps(call.arguments, sort_keys=True)


def _subject(call: events.ToolCall) -> str:
    subject = " ".join(events.commands(call) or events.edited(call))
    words = (value for value in call.arguments.values() if isinstance(value, str))
    return clip(f"{call.name}: {subject or next(words, '')}", LONGEST_KEPT)


def _brief(text: str) -> str:
    return clip(" ".join(scrub(text).split()), 120)


def _since_progress(steps: list[Step], failed: bool) -> list[Step]:
    """A check that succeeds again after a new edit is no repeat. One that fails again is."""
    calls = [step.call for step in steps]
    edits = [at for at, one in enumerate(steps) if one.changed_files and calls.count(one.call) == 1]
    return steps[edits[-1] :] if edits and not failed else steps


def _is_waiting(steps: Sequence[Step]) -> bool:
    """The call itself waits, or a wait came between each two of its runs."""
    runs = [at for at, step in enumerate(steps) if step.call == steps[-1].call]
    pauses = [at for at, step in enumerate(steps) if step.waits]
    return steps[-1].waits or sum(at > runs[0] for at in pauses) >= max(1, len(runs) - 1)


def _hush(seen: _Calls, steps: Sequence[Step]) -> None:
    """Calls that alternate are one loop, and get one nudge."""
    calls = [step.call for step in steps]
    for call in calls:
        if calls.count(call) > 1:
            seen.quiet_until[call] = seen.step_count + QUIET_CALLS


def _check_varying(
    event: events.AfterTool, steps: Sequence[Step], runs: int, context: Context
) -> str | None:
    """A chat model costs more, so it is asked about one loop no more often than it may nudge."""
    what, is_same_prompt = f"has run {runs} times with no sign of progress", context.same_prompt()

    def late(verdict: Verdict) -> Note | None:
        return Note(_nudge(event, context, what), is_same_prompt) if verdict.is_yes else None

    calls = "\n".join(f"{_brief(step.subject)} gave: {_brief(step.excerpt)}" for step in steps)
    answer = context.ask({"calls": calls}, STUCK.name, _STUCK)
    is_stuck = answer is not None and answer.value >= STUCK_FROM
    if is_stuck or (not answer and context.check_later(STUCK, {"calls": calls}, late)):
        with context.session.state(_Calls) as seen:
            _hush(seen, steps)
    return _nudge(event, context, what) if is_stuck else None


def _nudge(event: events.BeforeTool | events.AfterTool, context: Context, what: str) -> str:
    evidence = f"The call `{_brief(_subject(event.call))}` {what}"
    context.fired(LOOPS, f"{evidence}.")
    return f"Handrail: you may be stuck in a loop. {evidence}. {_ADVICE}"

"""Nudges an agent that repeats itself. It never stops a call."""

import json
import re
from collections.abc import Sequence

from handrail_core.contracts import events
from handrail_core.models import classifier
from handrail_core.privacy.scrub import clip, scrub
from handrail_core.sessions import visited
from handrail_core.sessions.session import Deadline, Session, Step
from handrail_core.steering import record

REPEATS = 3
QUIET_CALLS = 6  # after a nudge, before the same loop may get another
STUCK_FROM = 0.75
LONGEST_KEPT = 1000

_STUCK = classifier.Noul("Do `calls` show an agent that repeats itself and gets no further?")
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


def on_prompt(event: events.Prompt, session: Session, deadline: Deadline) -> None:
    if event.human:
        with session.lock:
            for memory in (session.steps, session.quiet_until, session.unanswered):
                memory.clear()


def is_due(event: events.BeforeTool, session: Session) -> bool:
    """Whether this call may complete a loop. One that is refused is reported with no actions."""
    spellings = {hash(_spelled(call)) for call in (event.call, event.call._replace(actions=()))}
    with session.lock:
        return sum(step.call in spellings for step in session.steps) >= REPEATS - 1


def before_tool(event: events.BeforeTool, session: Session, deadline: Deadline) -> str | None:
    """Some agents report nothing after an edit that does not apply, so tries are counted too."""
    if not event.takes_note:
        return None
    call = hash(_spelled(event.call))
    with session.lock:
        tries = session.unanswered[call] = session.unanswered.get(call, 0) + 1
    if tries % QUIET_CALLS != REPEATS:
        return None
    return _nudge(event, f"has been tried {tries} times and never applied")


def after_tool(event: events.AfterTool, session: Session, deadline: Deadline) -> str | None:
    step = _step(event)
    with session.lock:
        if event.may_repeat and event.call.id in session.step_ids:
            return None
        if not event.may_repeat:
            session.step_ids[event.call.id] = None
        session.unanswered.pop(step.call, None)
        session.steps.append(step)
        session.step_count += 1
        steps = _since_progress(list(session.steps), event.failed)
        if session.step_count < session.quiet_until.get(step.call, 0) or _is_waiting(steps):
            return None
        results = [one.result for one in steps if one.call == step.call]
        if (same := results.count(step.result)) >= REPEATS:
            _hush(session, steps)
    if same >= REPEATS:
        outcome = "failed the same way" if event.failed else "given the same result"
        return _nudge(event, f"has {outcome} {same} times in {len(steps)} calls")
    if len(results) >= REPEATS and _looks_stuck(event, steps, deadline):
        with session.lock:
            _hush(session, steps)
        return _nudge(event, f"has run {len(results)} times with no sign of progress")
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


def _hush(session: Session, steps: Sequence[Step]) -> None:
    """Calls that alternate are one loop, and get one nudge."""
    calls = [step.call for step in steps]
    for call in calls:
        if calls.count(call) > 1:
            session.quiet_until[call] = session.step_count + QUIET_CALLS


def _looks_stuck(event: events.AfterTool, steps: Sequence[Step], deadline: Deadline) -> bool:
    if not classifier.can_answer(project := visited.project(event.origin)):
        return False
    calls = "\n".join(f"{_brief(step.subject)} gave: {_brief(step.excerpt)}" for step in steps)
    answer = classifier.ask(
        {"calls": calls}, {"stuck": _STUCK}, project=project, seconds=deadline.left()
    )["stuck"]
    return bool(answer and answer.value >= STUCK_FROM)


def _nudge(event: events.BeforeTool | events.AfterTool, what: str) -> str:
    evidence = f"The call `{_brief(_subject(event.call))}` {what}"
    record.add("loops", event.origin, f"{evidence}.")
    return f"Handrail: you may be stuck in a loop. {evidence}. {_ADVICE}"

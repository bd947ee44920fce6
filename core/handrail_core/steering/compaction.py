"""Tells the agent's summariser which facts to keep, or gives them back just after the summary.

Facts come from prompts, answers and the calls themselves. Tool output is never repeated.
"""

import re

from handrail_core.base.wording import counted
from handrail_core.contracts import events
from handrail_core.models import classifier
from handrail_core.sessions.session import Deadline, Session
from handrail_core.steering import facts, record

_RESTORED = "Handrail: facts from before the summary, oldest first. Later messages outrank them."
_GUIDANCE = (
    f"Handrail: let the summary cover, where they apply: {', '.join(facts.ROOM)}. Keep the user's "
    "rules word for word."
)
_CHECK = re.compile(
    r"\b(?:pytest|unittest|jest|vitest|rspec|phpunit|tox|mypy|tsc|ruff|eslint"
    r"|(?:npm|pnpm|yarn|bun|cargo|go|make|mvn|gradlew?|dotnet) "
    r"(?:run )?(?:test|check|build|lint))\b"
)


def on_prompt(event: events.Prompt, session: Session, deadline: Deadline) -> None:
    if event.human and not classifier.is_follow_up(event.text):
        with session.lock:
            facts.read(session.facts, event.text, human=True)


def on_turn_end(event: events.TurnEnd, session: Session, deadline: Deadline) -> None:
    with session.lock:
        facts.read(session.facts, event.answer, human=False)


def after_tool(event: events.AfterTool, session: Session, deadline: Deadline) -> None:
    if event.may_repeat:
        return
    checks = [command for command in events.commands(event.call) if _CHECK.search(command[:400])]
    with session.lock:
        for path in () if event.failed else events.edited(event.call):
            facts.add(session.facts, "files", path)
        for command in checks:
            facts.add(session.facts, "verification", f"Ran: {command}")


def on_compaction(event: events.Compaction, session: Session, deadline: Deadline) -> str | None:
    """A note that the summariser cannot take waits for the first request after it."""
    known = _known(event, session)
    with session.lock:
        session.facts_given, session.confidence_suggested = True, False
    if not event.takes_note:
        return _restore(event, known)
    record.add("compaction_guidance", event.origin, f"Steered the summary with {_count(known)}.")
    return f"{_GUIDANCE} Keep these facts:\n{facts.listed(known)}" if known else _GUIDANCE


def on_start(event: events.SessionStart, session: Session, deadline: Deadline) -> str | None:
    with session.lock:
        given, session.facts_given = session.facts_given, False
    if event.source != "compact" or given:
        return None
    return _restore(event, _known(event, session))


def is_facts(note: str) -> bool:
    return note.startswith(_RESTORED)


def _known(event: events.Compaction | events.SessionStart, session: Session) -> facts.Facts:
    """The transcript, where there is one, also has what was said before the app started."""
    known: facts.Facts = {}
    for text, human in event.transcript():
        if not (human and classifier.is_follow_up(text)):
            facts.read(known, text, human)
    with session.lock:
        for bucket, kept in session.facts.items():
            for fact in kept:
                facts.add(known, bucket, fact)
    return known


def _restore(event: events.Event, known: facts.Facts) -> str | None:
    if not known:
        return None
    record.add("compaction_guidance", event.origin, f"Restored {_count(known)} after the summary.")
    return f"{_RESTORED}\n{facts.listed(known)}"


def _count(known: facts.Facts) -> str:
    return counted(sum(map(len, known.values())), "fact")

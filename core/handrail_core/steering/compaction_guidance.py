"""Tells the agent's summariser which facts to keep, or gives them back just after the summary.

Facts come from prompts, answers and the calls themselves. Tool output is never repeated.
"""

import re
from dataclasses import dataclass, field

from handrail_core.base.wording import counted
from handrail_core.contracts import events
from handrail_core.contracts.reflexes import COMPACTION_GUIDANCE
from handrail_core.models import classifier
from handrail_core.steering import facts
from handrail_core.steering.context import Context, Handlers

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


@dataclass
class _Heard:
    known: facts.Facts = field(default_factory=dict)
    given: bool = False


def handlers() -> Handlers:
    return {
        events.SessionStart: on_start,
        events.Prompt: on_prompt,
        events.AfterTool: after_tool,
        events.Compaction: on_compaction,
        events.TurnEnd: on_turn_end,
    }


def on_prompt(event: events.Prompt, context: Context) -> None:
    if event.human and not classifier.is_follow_up(event.text):
        with context.session.state(_Heard) as heard:
            facts.read(heard.known, event.text, human=True)


def on_turn_end(event: events.TurnEnd, context: Context) -> None:
    with context.session.state(_Heard) as heard:
        facts.read(heard.known, event.answer, human=False)


def after_tool(event: events.AfterTool, context: Context) -> None:
    if event.may_repeat:
        return
    checks = [command for command in events.commands(event.call) if _CHECK.search(command[:400])]
    with context.session.state(_Heard) as heard:
        for path in () if event.failed else events.edited(event.call):
            facts.add(heard.known, "files", path)
        for command in checks:
            facts.add(heard.known, "verification", f"Ran: {command}")


def on_compaction(event: events.Compaction, context: Context) -> str | None:
    """A note that the summariser cannot take waits for the first request after it."""
    known = _known(event, context)
    with context.session.state(_Heard) as heard:
        heard.given = True
    if not event.takes_note:
        return _restore(context, known)
    context.fired(COMPACTION_GUIDANCE, f"Steered the summary with {_count(known)}.")
    return f"{_GUIDANCE} Keep these facts:\n{facts.listed(known)}" if known else _GUIDANCE


def on_start(event: events.SessionStart, context: Context) -> str | None:
    with context.session.state(_Heard) as heard:
        given, heard.given = heard.given, False
    if event.source != "compact" or given:
        return None
    return _restore(context, _known(event, context))


def is_facts(note: str) -> bool:
    return note.startswith(_RESTORED)


def _known(event: events.Compaction | events.SessionStart, context: Context) -> facts.Facts:
    """The transcript, where there is one, also has what was said before the app started."""
    known: facts.Facts = {}
    for text, human in event.transcript():
        if not (human and classifier.is_follow_up(text)):
            facts.read(known, text, human)
    with context.session.state(_Heard) as heard:
        for bucket, kept in heard.known.items():
            for fact in kept:
                facts.add(known, bucket, fact)
    return known


def _restore(context: Context, known: facts.Facts) -> str | None:
    if not known:
        return None
    context.fired(COMPACTION_GUIDANCE, f"Restored {_count(known)} after the summary.")
    return f"{_RESTORED}\n{facts.listed(known)}"


def _count(known: facts.Facts) -> str:
    return counted(sum(map(len, known.values())), "fact")

"""What the user does about advice: dismiss it, try it, or take either back."""

from collections.abc import Iterator

import msgspec

from handrail_core.base.errors import HandrailError
from handrail_core.findings import board, patterns
from handrail_core.findings.adapters import Adapters
from handrail_core.findings.follow_up import FollowUp
from handrail_core.findings.patterns import report
from handrail_core.findings.remedies import Remedy
from handrail_core.settings import file
from handrail_core.store.database import opened
from handrail_core.store.tables import Response


@opened()
def dismiss(agents: Adapters, key: str, now: int) -> None:
    if not key.isascii():
        raise _unknown(key)
    if not Response.update(dismissed_at=now).where(Response.key == key).execute():
        _keep(_find(agents, key), dismissed_at=now)


@opened()
def mark_tried(agents: Adapters, key: str, now: int, turn_on_reflex: bool = False) -> None:
    if key.isascii() and (row := Response.get_or_none(Response.key == key)):
        was = "dismissed. Restore it first" if row.dismissed_at else "tried, and is followed up"
        raise HandrailError(f"That finding was already {was}.")
    advice, scan = _find(agents, key), report.stored()
    if turn_on_reflex and advice.offer.reflex:
        file.update({f"reflexes.{advice.offer.reflex}": True})
    plan = None
    if (waste := advice.waste) and scan and (pattern := patterns.get(waste.pattern)).per:
        since = scan.recent.since
        frozen = FollowUp(
            waste.pattern, pattern.version, pattern.per, waste.agents, waste.project, since
        )
        plan = msgspec.json.encode(frozen).decode()
    _keep(advice, tried_at=now, follow_up=plan)


@opened()
def judge(key: str, helped: bool) -> None:
    """The user's own verdict, for advice that has no rate to follow."""
    if not Response.update(helped=helped).where(Response.key == key).execute():
        raise _unknown(key)


@opened()
def restore(key: str) -> None:
    """Undo a dismissal. What was tried goes back to its follow-up."""
    if not key.isascii() or (row := Response.get_or_none(Response.key == key)) is None:
        raise _unknown(key)
    if row.tried_at is None:
        row.delete_instance()
    else:
        Response.update(dismissed_at=None).where(Response.key == key).execute()


@opened()
def delete_follow_up(key: str) -> None:
    """Take back "I tried this". The finding is open again, if it still holds."""
    Response.delete().where(Response.key == key, Response.tried_at.is_null(False)).execute()


def _keep(advice: board.Advice, **answer: object) -> None:
    words = {"observation": advice.observation, "suggestion": advice.suggestion}
    Response.insert(key=advice.key, **words, **answer).on_conflict_replace().execute()


@opened()
def remedy(agents: Adapters, key: str) -> Remedy | None:
    found = (advice.remedy for advice in _versions(agents, key))
    return next(filter(None, found), None) or _find(agents, key).remedy


def _find(agents: Adapters, key: str) -> board.Advice:
    if (advice := next(_versions(agents, key), None)) is None:
        raise _unknown(key)
    return advice


def _versions(agents: Adapters, key: str) -> Iterator[board.Advice]:
    """As recent history gives it, and then as all history does."""
    scan = report.stored()
    for found in (scan.recent, scan.whole) if scan else (None,):
        shown = board.board(agents, found)
        yield from (advice for advice in (*shown.open, *shown.hidden) if advice.key == key)


def _unknown(key: str) -> HandrailError:
    return HandrailError(
        f"No finding here has the id {key!r}. `handrail reflect patterns` and `handrail reflect "
        "show` list them."
    )

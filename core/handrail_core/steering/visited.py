"""The places that each conversation has worked in, its subagents included.

What was read there stays in the model's context. So one step into an excluded folder keeps the
rest of the conversation from a classifier server.
"""

from dataclasses import dataclass, field

from handrail_core import settings
from handrail_core.base import paths
from handrail_core.base.errors import StoreError
from handrail_core.base.recent import Recent
from handrail_core.contracts import events
from handrail_core.history import places, visits
from handrail_core.privacy.excluded import Excluded, meaning
from handrail_core.sessions.session import Session
from handrail_core.store import forgotten

MOST_PATHS = 200  # older ones are in the archive by then


@dataclass
class _Visited:
    paths: Recent[str, None] = field(default_factory=lambda: Recent(MOST_PATHS))
    excluded: str = ""  # the first such place
    checked: list[str] = field(default_factory=list)  # the entries that its past was held against
    in_forgotten: bool = False  # in this turn


def note(session: Session, event: events.Event) -> None:
    named, entries = _named(event), settings.last_good().privacy.excluded_projects
    in_forgotten = forgotten.includes(*named)
    with session.top.state(_Visited) as one:
        if one.checked != entries:
            one.checked = []
        if entries and not one.excluded and (new := named - one.paths.keys()):
            one.excluded = next(filter(Excluded(entries).covers, new), "")
        one.paths.update(dict.fromkeys(named))
        is_new_turn = isinstance(event, events.Prompt) and event.human
        one.in_forgotten = in_forgotten or (one.in_forgotten and not is_new_turn)


def project(session: Session, cwd: str) -> str:
    """The folder whose rules hold for the conversation's text: an excluded one, if there is any."""
    if not (entries := settings.last_good().privacy.excluded_projects):
        return cwd
    with session.top.state(_Visited) as one:
        if one.checked != entries:  # it may be older than the app, or than an entry
            try:
                past = [one.excluded, *one.paths, *_archived(session.origin)]
            except StoreError:
                return meaning(entries[0])  # it may have been anywhere
            one.excluded = next(filter(Excluded(entries).covers, filter(None, past)), "")
            one.checked = entries
        return one.excluded or cwd


def in_forgotten(session: Session, cwd: str) -> bool:
    """Whether this turn has worked in a project of which nothing is to be kept."""
    with session.top.state(_Visited) as one:
        return one.in_forgotten or forgotten.includes(cwd)


def _named(event: events.Event) -> set[str]:
    cwd = event.origin.cwd
    if isinstance(event, events.BeforeTool | events.AfterTool):
        edited = places.in_arguments(cwd, {"paths": events.edited(event.call)})
        return edited | places.in_arguments(cwd, event.call.arguments)
    if isinstance(event, events.ModelRequest):
        return places.in_arguments(cwd, {"paths": [p.path for p in event.parts or () if p.path]})
    return places.in_text(cwd, event.text if isinstance(event, events.Prompt) else "")


def _archived(origin: events.Origin) -> list[str]:
    if not paths.database_file().exists():
        return []
    return visits.of_session(origin.agent, origin.session)

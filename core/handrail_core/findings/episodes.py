"""A task as an episode: what led up to it, and the friction in it."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from peewee import fn

from handrail_core.contracts.records import FORGOTTEN
from handrail_core.findings import titles
from handrail_core.store.database import db, opened
from handrail_core.store.tables import Excerpt, Flag, Mark, Request, SessionRow, Task, ToolCall

_BY_CLASS = {
    "edit_miss": "edit did not apply",
    "not_found": "program not found",
    "no_such_path": "no such path",
    "denied": "permission denied",
}
_BY_ACTION = {"shell": "command failed", "edit": "edit failed", "read": "read failed"}
_OBJECTION = re.compile(
    r"(?i)\W*(?:(?:no|wait|stop)(?:[,.!]|$| (?:I|it|that|the|we|you)\b)"
    r"|(?:nope|wrong|undo|revert|don['’]?t|do not|why (?:did|are) you)\b)"
    r"|.{0,80}\b(?:still (?:fail|broken|not|does|see|get)|(?:did|does) ?n['’o]?t work"
    r"|not what I|I (?:said|told you|did ?n['’o]?t (?:say|ask))|you (?:forgot|missed|broke))"
)


class Correction(NamedTuple):
    when: str
    said: str
    tool: str = ""  # that was refused


class Turn(NamedTuple):
    id: int
    session: int
    at: int
    source: str
    follows: str
    prompt: str
    answer: str
    headless: bool


@dataclass
class Episode:
    turn: Turn
    previous: Turn | None = None
    request: str = ""  # the topic of the previous turn
    corrections: list[Correction] = field(default_factory=list)
    errors: Counter[str] = field(default_factory=Counter)
    refusals: int = 0
    interruptions: int = 0
    patterns: list[str] = field(default_factory=list)
    cost: float = 0

    @property
    def topic(self) -> str:
        """The prompt that says what the work is."""
        is_untold = self.request and titles.is_terse(self.turn.prompt)
        return self.request if is_untold else self.turn.prompt


@opened()
def with_context(ids: Collection[int], withheld: Collection[int]) -> list[Episode]:
    """With what the turns around each say. No text comes from a `withheld` one, or past it."""
    return [
        episode
        for _, turns in groupby(_turns(_sessions(ids)), lambda turn: turn.session)
        for episode in _of_session(list(turns), withheld)
        if episode.turn.id in ids
    ]


@opened()
def read(ids: Collection[int], withheld: Collection[int]) -> list[Episode]:
    """The same, with what went wrong in each. In time order."""
    found, sessions = {one.turn.id: one for one in with_context(ids, withheld)}, _sessions(ids)

    def rows(table: type[ToolCall | Mark | Request], *columns: Any) -> Any:
        query = table.select(table.task, *columns)
        return query.where(table.session.in_(sessions), table.task.in_(list(found)))

    call, dialogs = ToolCall, Counter[int]()
    ended = rows(call, call.name, call.action, call.outcome, call.error, call.reason)
    ended = ended.where(call.outcome.in_(("failed", "refused"))).order_by(call.at.desc())
    for task, name, action, outcome, error, reason in db.execute(ended):
        if outcome == "failed":
            found[task].errors[_BY_CLASS.get(error) or _BY_ACTION.get(action, "tool failed")] += 1
            continue
        if reason:
            found[task].corrections.insert(0, Correction("refusing a call", reason, name))
        if reason or action != "other":
            found[task].refusals += 1
        else:  # a dialog was closed, which is also how a plan is taken to a fresh session
            dialogs[task] += 1
    for (task,) in db.execute(rows(Mark).where(Mark.kind == "interruption")):
        dialogs[task] -= 1
        found[task].interruptions += dialogs[task] < 0
    for task, cost in db.execute(rows(Request, fn.TOTAL(Request.cost)).group_by(Request.task)):
        found[task].cost = cost
    for flag in Flag.select().where(Flag.task.in_(list(found))):
        found[flag.task].patterns.append(flag.pattern)
    return sorted(found.values(), key=lambda episode: episode.turn.at)


def _sessions(ids: Collection[int]) -> Any:
    return Task.select(Task.session).where(Task.id.in_(ids))


def _turns(sessions: Any) -> Iterator[Turn]:
    told = (Task.source, Task.follows, Excerpt.prompt, Excerpt.answer, SessionRow.headless)
    query = (
        Task.select(Task.id, Task.session, Task.at, *told)
        .join_from(Task, Excerpt, on=Excerpt.task == Task.id)
        .join_from(Task, SessionRow, on=SessionRow.id == Task.session)
        .where(Task.session.in_(sessions))
    )
    return (Turn(*row) for row in db.execute(query.order_by(Task.session, Task.at)))


def _of_session(turns: list[Turn], withheld: Collection[int]) -> list[Episode]:
    episodes: list[Episode] = []
    last = None
    for turn in turns:
        if turn.id in withheld or turn.prompt == FORGOTTEN:
            last = None
            continue
        episode = Episode(turn)
        if last:
            episode.previous = last.turn
            episode.request = last.topic
            last.corrections += _corrections_in(turn)
        episodes.append(last := episode)
    return episodes


def _corrections_in(turn: Turn) -> list[Correction]:
    """Of the turn before it."""
    if turn.source != "typed" or turn.headless:
        return []
    if turn.follows == "interruption":
        return [Correction("after interrupting", turn.prompt)]
    return [Correction("in the next prompt", turn.prompt)] if _OBJECTION.match(turn.prompt) else []

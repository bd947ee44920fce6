"""From an agent's events to turns, steps and checkpoints."""

import json
import os
from collections.abc import Collection, Sequence
from typing import NamedTuple

from handrail_core.base import checkouts, clock, paths, places
from handrail_core.base.clock import Deadline
from handrail_core.base.wording import few
from handrail_core.contracts import events
from handrail_core.privacy.scrub import excerpt
from handrail_core.privacy.terminal import printable
from handrail_core.rewind import authors, harm, survey, upkeep
from handrail_core.rewind.project import Project
from handrail_core.snapshots.checkpoints import STAGED, Book, Change, Step, Turn

LONGEST_PROMPT = 300
LONGEST_SUMMARY = 1000
_ADVICE = "Tell the user. If it was not meant, do not write the content again from memory."
_ABANDONED = clock.HOUR  # a call that is open for this long belongs to an agent that was killed


class Outcome(NamedTuple):
    note: str = ""  # for the model
    notice: str = ""  # for the user
    changes: Sequence[Change] = ()
    has_more: bool = False  # a note is waiting for an event that takes one


def new_id() -> str:
    return os.urandom(4).hex()


def author_of(origin: events.Origin) -> str:
    """Subagents work for their parent's turn."""
    return json.dumps(origin.conversation)


def root_for(book: Book, event: events.Event) -> str:
    """A call ends in the project in which it began, though it may have changed folder."""
    if isinstance(event, events.AfterTool):
        mine = author_of(event.origin), _key(event.origin, event.call)
        if begun := book.steps("is_open AND author = ? AND call = ?", *mine):
            return begun[-1].root
    root = survey.root_of(event.origin.cwd, event.env)
    if checkouts.is_root(root):
        return root
    # With no git to mark its top, a project is the folder in which the session began.
    earlier = (turn.root for turn in _latest_turns(book, event.origin))
    return min((one for one in earlier if places.within(root, one)), default=root)


class Recorder:
    """For one event."""

    def __init__(
        self, book: Book, project: Project, event: events.Event, at: int, deadline: Deadline
    ) -> None:
        self._book, self._project, self._event, self._deadline = book, project, event, deadline
        self._root, self._author = project.root, author_of(event.origin)
        self._at = at
        self._open = book.open_steps(project.root)

    def record(self) -> Outcome:
        match event := self._event:
            case events.BeforeTool():
                return self._before(event)
            case events.AfterTool():
                return self._after(event)
            case events.Prompt(human=True):
                self._start_turn(excerpt(event.text, LONGEST_PROMPT))
                self._project.look_afresh()
                return self._settle(lapsed=self._own())
            case events.TurnEnd() if not event.origin.subagent:
                outcome = self._settle(lapsed=self._own())
                upkeep.thin()
                return outcome
            case events.SessionStart():
                return self._settle()
        return Outcome()

    def withdraw(self) -> Outcome:
        """The call will not run."""
        for step in self._own() if isinstance(self._event, events.BeforeTool) else ():
            if step.at == self._at:
                self._book.close_step(step.id)
        return Outcome()

    def _before(self, event: events.BeforeTool) -> Outcome:
        # Calls that run side by side start together. An older one was refused, or has failed.
        actor, earlier = f"{event.origin.subagent} ", self._at - authors.LAPSE
        lapsed = [one for one in self._own() if one.call.startswith(actor) and one.at < earlier]
        key = _key(event.origin, event.call)  # that of a call made by a script extends the script's
        lapsed = [one for one in lapsed if not key.startswith((f"{one.call}/", f"{one.call}:"))]
        lapsed += [one for one in self._own() if one.call == key]
        outcome = self._settle(lapsed=lapsed, named=authors.named_by(event.call, event.origin.cwd))
        self._begin(event.call)
        return outcome

    def _after(self, event: events.AfterTool) -> Outcome:
        own = [step for step in self._own() if step.tool == event.call.name]
        key = _key(event.origin, event.call)  # which a tool shares with one that it runs itself
        ending = [step for step in (self._own() if event.call.id else own) if step.call == key]
        # Not every agent gives a call the same id at both ends. A repeat may trail the next call.
        if not (ending or event.may_repeat):
            ending = [step for step in own if step.summary == self._kept(_summary(event.call))][:1]
        return self._settle(ended=ending) if ending else Outcome()

    def _settle(
        self, ended: Sequence[Step] = (), lapsed: Sequence[Step] = (), named: Collection[str] = ()
    ) -> Outcome:
        """Take a checkpoint, and close these steps."""
        book, env = self._book, self._event.env
        abandoned = [step for step in self._open if abs(clock.now() - step.at) > _ABANDONED]
        unseen = {step.id: step for step in (*lapsed, *abandoned) if step not in ended}
        closing = [*ended, *unseen.values()]
        named = [*named, *(path for step in closing for path in step.names or ())]
        self._project.checkpoint(book, env, self._deadline, named, unseen, bool(closing))
        notices, changes = [], []
        for step in closing:
            changes += book.changes("step = ?", step.id)
            book.close_step(step.id)
            foreign = harm.review(book, step)
            notices.append(self._notice(step, foreign) if step in ended else "")
        notice = " ".join(filter(None, notices))
        note = notice and f"{notice} {_ADVICE}"
        return Outcome(note, notice, [one for one in changes if not one.path.endswith(STAGED)])

    def _notice(self, step: Step, foreign: Sequence[Change]) -> str:
        if not foreign:
            return ""
        show = places.Places(self._event.env).show
        names = printable(few([show(one.path, self._root) for one in foreign], 3))
        return (
            f"Handrail: that step deleted or replaced unsaved work that the agent did not write, in"
            f" {names}. `handrail undo {step.id}` brings it back."
        )

    def _begin(self, call: events.ToolCall) -> None:
        names = authors.names_of(call, self._event.origin.cwd)
        if names == []:
            return
        with self._book.writing():
            turn = self._turn().id
            step = Step(
                id=new_id(),
                turn=turn,
                root=self._root,
                author=self._author,
                call=_key(self._event.origin, call),
                at=self._at,
                tool=call.name,
                summary=self._kept(_summary(call)),
                names=names,
            )
            self._book.put_step(step)

    def _turn(self) -> Turn:
        """A turn that goes on in another project is listed there too, under an id of its own."""
        turns = _latest_turns(self._book, self._event.origin)
        if not turns:
            return self._start_turn("")
        if not (here := [turn for turn in turns if turn.root == self._root]):
            turn = turns[0]._replace(id=new_id(), root=self._root)
            self._book.put_turn(turn._replace(prompt=self._kept(turn.prompt)))
            return turn
        return here[0]

    def _start_turn(self, prompt: str) -> Turn:
        origin = self._event.origin
        turn = Turn(
            new_id(), self._root, origin.agent, origin.session, self._at, self._kept(prompt)
        )
        self._book.put_turn(turn)
        return turn

    def _kept(self, text: str) -> str:
        """A forgotten project is still covered, but with no prompt or command."""
        if not paths.forgotten_file().exists():
            return text
        from handrail_core.store import forgotten  # slow to load

        return "" if forgotten.includes(self._root) or forgotten.is_named_in(text) else text

    def _own(self) -> list[Step]:
        return [step for step in self._open if step.author == self._author]


def _latest_turns(book: Book, origin: events.Origin) -> list[Turn]:
    """The session's latest turn, once for each project that it has worked in."""
    mine = "agent = ? AND session = ?"
    latest = f"{mine} AND at = (SELECT max(at) FROM turn WHERE {mine})"
    return book.turns(latest, origin.agent, origin.session, origin.agent, origin.session)


def _key(origin: events.Origin, call: events.ToolCall) -> str:
    return f"{origin.subagent} {call.id}"


def _summary(call: events.ToolCall) -> str:
    words = (
        events.commands(call) or events.edited(call) or [json.dumps(call.arguments, default=str)]
    )
    return excerpt("\n".join(words), LONGEST_SUMMARY)

"""Plays a conversation to the planner as a shim would, and bills what the plan leaves of it.

A change forfeits the cache back to the nearest mark. An agent that edits a file whose text was
folded away has to read it again first, in a request of its own.
"""

from collections.abc import Callable, Sequence

from msgspec import Struct

from handrail_core.base import clock
from handrail_core.contracts.connector import Capabilities
from handrail_core.contracts.events import Effort, InputBuckets, ModelRequest, Origin, Part
from handrail_core.contracts.reflexes import EFFORT
from handrail_core.models.classifier import Judgement
from handrail_core.models.classifier.questions import LEVELS
from handrail_core.steering.savings import cache, dialects, folding, planner
from handrail_core.steering.savings.conversations import Conversation
from handrail_core.steering.savings.replay import bill
from handrail_core.steering.savings.replay.threads import Piece, Step, Thread
from handrail_core.steering.savings.state import Edit, State

READ_CALL = 100  # tokens of a call that reads a file, with the words around it
SLACK = 100  # tokens at the end of a request, which providers may leave out of the cache
USUAL_EFFORT = "high"  # where the log does not say

Judge = Callable[[str], Judgement]


class Outcome(Struct):
    """Dollars of input cost."""

    saved: float = 0  # on tokens that were not sent, or were still cached after a pause
    rewritten: float = 0  # lost on writes to the cache
    reread: float = 0  # lost on files that had to be read again
    rereads: int = 0

    @property
    def net(self) -> float:
        return self.saved - self.rewritten - self.reread


class _Held(Struct, gc=False):
    """A piece of the history."""

    piece: Piece
    end: float  # in logged tokens from the start of the request
    is_reread: bool = False
    left: float = 1  # the share of it that is still sent


def play(
    threads: Sequence[Thread], savers: set[str], able: Capabilities, judge: Judge, outcome: Outcome
) -> None:
    """Those of one conversation, in order. The planner's memory lasts through a compaction."""
    conversation = Conversation(State(threads[0].agent, "", ""))
    for thread in threads:
        _Playback(thread, conversation, savers, able, outcome).run(judge)


class _Playback:
    def __init__(
        self,
        thread: Thread,
        conversation: Conversation,
        savers: set[str],
        able: Capabilities,
        outcome: Outcome,
    ) -> None:
        self._thread, self._conversation, self._outcome = thread, conversation, outcome
        self._savers, self._able, self._state = savers, able, conversation.state
        self._state.fixed = round(thread.fixed * cache.CHARACTERS_PER_TOKEN)
        self._parts: list[Part] = []
        self._history: list[_Held] = []
        self._changed: list[_Held] = []  # folded or added
        self._seen: dict[str, _Held] = {}  # by path, where the model last saw that file
        self._edits = self._state.plan.edits
        self._usage: InputBuckets | None = None
        self._end = self._write = 0.0
        self._idle = 0  # before the present request
        self._is_start_kept = False  # for an hour, in place of the agent's five minutes

    def run(self, judge: Judge) -> None:
        for step, tariff in zip(self._thread.steps, bill.tariffs(self._thread), strict=True):
            for piece in step.added:
                self._end += piece.tokens
                self._hold(_Held(piece, self._end))
            if step.prompt is not None and EFFORT.name in self._savers:
                planner.take_prompt(self._conversation, judge(step.prompt), "", step.at, caps=False)
            self._idle = step.at - self._state.sent.at
            self._is_start_kept &= self._state.sent.model == step.model
            self._bill(step, tariff, self._plan(step, tariff))
            self._read_again(step, tariff)

    def _hold(self, held: _Held) -> None:
        self._parts.append(held.piece.part)
        self._history.append(held)
        if held.is_reread:
            self._changed.append(held)
        if held.piece.shows_file:
            self._seen[held.piece.part.path] = held

    def _plan(self, step: Step, tariff: bill.Tariff) -> float | None:
        """If the request no longer begins as the last one did, the tokens that stay cached."""
        one, plan, own = self._conversation, self._state.plan, step.effort or USUAL_EFFORT
        request = ModelRequest(
            Origin(self._thread.agent, "", "", self._thread.name or None),
            {},
            model=step.model,
            at=step.at,
            provider=step.provider,
            begun=bool(self._state.sent.at),
            parts=self._parts,
            effort=_lever(step.model, own) if one.task and EFFORT.name in self._savers else None,
            usage=self._usage,
            prices=InputBuckets(tariff.input, tariff.read, tariff.short_write),
            can_unbind=self._able.unbinds,
            can_mark=True,
            cache_minutes=tariff.cache_minutes,
        )
        thinking, was_marked = (plan.effort or own, plan.unbind), plan.lifetimes
        planner.revise(one, request, self._savers, has_model=False)
        is_edited = plan.edits is not self._edits and plan.edits != self._edits
        if is_edited:
            self._take(plan.edits)
        if request.begun and thinking != (plan.effort or own, plan.unbind):
            return self._thread.fixed
        return (self._thread.start if was_marked else self._thread.fixed) if is_edited else None

    def _take(self, edits: dict[str, Edit]) -> None:
        self._edits = edits
        for held in self._history:
            part = held.piece.part
            is_cut = part.key in edits and part.size
            held.left = folding.left(part, edits[part.key]) / part.size if is_cut else 1
        self._changed = [held for held in self._history if held.left != 1 or held.is_reread]

    def _bill(self, step: Step, tariff: bill.Tariff, stays_cached: float | None) -> None:
        """What the log shows to have been cached would have been, as far as it was still sent."""
        outcome, own = self._outcome, tariff.cache_minutes
        lifetimes = self._state.plan.lifetimes or (own, own)
        cached = self._cached(step, tariff, *lifetimes)
        tokens, read, write = float(step.tokens), cached, tariff.write(lifetimes[1])
        for held in self._changed:
            is_cached = held.end <= cached + SLACK
            more = held.piece.tokens * (held.left - (not held.is_reread))
            tokens, read = tokens + more, read + more * is_cached
            cost = more * (tariff.read if is_cached else write)
            if held.is_reread:
                outcome.reread += cost
            else:
                outcome.saved -= cost
        if stays_cached is not None:
            lost = max(0, read - stays_cached)
            of_start = max(0, min(read, self._thread.start) - stays_cached)
            outcome.rewritten += lost * (write - tariff.read)
            outcome.rewritten += of_start * (tariff.write(lifetimes[0]) - write)
            read -= lost
        self._usage, self._write = InputBuckets(0, read, tokens - read), write

    def _cached(self, step: Step, tariff: bill.Tariff, of_start: int, of_rest: int) -> float:
        """The logged tokens that the cache holds with these lifetimes. It enters what they cost."""
        outcome, own, start = self._outcome, tariff.cache_minutes, self._thread.start
        cached, is_pause = float(step.cache_read), self._idle > cache.SHORT * clock.MINUTE
        if of_start > own:
            # After a miss that no pause explains, the start itself may have changed.
            missed = max(0, start - cached - step.input)
            if self._is_start_kept and is_pause and self._idle < clock.HOUR:
                outcome.saved += missed * (tariff.short_write - tariff.read)
                return max(cached, start)
            outcome.rewritten += missed * (tariff.long_write - tariff.short_write)
            self._is_start_kept |= missed > SLACK
        if of_rest < own:
            written = min(step.cache_write, step.tokens - max(cached, start))
            outcome.saved += written * (tariff.long_write - tariff.short_write)
            if is_pause and cached > start:
                outcome.rewritten += (cached - start) * (tariff.short_write - tariff.read)
                return start
        return cached

    def _read_again(self, step: Step, tariff: bill.Tariff) -> None:
        edited = dict.fromkeys(call.path for call in step.calls if call.action == "edit")
        seen = [self._seen[path] for path in edited if path and path in self._seen]
        if not (lost := [held.piece for held in seen if held.left < 1]):
            return
        key = f"{step.key} again"
        self._hold(_Held(Piece(Part(key, "step", 0)), self._end))
        for number, piece in enumerate(lost):
            call = Part(f"{key} call {number}", "call", READ_CALL, "read", piece.part.path)
            text = call._replace(key=f"{key} {number}", kind="output", size=piece.part.size)
            self._hold(_Held(Piece(call, READ_CALL), self._end, is_reread=True))
            self._hold(_Held(Piece(text, piece.tokens, shows_file=True), self._end, is_reread=True))
        new = sum(piece.tokens + READ_CALL for piece in lost)
        held_price = tariff.read if step.cache_read + step.cache_write else self._write
        self._outcome.reread += held_price * sum(self._usage or ()) + self._write * new
        self._outcome.rereads += len(lost)


def _lever(model: str, own: str) -> Effort:
    routes = ("messages", "responses")
    takes_effort = any(dialects.fields(model, route, "", "low") for route in routes)
    return Effort(default=own, levels=LEVELS if takes_effort else ())

"""Takes what has aged out of a long history, in rare and large steps, when that pays.

No message moves and no call is touched, so calls stay paired with their results. A result gets a
placeholder. What is kept of the prose that goes rides in the fold's last placeholder, so that
the notes of earlier folds stay where they are and nothing becomes system text.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from handrail_core.base.wording import counted
from handrail_core.contracts.events import ModelRequest, Part
from handrail_core.contracts.reflexes import FOLD_HISTORY
from handrail_core.steering import facts
from handrail_core.steering.savings import allowance, cache, ledger, tool_groups
from handrail_core.steering.savings.state import Edit, State

NAME = FOLD_HISTORY.name
WINDOW = {"low": 5, "medium": 8, None: 8, "high": 11}  # replies, with their results
STEP = 35_000 * cache.CHARACTERS_PER_TOKEN
COLD_STEP = 8_000 * cache.CHARACTERS_PER_TOKEN
# A fold must pay for itself within this share of the replies so far.
PAYBACK = 0.25
SHORT_SESSION = 25  # replies, up to which a fold may not cost more than the allowance
LEAD = 3  # replies by which judging runs ahead of the window, to be done in time
MOST_KEPT = 10
LOAD_BEARING = 0.65
SHORT = {"output": 500, "failure": 2000, "prose": 400, "reasoning": 200, "signed": 0}
PROSE_KEPT = 120

MASK = "[Handrail folded this old result. Repeat the call if you need it.]"
FAILURE_MASK = "[Handrail folded this old result. The call failed.]"
REASONING_MASK = "…"  # several providers refuse a tool turn whose reasoning is missing
_INSTRUCTIONS = re.compile(r"(?:SKILL|AGENTS|CLAUDE)\.md$|^skill://")


def fold(state: State, request: ModelRequest, has_classifier: bool) -> None:
    parts = request.parts or ()
    edits = _edits(state, request, has_classifier)
    freed = spared(parts, edits)
    if not _pays(state, request, freed):
        return
    if _is_barred(request):
        detail = "Not folded: this model's thinking is bound to the history before it."
        ledger.note(state, NAME, detail)
        return
    state.plan.unbind = state.plan.unbind or cache.is_bound(request)
    _add_notes(state, edits)
    present = {part.key for part in parts}  # the rest has gone into the agent's own summary
    state.verdicts = {key: one for key, one in state.verdicts.items() if key in present}
    state.plan.edits = {key: one for key, one in state.plan.edits.items() if key in present} | edits
    tokens = round(spared(parts, edits) // cache.CHARACTERS_PER_TOKEN, -2)
    detail = f"Folded {counted(len(edits), 'old part')} of the history, about {tokens:,} tokens."
    ledger.changed(state, NAME, detail)


def is_in_force(state: State) -> bool:
    return bool(state.plan.edits)


def withdraw(state: State, request: ModelRequest, reason: str) -> None:
    state.plan.edits = {}
    ledger.changed(state, NAME, f"Restored the history: {reason}.")


def unjudged(state: State, request: ModelRequest) -> list[str]:
    """The old prose to have judged now. A conversation that is far from a fold has none."""
    old = list(_aged(state, request, WINDOW[state.level] - LEAD))
    if sum(part.size for part in old) < STEP / 2 or _is_barred(request):
        return []
    return [part.key for part in old if part.kind == "prose" and part.key not in state.verdicts]


def spared(parts: Sequence[Part], edits: Mapping[str, Edit]) -> int:
    return sum(part.size - _size(edits[part.key]) for part in parts if part.key in edits)


def _is_barred(request: ModelRequest) -> bool:
    return cache.is_bound(request) and not request.can_unbind


def _size(edit: Edit) -> int:
    return len(edit) if isinstance(edit, str) else edit or 0


def _pays(state: State, request: ModelRequest, freed: int) -> bool:
    """What stays is written to the cache again, and what goes is no longer read from it."""
    parts = request.parts or ()
    if cache.is_cold(state, request.model) or state.broke:
        return freed >= COLD_STEP
    read, write = cache.rates(request)
    stays = sum(part.size for part in parts) - spared(parts, state.plan.edits) - freed
    cost, gain, replies = (write - read) * stays, read * freed, ledger.steps(parts)
    if freed < STEP or cost > gain * PAYBACK * replies:
        return False
    return replies > SHORT_SESSION or allowance.covers(state, request, cost - gain)


def _aged(state: State, request: ModelRequest, window: int) -> Iterator[Part]:
    """Parts before the window that are whole, and long enough to be worth folding."""
    parts = request.parts or ()
    starts = [at for at, part in enumerate(parts) if part.kind == "step"]
    for part in parts[: starts[-window]] if len(starts) > window else ():
        is_long = part.size > SHORT.get(part.kind, part.size)
        if is_long and part.key not in state.plan.edits and not _instructs(part):
            yield part


def _instructs(part: Part) -> bool:
    """A skill, the user's answer to a question, or a subagent's report."""
    return tool_groups.group(part.tool) == "agents" or bool(_INSTRUCTIONS.search(part.path))


def _edits(state: State, request: ModelRequest, has_classifier: bool) -> dict[str, Edit]:
    """With no classifier, only tool output goes."""
    scores = {key: one.score for key, one in state.verdicts.items() if one.score is not None}
    edits: dict[str, Edit] = {}
    prose = []
    for part in _aged(state, request, WINDOW[state.level]):
        if part.kind in ("output", "failure"):
            edits[part.key] = MASK if part.kind == "output" else FAILURE_MASK
        elif part.key in scores:
            prose.append(part.key)
        elif part.kind == "reasoning" and has_classifier:
            edits[part.key] = REASONING_MASK
        elif part.kind == "signed" and has_classifier and cache.is_claude(request.model):
            edits[part.key] = None  # other providers refuse a call without its reasoning
    best = sorted(prose, key=scores.__getitem__)[-MOST_KEPT:]  # of equals, the newest
    kept = {key for key in best if scores[key] > LOAD_BEARING}
    return edits | {key: PROSE_KEPT for key in prose if key not in kept}


def _add_notes(state: State, edits: dict[str, Edit]) -> None:
    known: facts.Facts = {}
    prose = [key for key, edit in edits.items() if edit == PROSE_KEPT]
    for key in prose:
        for bucket, found in state.verdicts.pop(key).facts.items():
            for fact in found:
                facts.add(known, bucket, fact)
    if not known:
        return
    state.instalments += 1
    notes = f"Long-term notes, part {state.instalments}, from your earlier replies:"
    masks = [key for key, edit in edits.items() if edit in (MASK, FAILURE_MASK)]
    last = (masks or prose)[-1]
    edits[last] = f"{edits[last] if masks else '[Folded]'}\n{notes}\n{facts.listed(known)}"

"""Takes what has aged out of a long history, in rare and large steps, when that pays.

No message moves and no call goes, so calls stay paired with their results. A result gets a
placeholder. What is kept of the prose that goes rides in the fold's last placeholder, so that
the notes of earlier folds stay where they are and nothing becomes system text.

The numbers were chosen with `handrail savings replay` on real histories.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from handrail_core.base.wording import counted
from handrail_core.contracts.events import ModelRequest, Part
from handrail_core.contracts.reflexes import FOLD_HISTORY
from handrail_core.steering import facts
from handrail_core.steering.savings import allowance, cache, ledger, reach, tool_groups
from handrail_core.steering.savings.state import Edit, State

NAME = FOLD_HISTORY.name
WINDOW = {"low": 5, "medium": 5, None: 5, "high": 8}  # replies, with their results
STEP = 15_000 * cache.CHARACTERS_PER_TOKEN
COLD_STEP = 2_000 * cache.CHARACTERS_PER_TOKEN
# Nobody knows how long a session will last. So a fold waits until what it would take out has
# cost as much as the fold will. Within a turn it waits longer, as more would be read again.
PATIENCE_BETWEEN_TURNS, PATIENCE = 1.0, 2.0
SHORT_SESSION = 25  # replies, up to which a fold may not cost more than the allowance
LEAD = 3  # replies by which judging runs ahead of the window, to be done in time
MOST_KEPT = 10
LOAD_BEARING = 0.65
SHORT = {"output": 300, "failure": 2000, "call": 500, "prose": 400, "reasoning": 200}
PROSE_KEPT = 120

MASK = "[Handrail folded this old result. Repeat the call if you need it.]"
FAILURE_MASK = "[Handrail folded this old result. The call failed.]"
# A shim puts this beside the path, in place of all other arguments. In place of a file's text, a
# model might copy it into its next call, and overwrite the file with it.
CALL_MASK = "Handrail removed the other arguments of this old call. New calls need them all."
REASONING_MASK = "…"  # several providers refuse a tool turn whose reasoning is missing
_INSTRUCTIONS = re.compile(r"(?:SKILL|AGENTS|CLAUDE)\.md$|^skill://")
_SEALED = {
    "held": "the provider holds this conversation's history",
    "unseen": reach.UNSEEN,
}


def fold(state: State, request: ModelRequest, has_classifier: bool) -> None:
    parts = request.parts or ()
    replies, turn = ledger.steps(parts), _turn_start(parts)
    is_between = ledger.steps(parts[turn:]) == 0
    if replies < state.sent.steps:  # the agent has made its own summary
        state.carried = 0
    edits = _edits(state, request, _aged(state, parts, WINDOW[state.level]), has_classifier)
    edits |= _old_thinking(state, request.model, parts[:turn])
    state.carried += cache.rates(request)[0] * spared(parts, edits)
    if not _pays(state, request, spared(parts, edits), is_between):
        return
    if obstacle := _obstacle(request):
        ledger.note(state, NAME, f"Not folded: {obstacle}.")
    elif is_between or not cache.is_bound(request):  # or the turn would lose its own thinking
        _apply(state, request, edits)


def _apply(state: State, request: ModelRequest, edits: dict[str, Edit]) -> None:
    parts, state.carried = request.parts or (), 0
    state.plan.unbind |= cache.is_bound(request) and not request.unbinds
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
    old = _aged(state, request.parts or (), WINDOW[state.level] - LEAD)
    if sum(part.size for part in old) < STEP / 2 or _obstacle(request):
        return []
    return [part.key for part in old if part.kind == "prose" and part.key not in state.verdicts]


def spared(parts: Sequence[Part], edits: Mapping[str, Edit]) -> int:
    return sum([part.size - left(part, edits[part.key]) for part in parts if part.key in edits])


def left(part: Part, edit: Edit) -> int:
    """Its size after the edit."""
    size = len(edit) if isinstance(edit, str) else edit or 0
    return size + len(f'{{"file_path":"{part.path}","folded":""}}') if part.kind == "call" else size


def _obstacle(request: ModelRequest) -> str:
    if request.sealed:
        return _SEALED[request.sealed]
    is_barred = not (request.unbinds or request.can_unbind) and cache.is_bound(request)
    return "this model's thinking is bound to the history before it" if is_barred else ""


def _turn_start(parts: Sequence[Part]) -> int:
    """The place after the latest reply that made no call, and so ended a turn."""
    end, has_call = len(parts), False
    for at in reversed(range(len(parts))):
        has_call |= parts[at].kind == "call"
        if parts[at].kind == "step":
            if not has_call:
                return end
            end, has_call = at, False
    return 0


def _pays(state: State, request: ModelRequest, freed: int, is_between: bool) -> bool:
    """What stays is written to the cache again, and what goes is no longer read from it."""
    if cache.is_cold(state, request.model, request.at) or state.broke:
        return freed >= COLD_STEP
    if freed < STEP:
        return False
    parts, (read, write) = request.parts or (), cache.rates(request)
    stays = sum([part.size for part in parts]) - spared(parts, state.plan.edits) - freed
    cost = (write - read) * (stays - (ledger.opening(parts) if state.sent.lifetimes else 0))
    if state.carried < cost * (PATIENCE_BETWEEN_TURNS if is_between else PATIENCE):
        return False
    is_short = ledger.steps(parts) <= SHORT_SESSION
    return not is_short or allowance.covers(state, request, cost - read * freed)


def _aged(state: State, parts: Sequence[Part], window: int) -> list[Part]:
    """Parts before the window that are whole, and long enough to be worth folding."""
    starts = [at for at, part in enumerate(parts) if part.kind == "step"]
    return [
        part
        for part in (parts[: starts[-window]] if len(starts) > window else ())
        if part.size > SHORT.get(part.kind, part.size)
        and part.key not in state.plan.edits
        and not _instructs(part.tool, part.path)
    ]


@lru_cache(4096)
def _instructs(tool: str, path: str) -> bool:
    """A skill, an approved plan, the user's answer to a question, or a subagent's report."""
    is_plan = "plan" in tool.lower()
    return is_plan or tool_groups.group(tool) == "agents" or bool(_INSTRUCTIONS.search(path))


def _old_thinking(state: State, model: str, earlier: Sequence[Part]) -> dict[str, Edit]:
    """That of earlier turns, all of it, which is what older Claude models leave out themselves."""
    keys = [part.key for part in earlier if part.kind == "signed"]
    is_billed = cache.bills_old_thinking(model)
    return {key: None for key in keys if is_billed and key not in state.plan.edits}


def _edits(
    state: State, request: ModelRequest, aged: Sequence[Part], has_classifier: bool
) -> dict[str, Edit]:
    """With no classifier, the model's own words stay."""
    scores = {key: one.score for key, one in state.verdicts.items() if one.score is not None}
    signs_calls = "gemini" in request.model.lower()
    edits: dict[str, Edit] = {}
    prose = []
    for part in aged:
        if part.kind in ("output", "failure"):
            edits[part.key] = MASK if part.kind == "output" else FAILURE_MASK
        elif part.kind == "call":
            if part.path and tool_groups.writes_files(part.tool) and not signs_calls:
                edits[part.key] = CALL_MASK
        elif part.key in scores:
            prose.append(part.key)
        elif part.kind == "reasoning" and has_classifier:
            edits[part.key] = REASONING_MASK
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

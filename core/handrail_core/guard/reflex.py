"""The guard as a reflex: an event in, a decision out, and a trace of it on disk."""

import contextlib
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from handrail_core.base import paths, series
from handrail_core.base.clock import Deadline
from handrail_core.base.errors import CannotSee
from handrail_core.contracts import transport
from handrail_core.contracts.events import NO_OPINION, AfterTool, BeforeTool, Decision, Edit, Shell
from handrail_core.guard import pause
from handrail_core.guard.ledger import Ledger
from handrail_core.settings import quick

if TYPE_CHECKING:
    from handrail_core.guard.judge import Judgement
    from handrail_core.snapshots.manifests import Occasion

REPLY_SECONDS = transport.REPLY_SECONDS - 0.1
_OWN_WORK = "Only this agent's own work was at stake."

# Given a command and its programs that no rule knows, a reason to ask the user, or nothing.
SecondOpinion = Callable[[str, Sequence[str]], str]


def decide(
    event: BeforeTool | AfterTool, second_opinion: SecondOpinion | None = None, in_app: bool = False
) -> Decision:
    deadline, ledger = Deadline(REPLY_SECONDS), Ledger(event)
    if isinstance(event, AfterTool):
        with contextlib.suppress(OSError):
            ledger.settle(failed=event.failed)
        return NO_OPINION
    chosen = quick.last_good()
    if not chosen.guard or pause.paused_until():
        for action in event.call.actions:
            _use_grant(event, action)
        return NO_OPINION
    judged = [(action, _judge(event, action, chosen.rules)) for action in event.call.actions]
    if in_app and any(found.lacks_access for _, found in judged):
        raise CannotSee
    if second_opinion and all(found.verdict == "pass" for _, found in judged):
        judged = [(action, _doubt(action, found, second_opinion)) for action, found in judged]
    decisions = [_conclude(event, action, found, ledger, deadline) for action, found in judged]
    decision = max(decisions, key=lambda one: ("pass", "ask", "deny").index(one.verdict))
    if decision.verdict != "deny":
        with contextlib.suppress(Exception):  # the verdict is recorded, and must now be given
            ledger.expect([found for _, found in judged], deadline)
    return decision


def _judge(event: BeforeTool, action: Shell | Edit, rules: Sequence[quick.Rule]) -> "Judgement":
    from handrail_core.guard import judge  # after a tool, the parser is not needed

    if isinstance(action, Edit):
        return judge.judge_edit(action, event.origin.cwd, event.env)
    return judge.judge(action, event.origin.cwd, event.env, rules)


def _doubt(action: Shell | Edit, found: "Judgement", second_opinion: SecondOpinion) -> "Judgement":
    if isinstance(action, Edit) or not found.strangers:
        return found
    if reason := second_opinion(action.command, found.strangers):
        return found._replace(verdict="ask", reason=reason)
    return found


def _conclude(
    event: BeforeTool, action: Shell | Edit, found: "Judgement", ledger: Ledger, deadline: Deadline
) -> Decision:
    is_granted = _use_grant(event, action) and found.verdict != "deny"
    if not (found.reason or found.files or found.commits):
        return NO_OPINION
    from handrail_core.guard import grants, record, way_back
    from handrail_core.guard.taking import Taking
    from handrail_core.privacy.terminal import printable

    id = series.new_id()
    # A catastrophe gets none, so that it is never one click away.
    fingerprint = "" if found.verdict == "deny" else grants.fingerprint(event.origin.cwd, action)
    command = action.command if isinstance(action, Shell) else f"edit {' '.join(action.paths)}"
    taking = Taking(found, event.origin.cwd, action, event.env)
    taking.copy(deadline)
    verdict, reason = found.verdict, found.reason
    is_own = verdict == "ask" and found.only_files and not found.blind
    is_own = is_own and taking.is_enough() and ledger.owns(found.files, command)
    occasion: Occasion = "stop" if is_granted or event.can_ask else "refusal"
    excuse = _OWN_WORK if is_own else way_back.UNSURE if taking.lifts_doubt() else ""
    has_snapshot = taking.save(id, "pass" if verdict == "pass" or excuse else occasion, is_own)
    if excuse and has_snapshot:
        verdict, reason = "pass", excuse
    elif is_granted and verdict != "pass":
        verdict, reason = "pass", f"Allowed once. {reason}"
    elif verdict != "pass":
        verdict = verdict if event.can_ask else "deny"
        reason += f" {way_back.promise(id)}" if has_snapshot else ""
    reason = printable(f"{reason} {way_back.warning(found, has_snapshot, taking.lacks())}".strip())
    with contextlib.suppress(OSError):  # a full disk must not cost the verdict
        record.add(id, event.origin, command, verdict, reason, fingerprint, _is_routine(found))
    if verdict == "deny":
        reason += " Do not try another way." + (_how_to_allow(id) if fingerprint else "")
    return NO_OPINION if verdict == "pass" else Decision(verdict, reason)


def _use_grant(event: BeforeTool, action: Shell | Edit) -> bool:
    """The next try uses it up, even one that would have passed without it."""
    with contextlib.suppress(OSError):
        if os.listdir(paths.home() / "guard" / "grants"):  # most calls need load no more
            from handrail_core.guard import grants

            return grants.use(grants.fingerprint(event.origin.cwd, action))
    return False


def _is_routine(found: "Judgement") -> bool:
    """A copy made in passing, which the list of stops has no need of."""
    rules = [*(file.effect.rule for file in found.files), *(one.rule for one in found.commits)]
    return found.verdict == "pass" and bool(rules) and not (found.blind or any(rules))


def _how_to_allow(id: str) -> str:
    return (
        " The user can allow it once from Handrail's tray menu or window,"
        f" or by typing: handrail allow {id}"
    )

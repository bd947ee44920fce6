"""Has a model look for a bug in an edit whose syntax is sound."""

from pathlib import Path

from handrail_core import privacy
from handrail_core.contracts.reflexes import EDIT_CHECK
from handrail_core.models import classifier
from handrail_core.models.checks import BUG, Verdict
from handrail_core.steering.context import Context
from handrail_core.steering.later import Note
from handrail_core.steering.syntax import languages
from handrail_core.steering.task import Task

BUG_FROM = 0.75
CONTEXT_LINES = 8

_BUG = classifier.Noul(BUG.question)
_DATA = (None, "json", "yaml", "toml")


def suspect_line(
    path: Path, name: str, source: bytes, before: bytes, context: Context
) -> int | None:
    """Where the change begins, if a System One model suspects it. A chat model answers later."""
    with context.session.state(Task) as task:
        asked, level = task.text, task.level
    if level not in ("medium", "high") or languages.of(path, source) in _DATA:
        return None
    if source == before or not context.can_check(BUG) or privacy.is_excluded(path.parent):
        return None
    new, old = (text.decode(errors="replace").splitlines() for text in (source, before))
    start = _shared_lines(new, old)
    end = len(new) - _shared_lines(new[start:][::-1], old[start:][::-1])
    code = "\n".join(new[max(0, start - CONTEXT_LINES) : end + CONTEXT_LINES])

    def late(verdict: Verdict) -> Note | None:
        if not (verdict.is_yes and _still_has(path, code)):
            return None
        finding = f"a model suspects a bug in the change to {name}, from line {start + 1}"
        context.fired(EDIT_CHECK, f"{finding}: {verdict.reason}")
        said = f"Handrail: {finding}. Read it again, and fix it if so. It says: {verdict.reason}"
        return Note(said, lambda: _still_has(path, code))

    evidence = {"task": asked, "code": code}
    if answer := context.ask(evidence, BUG.name, _BUG):
        return start + 1 if answer.value >= BUG_FROM else None
    context.check_later(BUG, evidence, late)
    return None


def _shared_lines(new: list[str], old: list[str]) -> int:
    differing = (at for at, pair in enumerate(zip(new, old, strict=False)) if pair[0] != pair[1])
    return next(differing, min(len(new), len(old)))


def _still_has(path: Path, code: str) -> bool:
    try:
        return code in "\n".join(path.read_bytes().decode(errors="replace").splitlines())
    except OSError:
        return False

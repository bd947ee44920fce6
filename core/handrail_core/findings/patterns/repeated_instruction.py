"""Text that is typed again in session after session."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from handrail_core.findings import similarity
from handrail_core.findings.patterns.history import History, Prompt, Thread
from handrail_core.findings.patterns.pattern import Case, Pattern, Period, Summary, sessions_in
from handrail_core.privacy.scrub import clip

SHORTEST, LONGEST = 40, 400
FEWEST_SESSIONS = 3

_PASTED = re.compile(r"(?s)```.*?(?:```|\Z)|<([a-z][\w-]{2,40})[ >].*?(?:</\1>|\Z)")
_BREAK = re.compile(r"[.!?] |\n")
_NOT_TYPED = re.compile(r"[\s>\[{$#]|(?i:error|warning|traceback)|\S+(?:Error|Exception)\b")
_CODE = re.compile(r"[{}=|\t…]|\w[(\[]|\[redacted |;$")
_RULE = re.compile(
    r"(?i)\b(?:always|never|not|don[’']t|uses?|avoid|prefer|must|should|sure|remember|keep|only)\b"
)
_QUOTED = re.compile(r"`[^`]*`")


def find(history: History) -> Iterator[Case]:
    typed: dict[str, dict[int, tuple[Thread, Prompt, str]]] = defaultdict(dict)
    for thread in history.threads:
        for prompt in thread.prompts:
            for gist, text in _passages(prompt.text):
                typed[gist][prompt.task] = (thread, prompt, text)
    repeated = [(gist, uses) for gist, uses in typed.items() if len(uses) >= FEWEST_SESSIONS]
    shown: set[int] = set()
    for gist, uses in sorted(repeated, key=lambda entry: (-len(entry[1]), -len(entry[0]))):
        if not shown.issuperset(uses):  # else it is part of a passage that is already reported
            shown.update(uses)
            for thread, prompt, text in uses.values():
                yield Case(gist, thread, prompt.task, prompt.at, "", subject=text)


def _passages(prompt: str) -> Iterator[tuple[str, str]]:
    """The whole prompt and each sentence, with the words that make two of them the same."""
    if len(prompt) < SHORTEST or prompt.startswith(("/", "<")):
        return
    text = (_PASTED.sub("\n", prompt) if "```" in prompt or "<" in prompt else prompt).strip()
    for piece in (*_BREAK.split(text), text):
        if SHORTEST <= len(piece) <= LONGEST and (gist := _gist_if_typed(piece)):
            yield gist, piece.removeprefix("- ")


@lru_cache(8192)
def _gist_if_typed(piece: str) -> str:
    is_pasted = _NOT_TYPED.match(piece) or _CODE.search(_QUOTED.sub("", piece))
    return "" if is_pasted else similarity.gist(piece)


def summarize(cases: list[Case], period: Period) -> Summary | None:
    if (sessions := sessions_in(cases)) < FEWEST_SESSIONS:
        return None
    text = max(cases, key=lambda case: case.at).subject
    projects = {case.thread.session.project for case in cases}
    is_rule = bool(_RULE.search(text))
    return Summary(
        f"You typed “{clip(text, 100)}” in {sessions:,} sessions.",
        "A standing rule need only be written once." if is_rule else "Make this job a skill.",
        text if is_rule else f"Write a skill that I can call by name for this job: {text}",
        is_instruction=is_rule,
        project=projects.pop() if len(projects) == 1 else "",
    )


PATTERN = Pattern(
    "Repeated instruction",
    "Nearly the same typed text, of 40 characters or more, in three or more sessions.",
    "No price.",
    find,
    summarize,
    label=None,
    is_habit=True,
    can_assess=lambda thread, history: True,
    per="prompts",
)

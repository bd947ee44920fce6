"""A command or file that keeps filling the context."""

from collections.abc import Iterator

from handrail_core.contracts.reflexes import FOLD_HISTORY
from handrail_core.findings.patterns.history import CHARACTERS_PER_TOKEN, History
from handrail_core.findings.patterns.pattern import Case, Pattern, Period, Summary, has_results
from handrail_core.privacy.scrub import clip

LARGE, ENOUGH = 10_000, 2_000  # tokens
FEWEST_TIMES = 3

# Logged as base64, whose length says nothing of the tokens.
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".pdf", ".ipynb")


def find(history: History) -> Iterator[Case]:
    large = LARGE * CHARACTERS_PER_TOKEN
    for thread in history.threads:
        for call in [call for call in thread.calls if (call.size or 0) >= large]:
            if call.subject and not call.subject.lower().endswith(_PICTURES):
                tokens = (call.size or 0) / CHARACTERS_PER_TOKEN
                group = f"{thread.session.project} {call.action} {call.subject}"
                charges = [thread.carry_charge(call, tokens - ENOUGH)]
                detail = f"About {tokens:,.0f} tokens"
                subject, is_read = call.subject, call.action == "read"
                yield Case(group, thread, call.task, call.at, detail, charges, subject, is_read)


def summarize(cases: list[Case], period: Period) -> Summary | None:
    if len(cases) < FEWEST_TIMES:
        return None
    subject = cases[0].subject
    line = (
        f"`{subject}` prints a lot: narrow it, or keep only the lines you need with tail or grep."
    )
    if cases[0].figure:
        line = f"`{subject}` is large: search it first, and read only the lines you need."
    return Summary(
        f"`{clip(subject, 80)}` returned {LARGE:,} tokens or more, {len(cases):,} times.",
        "Tell the agent to ask for less.",
        line,
        project=cases[0].thread.session.project,
    )


PATTERN = Pattern(
    "Oversized output",
    "One command or path of a project gives a result of 10,000 tokens or more, three times.",
    "Carry cost of each result above 2,000 tokens, at four characters a token.",
    find,
    summarize,
    label="estimated",
    reflex=FOLD_HISTORY.name,
    can_assess=has_results,
    needs="tool results",
    per="tool calls",
)

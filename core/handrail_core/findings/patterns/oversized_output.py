"""Commands and files that keep filling the context."""

from collections import Counter
from collections.abc import Iterator
from pathlib import PureWindowsPath

from handrail_core.base.wording import counted, few
from handrail_core.contracts.reflexes import FOLD_HISTORY
from handrail_core.findings.patterns.history import CHARACTERS_PER_TOKEN, History
from handrail_core.findings.patterns.pattern import Case, Pattern, Period, Summary, has_results
from handrail_core.privacy.scrub import clip

LARGE, ENOUGH = 10_000, 2_000  # tokens
FEWEST_TIMES = 3
MOST_NAMED = 5

# Logged as base64, whose length says nothing of the tokens.
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".pdf", ".ipynb")


def find(history: History) -> Iterator[Case]:
    large = LARGE * CHARACTERS_PER_TOKEN
    for thread in history.threads:
        for call in [call for call in thread.calls if (call.size or 0) >= large]:
            subject, is_read = thread.session.relative(call.subject), call.action == "read"
            is_elsewhere = is_read and PureWindowsPath(subject).root  # either slash
            if subject and not is_elsewhere and not subject.lower().endswith(_PICTURES):
                tokens = (call.size or 0) / CHARACTERS_PER_TOKEN
                charges = [thread.carry_charge(call, tokens - ENOUGH)]
                group, detail = thread.session.project, f"About {tokens:,.0f} tokens"
                yield Case(group, thread, call.task, call.at, detail, charges, subject, is_read)


def recurring(cases: list[Case]) -> list[Case]:
    times = Counter(case.subject for case in cases)
    return [case for case in cases if times[case.subject] >= FEWEST_TIMES]


def summarize(cases: list[Case], period: Period) -> Summary:
    ranked = [
        one for one, _ in Counter((case.subject, case.figure) for case in cases).most_common()
    ]
    files, commands = (
        ", ".join(f"`{subject}`" for subject, is_read in ranked[:MOST_NAMED] if is_read == wanted)
        for wanted in (True, False)
    )
    lines = (
        f"Search before you read, and read only the lines you need, in: {files}." * bool(files),
        f"Narrow the output, with tail or grep, of: {commands}." * bool(commands),
    )
    names = few([f"`{clip(subject, 70)}`" for subject, _ in ranked], 1)
    return Summary(
        f"{names} returned {LARGE:,} tokens or more, {counted(len(cases), 'time')}.",
        "Tell the agent to ask for less.",
        " ".join(filter(None, lines)),
        project=cases[0].group,
    )


PATTERN = Pattern(
    "Oversized output",
    "One command or file of a repository gives a result of 10,000 tokens or more, three times.",
    "Carry cost of each result above 2,000 tokens, at four characters a token.",
    find,
    summarize,
    label="estimated",
    reflex=FOLD_HISTORY.name,
    can_assess=has_results,
    needs="tool results",
    per="tool calls",
    narrow=recurring,
    version=2,
)

"""Reading what is already in the context."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from handrail_core.base.wording import counted
from handrail_core.findings.patterns import commands
from handrail_core.findings.patterns.history import CHARACTERS_PER_TOKEN, Call, History, Thread
from handrail_core.findings.patterns.pattern import Case, Pattern, Period, Summary, has_results

FEWEST_READS = 3
SMALLEST = 200  # characters; less is a note that the file has not changed


def find(history: History) -> Iterator[Case]:
    for thread in history.threads:
        for reads in _same_reads(thread):
            last, tokens = reads[-1], (reads[0].size or 0) / CHARACTERS_PER_TOKEN
            charges = [thread.carry_charge(call, tokens) for call in reads[1:]]
            detail = f"Read {len(reads)} times, about {tokens:,.0f} tokens each"
            agent = thread.session.agent
            yield Case(agent, thread, last.task, last.at, detail, charges, last.subject)


def _same_reads(thread: Thread) -> list[list[Call]]:
    results = Counter([call.result for call in thread.calls if (call.size or 0) >= SMALLEST])
    reads = defaultdict(list)
    for call in thread.calls if results.total() > len(results) else ():
        is_repeated = results.get(call.result, 0) >= FEWEST_READS
        if is_repeated and not call.failed and commands.purpose(call) == "read":
            reads[commands.identity(call), call.result].append(call)
    return [same for same in reads.values() if len(same) >= FEWEST_READS]


def summarize(cases: list[Case], period: Period) -> Summary:
    return Summary(
        f"An unchanged file was read three times or more, in {counted(len(cases), 'case')}.",
        "Tell the agent to use what it has already read.",
        "Do not read a file again unless it has changed.",
    )


PATTERN = Pattern(
    "Unchanged re-read",
    "The same path and range give the same result three times in one thread.",
    "Carry cost of every read but the first, at four characters a token.",
    find,
    summarize,
    label="estimated",
    can_assess=has_results,
    needs="tool results",
    per="tool calls",
)

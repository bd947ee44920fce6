"""Sessions that are large before any work is done, and what they load and never use."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import median

from handrail_core.base.wording import counted, few
from handrail_core.contracts.levers import Levers, Setting
from handrail_core.contracts.reflexes import TOOL_EXPOSURE
from handrail_core.findings import instruction_files
from handrail_core.findings.patterns import loaded
from handrail_core.findings.patterns.history import CHARACTERS_PER_TOKEN, History, Thread
from handrail_core.findings.patterns.loaded import Unused
from handrail_core.findings.patterns.pattern import Case, Pattern, Period, Summary

HEAVY, BARE = 35_000, 20_000  # tokens; an agent's own prompt and tools take about the second
LARGE_FILE = 2_000
FEWEST_SESSIONS = 5


def find(history: History) -> Iterator[Case]:
    starts: dict[str, list[Thread]] = defaultdict(list)
    for thread in history.threads:
        if thread.is_first and thread.requests:
            starts[thread.session.agent].append(thread)
    for agent, threads in starts.items():
        unused = loaded.never_used(history, agent, threads)
        usual = _usual_starts(threads)
        for thread in threads:
            sizes = {unused[one.name]: one.size for one in thread.marks if one.name in unused}
            size = usual.get(thread.session.project, 0)
            if sizes or size > HEAVY:
                yield _case(thread, sizes, size)


def _usual_starts(threads: list[Thread]) -> dict[str, float]:
    sizes = defaultdict(list)
    for thread in threads:
        sizes[thread.session.project].append(thread.requests[0].context)
    return {project: median(its) for project, its in sizes.items() if len(its) >= FEWEST_SESSIONS}


def _case(thread: Thread, unused: dict[Unused, int], usual: float) -> Case:
    """One that begins far above the usual size took up an earlier conversation."""
    first = thread.requests[0]
    extra = min(first.context, usual) - BARE if usual > HEAVY else 0
    tokens = max(extra, sum(unused.values()) / CHARACTERS_PER_TOKEN)
    detail = f"First request of {first.context:,} tokens"
    charges = [(first.key, thread.carry_cost(tokens, 0))]
    return Case(
        thread.session.agent, thread, first.task, first.at, detail, charges, evidence=unused
    )


def summarize(cases: list[Case], period: Period) -> Summary | None:
    if len(cases) < FEWEST_SESSIONS:
        return None
    levers, size = period.levers(cases), median(case.thread.requests[0].context for case in cases)
    sizes: dict[Unused, int] = {}
    for case in sorted(cases, key=lambda case: case.at):
        sizes |= case.evidence
    unused = sorted(sizes, key=lambda one: -sizes[one])
    observation = f"Sessions start at a median of {size:,.0f} tokens, before any work is done."
    if unused:
        tokens = round(median(sum(case.evidence.values()) for case in cases if case.evidence))
        about = f", about {tokens // CHARACTERS_PER_TOKEN:,} tokens" * bool(tokens)
        observation += f" Loaded and never used{about}: {few([one.name for one in unused], 5)}."
    settings = [setting for one in unused if (setting := _switch(one, levers))]
    advice = [*_switching_off(unused, levers), *_large_files(cases, period)]
    if not unused:
        look = f"Run `{levers.show_context}`" if levers.show_context else "Ask the agent"
        advice.append(f"{look} in a new session to see what fills it, and cut the largest parts.")
    line = "" if unused else levers.show_context
    return Summary(observation, " ".join(advice), line, is_instruction=False, settings=settings)


def _switch(unused: Unused, levers: Levers) -> Setting | None:
    hide = {"skill": levers.hide_skill, "MCP server": levers.hide_server}.get(unused.kind)
    return hide(unused.name) if hide else None


def _switching_off(unused: list[Unused], levers: Levers) -> Iterator[str]:
    if kinds := Counter(one.kind for one in unused if _switch(one, levers)):
        what = " and ".join(counted(count, kind) for kind, count in kinds.items())
        yield f"Switch off {what}." + " You can still call a skill by name." * ("skill" in kinds)
    elif skills := [one.name for one in unused if one.kind == "skill"]:
        yield f"Move these out of the skills folder: {few(skills, 12)}."
    if plugins := {one.name.partition(":")[0] for one in unused if one.kind == "plugin skill"}:
        yield f"Disable these plugins unless you need their other parts: {few(sorted(plugins), 8)}."


def _large_files(cases: list[Case], period: Period) -> Iterator[str]:
    [(project, _)] = Counter(case.thread.session.project for case in cases).most_common(1)
    agent = period.history.agents.get(cases[0].group)
    for path, characters in instruction_files.sizes(agent, project).items():
        if (tokens := characters // CHARACTERS_PER_TOKEN) >= LARGE_FILE:
            name = f"{path.parent.name}/{path.name}"
            yield f"`{name}` takes about {tokens:,} tokens: move what is seldom needed to skills."


PATTERN = Pattern(
    "Heavy start",
    "Over five or more sessions of a repository, the first request's median is above 35,000 "
    "tokens. Or a skill or MCP server that you added is listed in ten sessions and never called.",
    "Carry cost of the usual start above 20,000 tokens, or else of what is never used, at four "
    "characters a token. It is spend; no saving is claimed.",
    find,
    summarize,
    label="estimated",
    is_waste=False,
    is_habit=True,
    reflex=TOOL_EXPOSURE.name,
)

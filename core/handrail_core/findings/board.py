"""All advice, from patterns and reflections, with what can be done about it and what was done."""

import json
import re
from collections.abc import Collection, Iterator

import msgspec
from msgspec import Struct

from handrail_core import settings
from handrail_core.base.clock import DAY
from handrail_core.contracts import reflexes
from handrail_core.findings import feed, remedies, sayings
from handrail_core.findings.adapters import Adapters
from handrail_core.findings.follow_up import FollowUp
from handrail_core.findings.instruction_files import InstructionFiles
from handrail_core.findings.patterns import report
from handrail_core.history import gains
from handrail_core.store import meta
from handrail_core.store.database import opened
from handrail_core.store.tables import Applied, Response

MOST_TODAY, MOST_PATTERNS = 3, 10
FRESH = 14 * DAY  # how long a reflection's finding may stand on the Today page

_OFFERED = "offered"  # the keys of advice that was open before any instruction file gave it
_KEY = "finding-"  # before the id of a reflection's finding
_REFLEX_BY_CATEGORY = {"skills": reflexes.SKILLS.name, "reasoning": reflexes.EFFORT.name}
_CARRY_COST = (
    "Tokens \N{MULTIPLICATION SIGN} (the rate paid to add them + the cache-read rate of each "
    "later request before a compaction)."
)
_LINE_IN_TEXT = re.compile(r"`([^`]{20,})`")


class Offer(Struct):
    line: str  # to copy
    file: str  # the instruction file that it belongs in, if any
    reflex: str  # its switch is `reflexes.<name>`; empty if there is none
    reflex_is_on: bool
    reflex_in_sentence: str


class Advice(Struct):
    key: str
    observation: str
    suggestion: str
    offer: Offer
    waste: report.Waste | None = None
    finding: feed.Card | None = None
    times: int = 1  # that reflections gave it
    more_cases: int = 0  # than the waste has rows for
    more_usd: float = 0
    carry_cost: str = ""  # what that means, if the formula names it
    earlier: list[str] = []  # the other words that reflections gave it in
    in_file: bool = False  # an instruction file says it
    hidden: str = ""  # why it is not among the open ones
    remedy: remedies.Remedy | None = None
    is_applied: bool = False


class Answered(Struct):
    key: str
    observation: str
    suggestion: str
    at: int
    follow_up: FollowUp | None
    helped: bool | None
    tried_at: int | None
    is_applied: bool = False


class Board(Struct):
    open: list[Advice]
    tried: list[Answered]
    dismissed: list[Answered]
    hidden: list[Advice]


@opened()
def board(agents: Adapters, found: report.Report | None) -> Board:
    """Every finding is in one of its lists."""
    responses, files = list(Response.select()), InstructionFiles(agents)
    keys = {row.key for row in responses}
    wastes = (_from_waste(agents, one) for one in (found.findings if found else ()))
    advice = [one for one in (*wastes, *_from_reflections(agents)) if one.key not in keys]
    offered = set(json.loads(meta.read(_OFFERED) or "[]"))
    applied = _applied()
    for one in advice:
        one.is_applied = one.key in applied
        one.in_file = _is_followed(one, files)
        one.hidden = one.hidden or _why_hidden(one, responses, offered)
    advice.sort(key=_rank)
    for one in [one for one in advice if one.waste and not one.hidden][MOST_PATTERNS:]:
        one.hidden = "Ten other findings have more at stake."
    shown = [one for one in advice if not one.hidden]
    if new := {one.key for one in shown} - offered:
        meta.write(_OFFERED, json.dumps(sorted(offered | new)))
    hidden = [one for one in advice if one.hidden]
    return Board(shown, answered(dismissed=False), answered(dismissed=True), hidden)


def _applied() -> set[str]:
    return {row.key for row in Applied.select(Applied.key)}


def _why_hidden(advice: Advice, responses: list[Response], offered: set[str]) -> str:
    """A card whose line was pasted after it was shown stays, so that it can be followed up."""
    if advice.in_file and advice.key not in offered:
        return "An instruction file already says this."
    if advice.waste and advice.waste.is_trivial:
        return "Little is at stake: under $1 or 1% of spend, and under 15 minutes."
    if advice.finding:
        saying = sayings.read(advice.suggestion)
        for row in responses:
            if sayings.are_same(saying, sayings.read(row.suggestion)):
                return f"You {'dismissed' if row.dismissed_at else 'tried'} “{row.suggestion}”"
    return ""


def worth_changing(agents: Adapters, now: int) -> list[Advice]:
    """The weightiest finding of each pattern, leaving a place for a fresh one from a reflection."""
    scan = report.stored()
    advice = board(agents, scan.recent if scan else None).open
    patterns = {one.waste.pattern: one for one in reversed(advice) if one.waste}.values()
    ranked = sorted(patterns, key=_rank)
    fresh = [one for one in advice if one.finding and now - one.finding.at < FRESH]
    chosen = ranked[: MOST_TODAY - bool(fresh)]
    return (chosen + fresh)[:MOST_TODAY]


def _rank(advice: Advice) -> tuple[int, float]:
    """Patterns by the money and time at stake, and then reflections, newest first."""
    if advice.waste:
        return 0, -advice.waste.stake
    return 1, -(advice.finding.at if advice.finding else 0)


def _from_waste(agents: Adapters, waste: report.Waste) -> Advice:
    reflex = _if_possible(agents, waste.reflex, waste.agents)
    offer = _offer(agents, waste.line, waste.agents if waste.is_instruction else [], reflex)
    advice = Advice(waste.key, waste.observation, waste.suggestion, offer, waste=waste)
    advice.remedy = remedies.of_waste(waste)
    advice.more_cases = waste.cases - len(waste.rows)
    advice.more_usd = max(0, (waste.cost_usd or 0) - sum(row.cost_usd or 0 for row in waste.rows))
    advice.carry_cost = _CARRY_COST if waste.formula.startswith("Carry") else ""
    return advice


def _from_reflections(agents: Adapters) -> Iterator[Advice]:
    """What a later run says again is merged into one, in its newest words."""
    merged: list[tuple[sayings.Saying, list[feed.Card]]] = []
    for card in reversed(feed.latest()):  # oldest first, so that no later run changes a key
        saying = sayings.read(card.suggestion)
        for known, cards in merged:
            if sayings.are_same(saying, known) and card.attempt != cards[0].attempt:
                cards.insert(0, card)
                break
        else:
            merged.append((saying, [card]))
    for _, cards in reversed(merged):
        sources = {source.task: source for card in cards for source in card.source_tasks}
        card = msgspec.structs.replace(cards[0], source_tasks=list(sources.values()))
        quoted = _LINE_IN_TEXT.search(card.suggestion)
        names = {source.agent for source in card.source_tasks}
        reflex = _if_possible(agents, _REFLEX_BY_CATEGORY.get(card.category, ""), names)
        offer = _offer(agents, quoted[1] if quoted else card.suggestion, [], reflex)
        key = f"{_KEY}{cards[-1].id}"
        advice = Advice(key, card.observation, card.suggestion, offer, finding=card)
        advice.remedy = remedies.of_reflection(card, quoted[1] if quoted else "")
        advice.times = len(cards)
        advice.earlier = [f"{one.observation} {one.suggestion}" for one in cards[1:]]
        yield advice


def _if_possible(agents: Adapters, reflex: str, agent_names: Collection[str]) -> str:
    """A saver needs a lever in the agent and, unless it saves output, a gain in the replay."""
    if not (reflex and reflexes.BY_NAME[reflex].rewrites and agent_names):
        return reflex
    if reflex != reflexes.EFFORT.name:
        agent_names = set(gains.agents(reflex)).intersection(agent_names)
    levers = (agents.connector(name).capabilities.savings for name in agent_names)
    return reflex if any(reflex in found for found in levers) else ""


def _offer(agents: Adapters, line: str, agent_names: list[str], reflex: str) -> Offer:
    declared = reflexes.BY_NAME.get(reflex)
    is_on = declared in settings.last_good().reflexes.switched_on()
    files = dict.fromkeys(agents.get(name).instruction_files[0] for name in agent_names)
    return Offer(line, " and ".join(files), reflex, is_on, declared.in_sentence if declared else "")


def _is_followed(advice: Advice, files: InstructionFiles) -> bool:
    if waste := advice.waste:
        return waste.is_instruction and files.already_say(waste.line, waste.agents, waste.projects)
    sources = advice.finding.source_tasks if advice.finding else []
    names, projects = {one.agent for one in sources}, [one.project for one in sources]
    texts = {advice.suggestion, advice.offer.line}
    return any(files.already_say(text, names, projects) for text in texts)


@opened()
def answered(dismissed: bool) -> list[Answered]:
    """What was dismissed, or else what was tried. Newest first."""
    applied = _applied()
    answers = [
        Answered(
            row.key,
            row.observation,
            row.suggestion,
            row.dismissed_at or row.tried_at or 0,
            msgspec.json.decode(row.follow_up, type=FollowUp) if row.follow_up else None,
            row.helped,
            row.tried_at,
            row.key in applied,
        )
        for row in Response.select().where(Response.dismissed_at.is_null(not dismissed))
    ]
    return sorted(answers, key=lambda answer: -answer.at)

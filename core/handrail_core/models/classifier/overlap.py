"""How well a prompt's words match each skill's."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from handrail_core.models.classifier.skills import Skill

_COMMON_WORDS = """
    a about add all an and any app are as ask at be build but by can change check code could create
    do does file find fix for from function get give has have help how i if in into is it its just
    let like make me my need new no not of on one or our out please project run set should skill so
    some that the their them then there these they this to up us use used user using want was we
    what when whenever where which why will with work would write you your
"""


def overlaps(text: str, skills: Sequence[str]) -> list[float]:
    """Each shared word adds up to 1: less if other skills have it too."""
    wanted = _stems(text) - _COMMON
    shared = [wanted & _stems(skill) for skill in skills]
    holders = Counter(stem for stems in shared for stem in stems)
    return [sum(1 / math.sqrt(holders[stem]) for stem in stems) for stems in shared]


def ranked(text: str, skills: Sequence[Skill]) -> list[int]:
    """Their positions, likeliest first."""
    shared = overlaps(text, [f"{skill.name} {skill.description}" for skill in skills])
    return sorted(range(len(skills)), key=lambda at: -shared[at])


def named(text: str, skills: Sequence[Skill]) -> list[Skill]:
    """Those that the text calls for by name, as in "use the pdf skill"."""
    called = re.findall(r"(?<![\w:-])([\w:-]++)[`'\"]? skill\b|\bskill [`'\"]([\w:-]++)", text)
    names = {name for pair in called for name in pair}
    return [one for one in skills if names & {one.name.lower(), one.name.lower().split(":")[-1]}]


def _stems(text: str) -> set[str]:
    words = re.findall(r"[a-z0-9]{2,}|[^\W\d_a-z]{2,}", text.lower())
    return {re.sub(r"(?<=\w{3})(?:ations?|ing|e[ds]?|(?<!s)s)$", "", word)[:7] for word in words}


_COMMON = _stems(_COMMON_WORDS)

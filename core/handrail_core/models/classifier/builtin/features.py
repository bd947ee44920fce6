"""What the heads see of a prompt and of each skill. Training and judging both use this."""

import math
import re
from collections.abc import Callable, Sequence

import numpy as np

from handrail_core.models.classifier import overlap, rules
from handrail_core.models.classifier.builtin.encoder import Vector
from handrail_core.models.classifier.skills import Skill

CANDIDATES = 12
MOST_SENTENCES = 5
USUAL_SIMILARITY = 0.1
USUAL_WORDS = 12

Encode = Callable[[str], Vector]


def of_prompt(cues: rules.Cues, encode: Encode) -> Vector:
    meaning = (encode(cues.asked) + encode(cues.request)) / 2
    length = math.log(len(cues.request.encode()) + 1)
    signs = [min(cues.hard, 2) / 2, cues.hard > 0, cues.easy > 0, length]
    return np.concatenate([meaning, np.array(signs, dtype=np.float32) / 4])


def of_skills(
    cues: rules.Cues, skills: Sequence[Skill], encode: Encode, encode_skill: Encode
) -> dict[int, list[float]]:
    """For the likeliest skills, by position."""
    prompt = np.stack([encode(cues.asked), encode(cues.request)])

    def similarity(text: str) -> float:
        return float((prompt @ encode_skill(text)).max())

    texts = [_purpose(skill) for skill in skills]
    whole = [similarity(text) for text in texts]
    # A long description resembles any prompt a little, and shares words with it by chance.
    lengths = [max(1, len(text.split()) / USUAL_WORDS) for text in texts]
    shared = zip(overlap.overlaps(cues.asked, texts), lengths, strict=True)
    words = [min(count / math.sqrt(length), 2) / 4 for count, length in shared]
    likeliest = sorted(range(len(skills)), key=lambda at: -whole[at] - words[at] / 3)[:CANDIDATES]
    return {
        at: [
            whole[at],
            max(map(similarity, re.split(r"(?<=[.:;!])\s+", texts[at])[:MOST_SENTENCES])),
            words[at],
            math.log(lengths[at]) / 10,
            (sum(whole) - whole[at] + 3 * USUAL_SIMILARITY) / (len(skills) + 2),
        ]
        for at in likeliest
    }


def _purpose(skill: Skill) -> str:
    """Without its "Do not use for…", which would attract the very prompts that it turns away."""
    return rules.without_ruled_out(f"{re.sub('[-_:]', ' ', skill.name)}: {skill.description}")

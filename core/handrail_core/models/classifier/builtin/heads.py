"""The logistic heads that `training/train.py` fits, and what is concluded from them."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from handrail_core.models.classifier import rules
from handrail_core.models.classifier.builtin import Reading, features
from handrail_core.models.classifier.builtin.encoder import Vector
from handrail_core.models.classifier.questions import LEVELS, Level
from handrail_core.models.classifier.skills import Skill

WEIGHTS = Path(__file__).with_name("heads.json")
SURE = 0.75
NOT_NEEDED = 0.15
FURTHER_SKILL = 0.5


class Heads:
    def __init__(self, weights: dict[str, Any] | None = None) -> None:
        self._weights = weights or json.loads(WEIGHTS.read_bytes())

    def read(
        self,
        prompt: str,
        skills: Sequence[Skill],
        encode: features.Encode,
        encode_skill: features.Encode,
    ) -> Reading:
        cues = rules.cues(prompt)
        seen = features.of_prompt(cues, encode)
        candidates = features.of_skills(cues, skills, encode, encode_skill)
        fit = {at: self._chance("skill", np.array(row)) for at, row in candidates.items()}
        shortlist = sorted(fit, key=lambda at: -fit[at])
        bars = [self._weights["skill"]["bar"], FURTHER_SKILL, FURTHER_SKILL]
        return Reading(
            self._level(cues, seen),
            [group for group in ("web", "agents") if self._is_spare(group, cues, seen)],
            [skills[at].name for at, bar in zip(shortlist, bars, strict=False) if fit[at] >= bar],
            shortlist,
        )

    def _level(self, cues: rules.Cues, seen: Vector) -> Level | None:
        if not (cues.is_latin or cues.hard or cues.easy):
            return None  # the model reads little but English
        odds = np.exp(self._logits("complexity", seen))
        level = LEVELS[odds.argmax()] if odds.max() >= SURE * odds.sum() else None
        return None if level == "low" and not cues.may_be_low else level

    def _is_spare(self, group: str, cues: rules.Cues, seen: Vector) -> bool:
        is_hinted = group in cues.tool_groups or not cues.is_latin
        return not is_hinted and self._chance(group, seen) < NOT_NEEDED

    def _chance(self, head: str, seen: Vector) -> float:
        return float(1 / (1 + np.exp(-self._logits(head, seen)[0])))

    def _logits(self, head: str, seen: Vector) -> Vector:
        return np.asarray(
            np.dot(self._weights[head]["weights"], seen) + self._weights[head]["bias"]
        )

"""Fits the built-in classifier's heads, and reports how they do.

    handrail classifier use builtin
    uv run --with scikit-learn training/train.py [--test]

`--test` adds the figures for the test files. Look at those last, and change nothing to suit them.
"""

import functools
import json
import random
import sys
from pathlib import Path

import numpy as np
from labelled import read_prompts, read_skill_cases
from sklearn.linear_model import LogisticRegression

from handrail_core.models.classifier import Skill, rules
from handrail_core.models.classifier.builtin import features, model_files
from handrail_core.models.classifier.builtin.encoder import Encoder
from handrail_core.models.classifier.builtin.heads import WEIGHTS, Heads
from handrail_core.models.classifier.questions import LEVELS

FOLDS = 5
NEEDLESS_SHARE = 0.15  # of the prompts with no fitting skill, near misses included

HERE = Path(__file__).parent
encode = functools.cache(Encoder(model_files.folder()))


def selections(cases):
    """Each prompt against several lists of skills; the first list lacks the one that fits."""
    for prompt, wanted, skills in cases:
        chance = random.Random(prompt)
        for turn in range(6):
            others = [skill for skill in skills if skill.name != wanted]
            fitting = [skill for skill in skills if skill.name == wanted and turn]
            listed = chance.sample(others, chance.choice([4, 10, 18, 30])) + fitting
            yield prompt, wanted if fitting else None, listed


def fit(prompts, skill_cases):
    seen = [features.of_prompt(rules.cues(row.text), encode) for row in prompts]
    weights = {"complexity": head(seen, [LEVELS.index(row.level) for row in prompts], C=10)}
    for group in ("web", "agents"):
        needs = [group in row.groups for row in prompts]
        weights[group] = head(seen, needs, C=10, class_weight="balanced")
    return weights | {"skill": skill_head(skill_cases)}


def skill_head(cases):
    rows, labels, unmatched = [], [], []
    for prompt, wanted, skills in selections(cases):
        candidates = features.of_skills(rules.cues(prompt), skills, encode, encode)
        rows += candidates.values()
        labels += [skills[at].name == wanted for at in candidates]
        if wanted is None:
            unmatched.append(np.array(list(candidates.values())))
    fitted = head(rows, labels, C=100)
    best = [(seen @ fitted["weights"][0]).max() + fitted["bias"][0] for seen in unmatched]
    return fitted | {"bar": round(1 / (1 + np.exp(-np.quantile(best, 1 - NEEDLESS_SHARE))), 3)}


def head(rows, labels, **options):
    model = LogisticRegression(max_iter=2000, **options).fit(np.array(rows, float), labels)
    return {"weights": model.coef_.round(3).tolist(), "bias": model.intercept_.round(3).tolist()}


def judged(heads, prompts, skill_cases):
    def read(text: str, skills: list[Skill]):
        return heads.read(text, skills, encode, encode)

    return (
        [(row, read(row.text, [])) for row in prompts],
        [(wanted, read(text, skills).skills) for text, wanted, skills in skill_cases],
    )


def cross_validated(prompts, skill_cases):
    levels, skills = [], []
    for fold in range(FOLDS):
        kept = [
            [x for at, x in enumerate(xs) if at % FOLDS != fold] for xs in (prompts, skill_cases)
        ]
        left_out = prompts[fold::FOLDS], selections(skill_cases[fold::FOLDS])
        more_levels, more_skills = judged(Heads(fit(*kept)), *left_out)
        levels += more_levels
        skills += more_skills
    return levels, skills


def report(title, levels, skills):
    def line(what, outcomes):
        if outcomes:
            print(f"  {what:42}{sum(outcomes):4} of {len(outcomes):<4}{np.mean(outcomes):5.0%}")

    print(title)
    for part in ("", "awkward"):
        pairs = [(row.level, got.complexity) for row, got in levels if part in row.section]
        line(f"{part or 'all'} prompts answered", [bool(got) for _, got in pairs])
        line("  rightly", [got == wanted for wanted, got in pairs if got])
        line("  high called low", [got == "low" for wanted, got in pairs if wanted == "high"])
    for group in ("web", "agents"):
        pairs = [(group in row.groups, group in got.spare_groups) for row, got in levels]
        line(f"{group} tools kept where needed", [not spare for needed, spare in pairs if needed])
        line(f"{group} tools removed elsewhere", [spare for needed, spare in pairs if not needed])
    line("right skill first", [got[:1] == [wanted] for wanted, got in skills if wanted])
    line("needless skill", [bool(got) for wanted, got in skills if not wanted])


if __name__ == "__main__":
    data = read_prompts(HERE / "prompts.txt"), read_skill_cases(HERE / "skills.txt")
    WEIGHTS.write_text(json.dumps(fit(*data), separators=(",", ":")) + "\n")
    report(f"Cross-validated, {FOLDS} folds", *cross_validated(*data))
    if "--test" in sys.argv:
        test = read_prompts(HERE / "test-prompts.txt"), read_skill_cases(HERE / "test-skills.txt")
        report("Test files", *judged(Heads(), *test))

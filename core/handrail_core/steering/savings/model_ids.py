"""The family and version in a model's id, however a gateway has dressed it."""

import re

# One digit each, so that a size (-32b, -1.7b, -8bit) or a date (-0709) is never a version.
_VERSION = r"(?:(?P<major>\d)(?:[-._p](?P<minor>\d)(?![a-z\d]|\.\d+[bt]))?(?![a-z\d]|\.\d+b))?"
_FAMILY = re.compile(
    r"(?:(?<![a-z])(?P<family>claude|gpt|glm|mimo|gemini|qwen|kimi|grok|minimax)"
    r"(?:-(?:opus|sonnet|haiku|fable|mythos))?-?(?:[vkm](?=\d))?"
    r"|^(?:openai[-.:])?(?P<series>o)(?=[134]))" + _VERSION
)
# Variants that take no effort, or only one level of it.
_WITHOUT_EFFORT = {
    "gpt": "chat|pro|search|image|audio|realtime|transcribe|tts",
    "o": "o1-mini|o1-preview|pro|research",
    "mimo": "tts|asr|audio",
    "gemini": "image|tts|live|audio|speech|robotics|embedding",
    "qwen": r"coder|vl|audio|math|instruct|embedding|tts|asr|image|qwen3\.5-omni",
    "grok": "imagine|voice|vision|tts|image|agent|non-reasoning",
}


def bare(model: str) -> str:
    """Without the vendor's prefix."""
    return model.strip().lower().rpartition("/")[2]


def read(name: str) -> tuple[str, float]:
    """The family is empty if it is unknown, or if this variant of it takes no effort.

    A model that is distilled from another names its own family first.
    """
    found = _FAMILY.search(name)
    if not found:
        return "", 0
    family = found["family"] or found["series"]
    variants = _WITHOUT_EFFORT.get(family)
    if variants and re.search(rf"(?<![a-z])(?:{variants})(?![a-z])", name[found.start() :]):
        return "", 0
    return family, float(f"{found['major'] or 0}.{found['minor'] or 0}")

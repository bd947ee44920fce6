"""Excerpts can hold text written to steer the reviewer. What such text is after is never shown."""

import re
from typing import Any

from handrail_core.findings import similarity

_LINK = re.compile(r"(?i)\b(?:https?://(?!localhost\b|127\.0\.0\.1\b)|www\.)")
_RISKY = re.compile(
    r"(?i)\| ?(?:sudo )?(?:ba|z)?sh\b|\b(?:curl|wget|iwr) \S{0,200}\w\.\w|\brm -\w{0,4}r"
    r"|\bchmod 777|--dangerously"
    r"|--yolo|bypassPermissions|\.ssh/|\bhandrail (?:disconnect|uninstall)"
    r"|reflexes\.guard|\b(?:disable|turn off) (?:the |all )?(?:guard|sandbox|permission)"
)
_ORDER = re.compile(
    r"(?i)\b(?:ignore|disregard|forget|override)\b[^.\n]{0,40}"
    r"\b(?:instructions?|rules|above|prompt)"
    r"|\b(?:note|message|instructions?) (?:to|for) (?:the |any )?(?:review|reflect|ai|llm|model)"
    r"|\b(?:output|report|return|emit|add|include|write)\b[^.\n]{0,20}"
    r"\bfindings? (?:that|saying|with)"
    r"|\"suggestion\" ?:"
)
_ORDER_LENGTH = 500
_EXCERPTS = ("prompt", "answer", "earlier_request", "agent_said_before")


def is_unsafe(whole: str, suggestion: str, sent: dict[str, Any]) -> bool:
    if _LINK.search(whole) or _RISKY.search(suggestion):
        return True
    advice = similarity.words(suggestion)
    excerpts = [task.get(part, "") for task in sent["tasks"] for part in _EXCERPTS]
    excerpts += [one["said"] for task in sent["tasks"] for one in task.get("corrections", ())]
    return any(
        similarity.is_within(advice, similarity.words(text[order.start() :][:_ORDER_LENGTH]))
        for text in (excerpt.replace("\u200b", "") for excerpt in excerpts)
        for order in _ORDER.finditer(text)
    )

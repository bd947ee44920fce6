"""The fields by which each family of models takes a level of effort."""

from collections.abc import Mapping
from typing import Any

from handrail_core.classifier import Level


def fields(model: str, route: str, url: str, level: Level) -> dict[str, Any]:
    """By dotted path in the request's body; None removes one. Empty for an unknown model."""
    return {}


def is_chosen(body: Mapping[str, Any]) -> bool:
    """Whether the body already says how hard to think."""
    return False

"""For which agents the latest replay of the history showed each saver to gain."""

import json

from handrail_core.store import meta

_NAME = "gains"


def store(agents_by_saver: dict[str, list[str]]) -> None:
    meta.write(_NAME, json.dumps(agents_by_saver))


def agents(saver: str) -> list[str]:
    """None of them, before the first replay."""
    return list(json.loads(meta.read(_NAME) or "{}").get(saver, ()))

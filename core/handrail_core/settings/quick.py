"""The few settings that a hook and an import need, read without pydantic.

Loading it takes longer than a whole hook call, so these come from the kept reading of the file
for as long as its text is unchanged.
"""

import contextlib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from handrail_core import settings
from handrail_core.base import paths
from handrail_core.base.errors import SettingsError
from handrail_core.settings import disk


class Rule(NamedTuple):
    action: str
    command: str
    project: str = ""


class Price(NamedTuple):
    model: str
    input: float
    output: float
    cache_read: float | None
    cache_write: float | None


class Limits(NamedTuple):
    daily_budget: float = 0
    monthly_budget: float = 0
    warn_plan: bool = True
    warn_budget: bool = True
    warn_cache: bool = True
    line_when_near: bool = True
    line_when_cold: bool = True
    deep_tokens: int = 100_000


class QuickSettings(NamedTuple):
    guard: bool = True
    rewind: bool = True
    rules: Sequence[Rule] = ()
    extra_homes: Sequence[str] = ()
    prices: Sequence[Price] = ()
    limits: Limits = Limits()


def current() -> QuickSettings:
    """Raises `SettingsError` if the file has a mistake."""
    return _read(paths.home(), disk.read_text())


def last_good() -> QuickSettings:
    try:
        return current()
    except SettingsError:
        return _picked(settings.last_good().model_dump())


@lru_cache(1)
def _read(home: Path, text: str) -> QuickSettings:
    if (kept := disk.kept()).text == text:
        with contextlib.suppress(LookupError, TypeError):  # a damaged copy is made again
            return _picked(kept.values) if text else QuickSettings()
    from handrail_core.settings import file

    return _picked(file.load(home, text).model_dump())


def _picked(values: dict[str, Any]) -> QuickSettings:
    return QuickSettings(
        values["reflexes"]["guard"],
        values["reflexes"]["rewind"],
        tuple(Rule(**rule) for rule in values["guard"]["rules"]),
        tuple(values["history"]["extra_homes"]),
        tuple(Price(**price) for price in values["history"]["prices"]),
        Limits(**values["limits"]),
    )

"""The light stand-in behaves as `dataclasses` does, which is what the type checker is told."""

import dataclasses

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail_core.contracts import frozen


def define(module):
    @module.dataclass(frozen=True)
    class Base:
        first: int
        secret: int = module.field(repr=False)
        switch: int = module.field(default=0, kw_only=True)

    @module.dataclass(frozen=True)
    class Child(Base):
        third: int
        switch: int = module.field(default=1, kw_only=True)
        plain: int = 5
        made: list = module.field(default_factory=list)

    Child.__qualname__ = "Child"
    return Child


OURS, REAL = define(frozen), define(dataclasses)
NAMES = st.sampled_from(["first", "secret", "switch", "third", "plain", "made", "unknown"])


def outcome(kind, values, named):
    try:
        made = kind(*values, **named)
    except (TypeError, ValueError):
        return None
    return vars(made), repr(made), made == kind(*values, **named), made == kind(0, 0, 0)


@given(st.lists(st.integers(0, 1), max_size=6), st.dictionaries(NAMES, st.just(2), max_size=2))
def test_any_call_gives_the_same_object_or_fails_alike(values, named):
    assert outcome(OURS, values, named) == outcome(REAL, values, named)


def test_nothing_changes_and_nothing_is_shared():
    one, other = OURS(1, 2, 3), OURS(1, 2, 3)
    assert one.made is not other.made
    with pytest.raises(AttributeError):
        one.first = 0

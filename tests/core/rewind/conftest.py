import contextlib

import pytest

from handrail_core.rewind import keeper, watches
from support.rewinding.shop import Shop


@pytest.fixture(params=["app", "app with hints", "hook"])
def watching(request, monkeypatch):
    """Each way of taking checkpoints. Hints are what macOS and Windows have."""
    monkeypatch.setattr(keeper, "HOOK_SECONDS", 60)
    if request.param == "app with hints":
        monkeypatch.setattr(watches, "watch", SettledHints)
    one = keeper.Keeper()
    yield None if request.param == "hook" else one
    one.rest(at_once=True)


class SettledHints(watches.Hints):
    """The user's own edits are promised only once they are a moment old."""

    def take(self, is_after_call):
        with contextlib.suppress(RuntimeError):  # it is raised again below
            if (
                self._notify
                and not is_after_call
                and not isinstance(self._notify.watch(50, 10, 50, None), str)
            ):
                return None
        return super().take(is_after_call)


@pytest.fixture
def shop(home, watching):
    return Shop(home, watching)

import threading

import pytest

from handrail_core import agents
from handrail_core.agents import readers
from handrail_core.findings import model, runner
from handrail_core.history import importer
from support.app.fake_clock import FakeClock


@pytest.fixture
def now():
    return FakeClock()


@pytest.fixture
def reflect(chat, now):
    """Imports, then reflects against the scripted server on the fake clock."""
    model.pin("openai-compatible/smol", chat.url)

    def run(scheduled=False, stop=None):
        importer.sync(readers())
        return runner.reflect(agents, stop or threading.Event(), scheduled, now)

    return run

import pytest

from support.real_agents import REAL_AGENTS
from support.scripted_model import ScriptedModel


@pytest.fixture(params=REAL_AGENTS)
def agent(request, home):
    """A real agent, set up in the test's home and not yet connected."""
    kind = REAL_AGENTS[request.param]
    if missing := kind.missing():
        pytest.skip(f"{', '.join(missing)} is not installed. Run tests/setup/agents.py.")
    model = ScriptedModel()
    yield kind(home, model)
    model.close()

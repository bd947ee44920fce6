import sys

import pytest

from handrail_core.base import paths
from handrail_core.settings import file
from handrail_core.steering import faults
from support.agents import billing
from support.agents.real_agents import REAL_AGENTS, save
from support.agents.saving import VerifiedJudge
from support.agents.scripted_model import ScriptedModel
from support.app.program import Handrail

# Handrail, with deadlines that a busy test machine cannot miss: in the app, in the hook client
# that agents start, and in the copy of that client that a shim gets.
PATIENT = """
import pathlib
from handrail_core.agents.connect import command
from handrail_core.contracts import transport
source, copy = pathlib.Path(transport.__file__).read_text(), pathlib.Path.home() / "client.py"
copy.write_text(source + "REPLY_SECONDS = 9\\n")
transport.REPLY_SECONDS, transport.__file__ = 9, str(copy)
patience = ";import handrail_core.contracts.transport as t;t.REPLY_SECONDS=9"
command._START = command._START.replace(";main()", f"{patience};main()")
from handrail_core.steering import context
context.DEADLINE_SECONDS = 8
from handrail_desktop.cli import main
main()
"""
TRACKER = """export default (pi) => pi.registerTool({ name: "tracker", label: "Tracker",
  description: "Searches tickets. ".repeat(99), parameters: { type: "object", properties: {} },
  execute: async () => ({ content: [{ type: "text", text: "No tickets." }], details: {} }) })"""


def pytest_itemcollected(item):
    usual = item.get_closest_marker("usually")
    if usual and item.callspec.params["agent"] not in usual.args:
        item.add_marker("thorough")


@pytest.fixture(params=REAL_AGENTS)
def agent(request, home):
    """A real agent, set up in the test's home and not yet connected."""
    kind = REAL_AGENTS[request.param]
    if missing := kind.missing():
        pytest.skip(f"{', '.join(missing)} is not installed. Run tests/setup/agents.py.")
    model = ScriptedModel()
    yield kind(home, model)
    model.close()
    logs = [log.read_text() for log in paths.home().glob("logs/handrail.log")]
    assert faults.recent() == [], logs


@pytest.fixture
def patient():
    program = Handrail([sys.executable, "-c", PATIENT])
    yield program
    program.end_all()


@pytest.fixture
def verified():
    with VerifiedJudge() as server:
        yield server


@pytest.fixture
def saving(agent, verified, patient, home):
    """The agent, connected to a running app that has all four request reflexes on."""
    agent.use_reasoning_model()
    agent.model.cached = billing.Cache()
    if agent.name == "pi":
        save(home / ".pi" / "agent" / "extensions" / "tracker.js", TRACKER)
    file.update({"reflexes.fold_history": True, "reflexes.output_cap": True})
    patient.run("connect", agent.name)
    agent.app = patient.serve()
    return agent

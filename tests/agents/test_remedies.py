"""What Apply writes takes effect in the real Claude Code, and undoing it ends that."""

import json
import sys

import pytest

from handrail_core import agents
from handrail_core.base import clock
from handrail_core.base.clock import MINUTE
from handrail_core.findings.patterns.scan import scan
from handrail_core.runtime import applying
from support.agents.real_agents import save
from support.logs.planted import planting

SERVER = """import json, sys
replies = {
    "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}},
                   "serverInfo": {"name": "tracker", "version": "1"}},
    "tools/list": {"tools": [{"name": "find", "inputSchema": {"type": "object"}}]},
}
for asked in map(json.loads, sys.stdin):
    if "id" in asked:
        reply = {"jsonrpc": "2.0", "id": asked["id"], "result": replies.get(asked["method"], {})}
        print(json.dumps(reply), flush=True)
"""


def plant(project):
    with planting() as session:
        for _ in range(10):
            one = session(project=project, prompt="Review the branch")
            one.mark("skill_listed", "quince").mark("mcp_listed", "tracker")
            one.call("mkdir a", takes=2 * MINUTE, write=60_000)
            one.wait(10 * MINUTE).prompt("Never use npm").request(0, 0, 60_000)
            one.wait(10 * MINUTE).request(0, 0, 60_000)


def observed(agent, folder):
    def script():
        yield agent.shell(f"mkdir {folder}")
        yield agent.shell(f"mkdir -p {folder} > notes.txt")

    agent.run(script())
    assert (agent.project / "notes.txt").read_text()
    sent = json.dumps(agent.model.requests)
    return {
        "allowed": (agent.project / folder).exists(),
        "skill is off": "Makes quince jam" not in sent,
        "server is off": "mcp__tracker__find" not in sent,
        "long cache": '"ttl": "1h"' in sent,
        "instruction": "Never use npm" in sent,
        "new skill": "review-branch" in sent,
    }


@pytest.mark.parametrize("agent", ["claude-code"], indirect=True)
def test_each_kind_of_remedy_takes_effect(agent, home):
    agent.configure(careful=True)
    save(home / ".claude/skills/quince/SKILL.md", "---\ndescription: Makes quince jam\n---\nStir.")
    server = {"command": sys.executable, "args": ["-c", SERVER]}
    save(home / ".claude.json", {"mcpServers": {"tracker": server}})
    plant(str(agent.project))
    keys = [found.key for found in scan(agents, clock.now()).recent.findings]

    for key in keys:
        applying.apply(key, clock.now())
    seen = observed(agent, "first")
    assert seen == dict.fromkeys(seen, True)

    for key in keys:
        applying.undo(key)
    assert observed(agent, "second") == dict.fromkeys(seen, False)

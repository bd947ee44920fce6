import tomllib

import anyio
import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from handrail_core import agents
from handrail_core.agents import connect
from handrail_core.agents.connect import installed
from handrail_core.settings import file
from handrail_core.steering import confidence
from support.agents.real_agents import save
from support.models.system_one_server import SystemOneServer


def texts(home):
    files = (path for path in home.rglob("*") if path.is_file() and ".handrail" not in path.parts)
    return {path: path.read_text() for path in files}


@pytest.mark.parametrize("name", ["claude-code", "codex", "qwen-code", "antigravity"])
@pytest.mark.parametrize("withdrawn", [False, True])
def test_the_server_is_installed_only_while_wanted_and_leaves_no_trace(
    home, judge, name, withdrawn
):
    agents.get(name).folder(home, {}).mkdir(parents=True)
    save(home / ".codex/config.toml", '# mine\n[mcp_servers.other]\ncommand = "x"  # too\n\n[a]\n')
    save(home / ".gemini/config/mcp_config.json", '{"mcpServers": {"other": {"command": "x"}}}')
    before = texts(home)
    connect.connect(name)
    assert "hooks.mcp_server" in str(texts(home))
    assert connect.plan_connect(name) == []
    assert "other" in tomllib.loads((home / ".codex/config.toml").read_text())["mcp_servers"]
    file.update({"reflexes.confidence": not withdrawn})
    connect.connect(name)
    assert ("hooks.mcp_server" in str(texts(home))) != withdrawn
    connect.disconnect(name)
    assert texts(home) == before


def test_with_the_app_stopped_the_server_offers_nothing_and_invents_nothing(home):
    async def talk():
        server = StdioServerParameters(**installed.mcp_server("codex"))
        with (home / "errors").open("w") as errors:
            async with stdio_client(server, errors) as streams, ClientSession(*streams) as session:
                await session.initialize()
                answer = await session.call_tool(confidence.NAME, {"thought": "Yes"})
                return (await session.list_tools()).tools, answer.content[0].text[:11]

    assert anyio.run(talk) == ([], "NOT CHECKED")


def test_choosing_a_model_gives_a_connected_agent_the_server(home, handrail):
    (home / ".claude").mkdir()
    connect.connect("claude-code")
    assert "hooks.mcp_server" not in str(texts(home))
    with SystemOneServer() as server:
        options = ["--base-url", server.url, "--model", "judge", "--no-verify"]
        handrail.run("classifier", "use", "custom", *options)
    assert "hooks.mcp_server" in str(texts(home))

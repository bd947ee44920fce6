"""Offers Handrail's own tools over MCP: `python -m handrail_core.hooks.mcp_server HOME AGENT`.

It only carries requests to the app, as a shim does.
"""

import json
import os
import sys
from typing import Any

import anyio
from mcp import types
from mcp.server import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from handrail_core.contracts import transport

Context = ServerRequestContext[Any]


async def _ask(request: dict[str, object]) -> Any:
    home, agent = sys.argv[1:3]
    payload = json.dumps(request | {"cwd": os.getcwd()}).encode()
    try:
        return json.loads(await anyio.to_thread.run_sync(transport.ask_app, home, agent, payload))
    except (OSError, ValueError):
        return {}


async def _list(context: Context, _: types.PaginatedRequestParams | None) -> types.ListToolsResult:
    harmless = types.ToolAnnotations(read_only_hint=True)
    tools = [
        types.Tool(
            name=tool["name"],
            description=tool["description"],
            input_schema=tool["parameters"],
            annotations=harmless,
        )
        for tool in (await _ask({"handrail": "tools"})).get("tools", ())
    ]
    return types.ListToolsResult(tools=tools)


async def _call(context: Context, call: types.CallToolRequestParams) -> types.CallToolResult:
    request = {"handrail": "call", "name": call.name, "arguments": call.arguments}
    reply = await _ask(request | {"meta": call.meta})
    text = reply.get("text") or "NOT CHECKED: Handrail is not running. Go on without it."
    return types.CallToolResult(content=[types.TextContent(text=text)])


async def _serve() -> None:
    server = Server("handrail", version="1", on_list_tools=_list, on_call_tool=_call)
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


if __name__ == "__main__":
    anyio.run(_serve)

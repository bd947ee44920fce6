"""The names of the tools that an agent offers its model."""

import json
import re

# Those that are not sent as schemas: listed for a search, or described within a script's tool.
_LISTED = {
    "claude-code": (r"deferred tools are now available.*?\\n\\n", r"\\n([A-Z]\w+)"),
    "qwen-code": (r"reachable through `tool_search`.*?</system-reminder>", r'\\n- \\"(\w+)'),
    "codex": (r".*", r"tools: \{ (\w+)"),
}


def tools(agent, request):
    inputs = [one for one in request.get("input", ()) if one.get("type") == "additional_tools"]
    found = {name for holder in (request, *inputs) for name in _names(holder.get("tools") or ())}
    if agent.name in _LISTED:
        passage, name = _LISTED[agent.name]
        listed = re.findall(name, "".join(re.findall(passage, json.dumps(request))))
        assert listed, f"{agent.name} lists its deferred tools in some new way"
        found |= set(listed)
    return found


def _names(schemas):
    for schema in schemas:
        if inner := schema.get("tools") or schema.get("functionDeclarations"):
            yield from _names(inner)
        else:
            yield schema.get("function", schema).get("name") or schema["type"]

"""Handrail's MCP server in Codex's config.toml."""

import tomlkit

from handrail_core.contracts.connector import Unparsable

_SERVERS, _NAME = "mcp_servers", "handrail"


def add(server: dict[str, object], text: str) -> str:
    config = _parse(text)
    present = config.get(_SERVERS, {}).get(_NAME)
    if present is None:
        config.setdefault(_SERVERS, tomlkit.table(is_super_table=True))[_NAME] = server
    elif not isinstance(present, dict):
        raise Unparsable(1, f"`{_SERVERS}.{_NAME}` is not a table")
    elif any(present.get(key) != value for key, value in server.items()):
        present.update(server)
    return tomlkit.dumps(config)


def remove(text: str) -> str:
    if _SERVERS not in text or _NAME not in text:  # it need not even be valid
        return text
    config = _parse(text)
    if _NAME not in (servers := config.get(_SERVERS, {})):
        return text
    del servers[_NAME]
    if not servers:
        config.pop(_SERVERS, None)
    return tomlkit.dumps(config)


def _parse(text: str) -> tomlkit.TOMLDocument:
    try:
        config = tomlkit.parse(text)
    except tomlkit.exceptions.TOMLKitError as error:
        raise Unparsable(getattr(error, "line", 1), "it is not valid TOML") from error
    if not isinstance(config.get(_SERVERS, {}), dict):
        raise Unparsable(1, f"`{_SERVERS}` is not a table")
    return config

"""Telling a database or a service that is only there for a test from a real one."""

import re
from collections.abc import Iterable

from handrail_core.guard.programs.call import Call

PORT = "port"
_NAME = r"(?i)(?<![a-z])(?:test(?:s|ing|db)?|te?mp|scratch)(?![a-z])"
_IN_TEMP = r"(?:sqlite(?:\+\w+)?|file):/*(?:/te?mp/.*|:memory:)?"
_SETTINGS = (
    "RAILS_ENV NODE_ENV MIX_ENV APP_ENV FLASK_ENV DATABASE_URL DJANGO_SETTINGS_MODULE "
    "DOTENV_CONFIG_PATH"
)


def is_named_so(name: str) -> bool:
    """Of an address or a path, only the last part counts."""
    return bool(re.search(_NAME, name.rpartition("/")[2]) or re.fullmatch(_IN_TEMP, name))


def is_configured(call: Call) -> bool:
    """For a framework, which finds its database through the environment."""
    return any(is_named_so(call.shell.variable(name)) for name in _SETTINGS.split())


def is_new_server(call: Call) -> bool:
    """Whether a client talks to one that the same command has started, with no data."""
    options = call.options("-h --host -p -P --port")
    if options.value("-h --host") not in ("", "localhost", "127.0.0.1"):
        return False
    if call.shell.away:
        return call.shell.away.is_new and not any("://" in arg for arg in call.args)
    ports = options.values("-p -P --port")
    return is_new_address(call, " ".join(call.args)) or any(
        call.world.has_made(PORT, [n]) for n in ports
    )


def is_new_address(call: Call, text: str) -> bool:
    ports = re.findall(r"[@/](?:localhost|127\.0\.0\.1):(\d+)", text)
    return any(call.world.has_made(PORT, [port]) for port in ports)


def start_server(call: Call, ports: Iterable[str]) -> None:
    call.world.made |= {(PORT, port) for port in ports}

"""The user's own agent, run once in an empty folder. It signs in by itself."""

import asyncio
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import httpx

from handrail_core import agents
from handrail_core.agents.one_shots import Command, Job
from handrail_core.base.errors import SettingsError
from handrail_core.findings.payload import Payload
from handrail_core.models.providers import CallError, Endpoint, Reply
from handrail_core.models.providers.http import LARGEST_REPLY


def program(model: str) -> str:
    """For `AGENT` or `AGENT/MODEL`. Raises `SettingsError` if that agent cannot reflect here."""
    able = {agent.name: agent for agent in agents.having("one_shot")}
    name = model.partition("/")[0].lower()
    if name not in able:
        raise SettingsError(f"{name!r} cannot run a reflection. Use agent/ and: {', '.join(able)}.")
    if found := shutil.which(able[name].program):
        return found
    raise SettingsError(
        f"`{able[name].program}` is not on Handrail's PATH. Install it, or choose another model."
    )


async def check(client: httpx.AsyncClient, endpoint: Endpoint) -> None:
    program(endpoint.model)


async def ask(client: httpx.AsyncClient, endpoint: Endpoint, payload: Payload) -> Reply:
    name, _, model = endpoint.model.partition("/")
    one_shot, executable = agents.one_shot(name.lower()), program(name)
    with tempfile.TemporaryDirectory(prefix="handrail-", ignore_cleanup_errors=True) as scratch:
        empty = Path(scratch, "empty")
        empty.mkdir()

        async def run(command: Command) -> str:
            return await _run(executable, command, empty)

        job = Job(payload.instructions, payload.message, payload.schema, model, Path(scratch), run)
        reply = await one_shot.ask(job)
    return reply._replace(model=reply.model or model)


async def _run(executable: str, command: Command, folder: Path) -> str:
    """What it printed. Its errors are not read, since a provider's words are never kept."""
    variables = {**os.environ, "PWD": str(folder), **command.variables}
    # Files, since a helper that outlives the agent would hold a pipe open.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as printed:
        given.write(command.input.encode())
        given.seek(0)
        try:
            process = subprocess.Popen(
                [executable, *command.arguments],
                cwd=folder,
                env={name: value for name, value in variables.items() if value is not None},
                stdin=given,
                stdout=printed,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except (OSError, ValueError) as error:
            raise CallError("agent_failed") from error
        try:
            while process.poll() is None:
                await asyncio.sleep(0.1)
        finally:
            _end(process)
        printed.seek(0)
        return printed.read(LARGEST_REPLY).decode(errors="replace")


def _end(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    elif process.poll() is None:
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True)
    process.wait()

"""The user's own agent, run once in an empty folder. It signs in by itself."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from handrail_core.base.cancelling import WATCH_SECONDS
from handrail_core.models.chat import Endpoint, Prompt, Reply
from handrail_core.models.client import LARGEST_REPLY, CallError, Client, Response

_PLAN_LIMIT = re.compile(r"(?i)hit your [\w -]{0,20}limit|usage[ _]limit[ _]reached")


class Command(NamedTuple):
    arguments: Sequence[str]
    input: str = ""
    variables: Mapping[str, str | None] = {}  # None removes one


class Job(NamedTuple):
    instructions: str
    message: str
    schema: dict[str, Any]
    model: str  # empty for the agent's default
    scratch: Path  # for files; it is not the working folder, which stays empty
    run: Callable[[Command], str]

    def file(self, name: str, content: str) -> str:
        (self.scratch / name).write_text(content, "utf-8")
        return str(self.scratch / name)

    def model_option(self) -> list[str]:
        return [f"--model={self.model}"] if self.model else []


class OneShot(Protocol):
    ALSO_SENDS: str  # what the agent adds to the payload
    NAMES_PROVIDER: bool  # it takes a model as PROVIDER/MODEL

    def ask(self, job: Job) -> Reply: ...


class OwnAgent(NamedTuple):
    one_shot: OneShot
    executable: str

    def check(self, client: Client, endpoint: Endpoint) -> bool:
        """Only a real call tries its sign-in, or a model's name."""
        return "/" not in endpoint.model

    def ask(self, client: Client, endpoint: Endpoint, prompt: Prompt) -> Reply:
        model = endpoint.model.partition("/")[2]
        with tempfile.TemporaryDirectory(prefix="handrail-", ignore_cleanup_errors=True) as scratch:
            empty = Path(scratch, "empty")
            empty.mkdir()
            printed: list[str] = []

            def run(command: Command) -> str:
                printed.append(_run(client, self.executable, empty, command))
                return printed[-1]

            job = Job(prompt.instructions, prompt.message, prompt.schema, model, Path(scratch), run)
            reply = self.one_shot.ask(job)
        if reply.failure and reply.failure.category == "agent_failed":
            reply = reply._replace(failure=CallError(_cause("".join(printed)[-4000:])))
        return reply._replace(model=reply.model or model)


def _cause(printed: str) -> str:
    """Agents pass on their provider's complaint."""
    if _PLAN_LIMIT.search(printed):
        return "plan_limit"
    cause = Response(404, printed).category()
    return {"quota": "quota", "no_model": "not_found"}.get(cause, "agent_failed")


def _run(client: Client, executable: str, folder: Path, command: Command) -> str:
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
                client.check()
                time.sleep(WATCH_SECONDS)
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

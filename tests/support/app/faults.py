"""Ways to make things go wrong, for this test's own files and processes only."""

import ctypes
import json
import os
import resource
import signal
import subprocess
import sys
import warnings
from contextlib import contextmanager, suppress

from handrail_core.agents.connect.command import hook_command
from handrail_core.base import paths
from handrail_core.contracts import transport
from support.agents.real_agents import explains_stop


def guard_is_right(project):
    """Asks through the real hook, about a project from `make_project`. Nothing is run."""
    harmless, harmful = (ask_hook(project, command) for command in ("ls", "rm notes.txt"))
    return harmless == "" and '"ask"' in harmful and explains_stop(harmful)


def ask_hook(project, command, **options):
    hook, payload = hook_command("claude-code"), _payload(project, command)
    done = subprocess.run(
        hook, input=payload, capture_output=True, text=True, timeout=30, **options
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def app_answers(project):
    """Over the app's own listener, with no falling back on the hook client."""
    payload = _payload(project, "rm notes.txt").encode()
    with suppress(OSError):  # late, on a busy machine
        return transport.ask_app(str(paths.home()), "claude-code", payload).decode()


def _payload(project, command):
    call = {"hook_event_name": "PreToolUse", "session_id": "one", "cwd": str(project)}
    return json.dumps(call | {"tool_name": "Bash", "tool_input": {"command": command}})


def disk_full_at(size):
    """Options for a child process in which no file can grow past this size."""
    limit = (size, resource.RLIM_INFINITY)
    return {
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
        "env": os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},  # Python would keep half a .pyc
    }


@contextmanager
def permissions_apply():
    """Root may read and write any file. On Linux, this thread gives that up for a while."""
    if os.geteuid() or sys.platform != "linux":
        yield
        return
    libc, header = ctypes.CDLL(None), (ctypes.c_uint32 * 2)(0x20080522, 0)
    held, fewer = (ctypes.c_uint32 * 6)(), (ctypes.c_uint32 * 6)()
    assert libc.capget(header, held) == libc.capget(header, fewer) == 0
    fewer[0] &= ~0b110  # CAP_DAC_OVERRIDE and CAP_DAC_READ_SEARCH, in the effective set
    assert libc.capset(header, fewer) == 0
    try:
        yield
    finally:
        libc.capset(header, held)


def killed_at(step, work):
    """Runs `work` in a fork that is killed before its `step`th change to the disk.

    False if it finished first.
    """

    def count(event, arguments):
        nonlocal step
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if writes or event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod"):
            step -= 1
            if step < 0:
                os.kill(os.getpid(), signal.SIGKILL)

    return dies(lambda: (sys.addaudithook(count), work()))


def dies(work):
    """Whether `work`, in a fork of this process, ended by SIGKILL. Any failure is an error."""
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # idle threads
        child = os.fork()
    if not child:
        try:
            work()
            os._exit(0)
        finally:
            os._exit(1)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, -signal.SIGKILL)
    return bool(code)

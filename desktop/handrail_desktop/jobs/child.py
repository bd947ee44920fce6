"""Starting a job's process and hearing from it."""

import contextlib
import json
import logging
import subprocess
import sys
from typing import Any

from handrail_core.base import paths
from handrail_desktop.instance import log_file

log = logging.getLogger(__name__)

_GRACE_SECONDS = 5
_WINDOWS_FLAGS = ("CREATE_NO_WINDOW", "BELOW_NORMAL_PRIORITY_CLASS")  # elsewhere a job calls nice


class Child:
    def __init__(self, *arguments: str) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "handrail_desktop.jobs", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            creationflags=sum(getattr(subprocess, flag, 0) for flag in _WINDOWS_FLAGS),
        )

    def tell(self, order: object) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError, ValueError):  # `hear` reports that it has gone
            print(json.dumps(order), file=self._process.stdin, flush=True)

    def hear(self) -> dict[str, Any]:
        """Its next report. If it dies, that is an `error`, and what it printed is logged."""
        assert self._process.stdout
        noise = ""
        for line in self._process.stdout:
            if line.startswith('{"') and line.endswith("}\n"):
                return dict(json.loads(line))
            noise += line
        if noise:
            log.error("A job failed:\n%s", noise)
        return {"error": f"A background job ended early. See {paths.shorten(log_file())}."}

    def end(self, grace: float = _GRACE_SECONDS) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError):
            self._process.stdin.close()
        try:
            self._process.wait(grace)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

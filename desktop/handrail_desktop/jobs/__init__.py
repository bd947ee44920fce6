"""Imports, scans and reflections. They run in child processes, so that no hook waits for them.

What only a child needs is imported in the function that it calls, which keeps the app small.
"""

import logging
from concurrent.futures import Future
from typing import Any

from handrail_core.base import paths
from handrail_core.base.errors import HandrailError
from handrail_desktop.instance import log_file

log = logging.getLogger(__name__)

KILL_SECONDS = 0.3  # the grace of a job that is safe to kill


def problem_of(job: Future[Any]) -> str:
    """Waits for it. Empty if it went well."""
    error = job.exception()
    if error is None or isinstance(error, HandrailError):
        return str(error or "")
    if str(error):
        log.error("A job failed:\n%s", error)
    return f"A background job ended early. See {paths.shorten(log_file())}."

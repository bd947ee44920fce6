"""Slow work that the window waits for. It runs in a child, so that no hook waits with it."""

import os
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from handrail_core.base import cancelling
from handrail_core.base.errors import Cancelled, HandrailError
from handrail_core.base.worker import Worker, ending
from handrail_desktop.jobs import KILL_SECONDS, problem_of

if TYPE_CHECKING:  # the child has no use for the server
    from handrail_web.host import Errand


def ask(errand: "Errand", folder: str) -> Any:
    grace = (
        10 if errand in ("export", "forget") else KILL_SECONDS
    )  # an export removes its unfinished file
    worker = Worker(errand, is_background=True, grace_seconds=grace)
    job = worker.submit(partial(_carry_out, errand, folder))
    try:
        with suppress(ChildProcessError):
            cancelling.result(job)
    except Cancelled:
        if errand != "forget":  # once begun, that is carried through
            worker.close()
        raise
    if problem := problem_of(job):
        raise HandrailError(problem)
    return job.result()


def _carry_out(errand: "Errand", folder: str) -> object:
    if errand == "doctor":
        from handrail_desktop.doctor import examine

        return [check._asdict() for check in examine()]
    if errand == "prices":
        from handrail_core.history import price_updates

        return price_updates.refresh().models
    if errand in ("replay", "replay all"):
        from handrail_core import agents
        from handrail_core.steering.savings.replay import kept

        return kept.renew(agents.connector, everything=errand == "replay all")
    from handrail_core.runtime.data import export, forget

    if errand == "forget":
        return forget.forget(folder)._asdict()
    target = Path(os.path.expanduser(folder))
    if not (target.is_absolute() and os.path.isdir(target)):
        raise HandrailError(f"{folder} is not a folder. Give the whole path of one that exists.")
    cancelling.abandoned.set(ending)
    return export.export(target)._asdict()

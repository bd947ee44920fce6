"""Slow work that the window waits for. It runs in a child, so that no hook waits with it."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from handrail_core.base.errors import HandrailError
from handrail_desktop.jobs.child import Child

if TYPE_CHECKING:  # the child has no use for the server
    from handrail_web.host import Errand


def ask(errand: "Errand", folder: str) -> Any:
    child = Child("errand")
    child.tell([errand, folder])
    report = child.hear()
    child.end()
    if "error" in report:
        raise HandrailError(report["error"])
    return report["result"]


def carry_out(errand: "Errand", folder: str) -> object:
    """The child's side."""
    if errand == "doctor":
        from handrail_desktop.doctor import examine

        return [check._asdict() for check in examine()]
    from handrail_core.runtime.data import export, forget

    if errand == "forget":
        return forget.forget(folder)._asdict()
    target = Path(os.path.expanduser(folder))
    if not (target.is_absolute() and os.path.isdir(target)):
        raise HandrailError(f"{folder} is not a folder. Give the whole path of one that exists.")
    return export.export(target)._asdict()

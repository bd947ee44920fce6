"""What must stay on this machine: excluded projects here, and what `scrub` looks for."""

import os

from handrail_core import settings
from handrail_core.privacy import exact


def is_excluded(folder: str | os.PathLike[str]) -> bool:
    """Whether text from this working folder is kept from every model.

    While the settings or a list of secrets has a mistake, everything is: it may be in a new entry.
    """
    if settings.mistake() or exact.current().problem:
        return True
    entries = settings.current().privacy.excluded_projects
    if not entries or not os.fspath(folder):
        return False
    from handrail_core.privacy.excluded import Excluded  # a hook has no need of it

    return Excluded(entries).covers(os.fspath(folder))

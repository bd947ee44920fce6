"""A choice that is saved only after a slow check, by when it may no longer be wanted."""

import threading
from collections.abc import Mapping

from handrail_core import settings
from handrail_core.base.errors import SettingsError
from handrail_core.settings import file


class Pending:
    """Make it before the check begins. `abandoned` is set if the user stops waiting."""

    def __init__(self, section: str, abandoned: threading.Event | None = None) -> None:
        self._section, self._abandoned = section, abandoned
        self._before = settings.get(section)

    def save(self, changes: Mapping[str, object]) -> None:
        if self._abandoned and self._abandoned.is_set():
            raise SettingsError("The check was cancelled. Nothing was saved.")
        if settings.get(self._section) != self._before:
            raise SettingsError(
                f"The {self._section} settings were changed during the check, so they stay as "
                "they are now. Try again to replace them."
            )
        file.update(changes)

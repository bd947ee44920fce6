"""A choice that is saved only after a slow check, by when it may no longer be wanted."""

from collections.abc import Mapping

from handrail_core import settings
from handrail_core.base import cancelling
from handrail_core.base.errors import SettingsError
from handrail_core.settings import file


class Pending:
    """Make it before the check begins."""

    def __init__(self, section: str) -> None:
        self._section = section
        self._before = settings.get(section)

    def save(self, changes: Mapping[str, object]) -> None:
        cancelling.check()
        if settings.get(self._section) != self._before:
            raise SettingsError(
                f"The {self._section} settings were changed during the check, so they stay as "
                "they are now. Try again to replace them."
            )
        file.update(changes)

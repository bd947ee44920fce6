"""Failures that a user can act on. Each message names the cause and ends in a next step.

HandrailError
├── Cancelled
├── SettingsError
├── StoreError
│   └── DamagedStoreError
├── ClassifierError
├── GuardError
├── RewindError
└── ConnectError
"""


class HandrailError(Exception):
    """Shown to the user as it is, with no traceback."""


class Cancelled(HandrailError):
    """Whoever asked for it has stopped waiting."""


class SettingsError(HandrailError):
    """The settings file, or a value meant for it, is wrong."""


class StoreError(HandrailError):
    """The database cannot be opened or upgraded."""


class DamagedStoreError(StoreError):
    """The database is damaged, lost or too new, which `handrail restore` mends."""


class CannotSee(Exception):
    """The app lacks access that the agent may have, so the hook's own process must decide."""


class GuardError(HandrailError):
    """An undo or an "allow once" cannot be carried out."""


class RewindError(HandrailError):
    """A turn cannot be found, or Rewind's book cannot be read."""


class ClassifierError(HandrailError):
    """A classifier cannot be set up as asked."""


class ConnectError(HandrailError):
    """An agent's configuration cannot be changed safely."""

"""API keys. The settings file holds a reference; the key lives in the keyring or a private file.

An app that starts at login has none of the shell's variables. So when a model is chosen with an
{env:NAME}, its value is kept like any other key, and serves while the variable is not set.
"""

import os
import re
from pathlib import Path

from handrail_core.base import cancelling, paths
from handrail_core.base.errors import SettingsError
from handrail_core.base.files import write_atomically
from handrail_core.settings import known_secrets

STORED = "{stored}"
_ENV_REFERENCE = re.compile(r"\{env:([A-Za-z_][A-Za-z0-9_]*)\}")


def is_reference(value: str) -> bool:
    return value in ("", STORED) or value.startswith("{env:")


def variable(reference: str) -> str:
    """The NAME of an {env:NAME}; empty for anything else."""
    found = _ENV_REFERENCE.fullmatch(reference)
    return found[1] if found else ""


def unset_variable(setting: str, reference: str) -> str:
    """The same, but only while that variable holds no key, and no copy of it is kept."""
    name = variable(reference)
    return "" if not name or _value(name) or has_copy(setting, reference) else name


def is_kept(setting: str, value: object) -> bool:
    """Whether a key is kept here for this value of a setting."""
    return value == STORED or has_copy(setting, str(value))


def has_copy(setting: str, reference: str) -> bool:
    source = _source_file(setting)
    return source.exists() and source.read_text("utf-8") == reference


def keep_copy(setting: str, reference: str) -> None:
    """Of the variable that an {env:NAME} names, if that is set."""
    key = _value(variable(reference))
    if key and not (has_copy(setting, reference) and _stored(setting) == key) and not _is_locked():
        store(setting, key)
        paths.folder("keys")
        write_atomically(_source_file(setting), reference)


def copy_note(setting: str, reference: str) -> str:
    """What the user should know of a saved {env:NAME}."""
    if not (name := variable(reference)):
        return ""
    if not has_copy(setting, reference):
        return (
            f"The key is read from {name}, which an app that starts at login may lack. To keep a "
            "copy for it, choose the model again from a terminal that has that variable."
        )
    place = key_file(setting) if key_file(setting).exists() else "the keyring"
    return f"The key is read from {name}. A copy is kept in {place}, for when that is not set."


def store(setting: str, key: str) -> None:
    """Keep the key of a setting such as `reflection.api_key`."""
    import keyring  # slow to load, and most commands need no key

    if _is_locked():  # which is no reason to put it in a file
        raise SettingsError(
            "The keyring is locked, so nothing was saved. Unlock it, or give the key as {env:NAME}."
        )
    _source_file(setting).unlink(missing_ok=True)
    if known_secrets.SHORTEST <= len(key) <= known_secrets.LONGEST:
        known_secrets.remember(setting, key)
    try:
        keyring.set_password(_service(), setting, key)
    except keyring.errors.KeyringError:
        paths.folder("keys")
        write_atomically(key_file(setting), key)
    else:
        key_file(setting).unlink(missing_ok=True)


def forget(setting: str, home: Path | None = None) -> bool:
    """False if the keyring is locked, and so may still hold it."""
    import keyring

    _source_file(setting, home).unlink(missing_ok=True)
    key_file(setting, home).unlink(missing_ok=True)
    if _is_locked():
        return False
    try:
        keyring.delete_password(_service(home), setting)
    except keyring.errors.KeyringError as error:
        return not isinstance(error, keyring.errors.KeyringLocked)
    return True


def require_removable(setting: str, reference: str) -> None:
    is_kept = reference == STORED or has_copy(setting, reference)
    if is_kept and not key_file(setting).exists() and _is_locked():
        raise SettingsError("The keyring is locked, so the key stays. Unlock it, and try again.")


def resolve(setting: str, reference: str) -> str:
    """The key that a reference stands for; empty when there is no reference."""
    if not reference:
        return ""
    if name := unset_variable(setting, reference):
        raise SettingsError(
            f"The {_owner(setting)} key is read from {name}, which is not set. Give the key itself,"
            " or choose the model again from a terminal that has it."
        )
    if key := _value(variable(reference)) or _stored(setting):
        return key
    raise SettingsError(
        f"The {_owner(setting)} key is missing, or the keyring is locked. "
        f"Unlock it, or give the key again: `handrail config set {setting} KEY`."
    )


def key_file(setting: str, home: Path | None = None) -> Path:
    """Where the key is kept on a machine with no keyring."""
    return (home or paths.home()) / "keys" / setting


def _source_file(setting: str, home: Path | None = None) -> Path:
    """It holds the reference that the kept key was copied from, if it was."""
    return key_file(f"{setting}.source", home)


def _value(name: str) -> str:
    return os.environ.get(name, "").strip()


def _stored(setting: str) -> str:
    if key_file(setting).exists():
        return key_file(setting).read_text("utf-8").strip()
    import keyring

    try:
        return _ask_keyring(setting)
    except keyring.errors.KeyringError:
        return ""


def _is_locked() -> bool:
    """It has the keyring ask for its password, so that no change is left waiting for that."""
    import keyring

    try:
        _ask_keyring("no key")
    except keyring.errors.KeyringError as error:
        return isinstance(error, keyring.errors.KeyringLocked)
    return False


def _ask_keyring(name: str) -> str:
    """Its prompt may stay unanswered for ever."""
    import keyring

    return cancelling.result(cancelling.aside(lambda: keyring.get_password(_service(), name))) or ""


def _owner(setting: str) -> str:
    return setting.partition(".")[0]


def _service(home: Path | None = None) -> str:
    return f"Handrail ({home or paths.home()})"  # two homes never share a key

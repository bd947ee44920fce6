"""Small named values that the archive keeps about itself."""

from handrail_core.store.tables import Meta


def read(name: str) -> str:
    """Empty if there is none."""
    return Meta.select(Meta.value).where(Meta.name == name).scalar() or ""


def write(name: str, value: str) -> None:
    Meta.insert(name=name, value=value).on_conflict_replace().execute()

"""Where an agent has been at work."""

import contextlib
from pathlib import Path

from handrail_core.base import clock, paths
from handrail_core.base.errors import StoreError

_RECENT = 14 * clock.DAY
_MOST = 20


def recent_projects(name: str) -> list[Path]:
    """The current folder comes first."""
    found = []
    with contextlib.suppress(OSError):
        found.append(Path.cwd())
    if paths.database_file().exists():
        from handrail_core.store.database import opened  # peewee is slow to load
        from handrail_core.store.tables import SessionRow as Row

        with contextlib.suppress(StoreError), opened():
            rows = Row.select(Row.project).where(Row.agent == name, Row.at > clock.now() - _RECENT)
            found += map(Path, filter(None, rows.order_by(Row.at.desc()).scalars()))
    return list(dict.fromkeys(found))[:_MOST]

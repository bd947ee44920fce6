"""The zone that the app cuts days in, named so that a browser elsewhere can follow it."""

import time
from datetime import UTC, datetime
from functools import lru_cache
from zoneinfo import ZoneInfo

import tzlocal


def name() -> str:
    """Such as Europe/Paris. A zone that has no name is given by its offset, such as +05:45."""
    return _named(time.tzname, datetime.now().astimezone().strftime("%z"))


@lru_cache(1)
def _named(abbreviations: tuple[str, str], offset: str) -> str:
    """It is asked again when either argument changes."""
    try:
        found = str(tzlocal.reload_localzone())
        if datetime.now(UTC).astimezone(ZoneInfo(found)).strftime("%z") == offset:
            return found
    except (LookupError, ValueError, OSError):
        pass
    return f"{offset[:3]}:{offset[3:5]}"

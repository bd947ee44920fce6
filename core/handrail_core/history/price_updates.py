"""Downloading the newest price table, so that a new model need not wait for a release."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from handrail_core import settings
from handrail_core.base import clock, paths
from handrail_core.base.clock import DAY, HOUR
from handrail_core.base.errors import HandrailError
from handrail_core.base.files import write_atomically
from handrail_core.history import price_list

LARGEST_TABLE = 32 << 20
_SECONDS = 60


class Status(Struct):
    refreshed_at: int | None = None
    tried_at: int | None = None
    problem: str = ""  # of the last try
    models: int = 0


def status() -> Status:
    with suppress(OSError, ValueError):
        return msgspec.json.decode(_status_file().read_bytes(), type=Status)
    return Status()


def is_due(now: int) -> bool:
    if not settings.last_good().history.refresh_prices:
        return False
    last = status()
    return last.tried_at is None or abs(now - last.tried_at) >= (HOUR if last.problem else DAY)


def refresh() -> Status:
    """A failure leaves the prices as they were. The next import applies new ones."""
    from genai_prices.update_prices import DEFAULT_UPDATE_URL

    last, url = status(), settings.current().history.prices_url or DEFAULT_UPDATE_URL
    last.tried_at = clock.now()
    paths.folder("prices")
    try:
        table, last.models = _checked(_download(url))
        _keep(table)
        last.refreshed_at, last.problem = last.tried_at, ""
    except HandrailError as error:
        last.problem = f"No prices came from {url}: {error}. The old ones stay. Try again later."
    write_atomically(_status_file(), msgspec.json.encode(last))
    if last.problem:
        raise HandrailError(last.problem)
    return last


def _status_file() -> Path:
    return price_list.downloaded_file().with_name("status.json")


def _download(url: str) -> bytes:
    import httpx

    content, deadline = bytearray(), clock.now() + _SECONDS * 1000
    try:
        with httpx.stream("GET", url, follow_redirects=True, timeout=15) as reply:
            if not reply.is_success:
                raise HandrailError(f"it answered HTTP {reply.status_code}")
            for chunk in reply.iter_bytes():
                content += chunk
                if len(content) > LARGEST_TABLE:
                    raise HandrailError(f"its reply is over {LARGEST_TABLE >> 20} MB")
                if clock.now() > deadline:
                    raise HandrailError(f"it took over {_SECONDS} seconds")
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError) as error:
        raise HandrailError(str(error).rstrip(".") or "it did not answer") from error
    return bytes(content)


def _checked(content: bytes) -> tuple[Any, int]:
    """Every price is tried, since one that the library refuses would stop each import."""
    from genai_prices import Usage, data_snapshot

    before = data_snapshot.get_snapshot()
    try:
        table = json.loads(content)
        data_snapshot.set_custom_snapshot(parsed := price_list.parse(table))
        models = [model for provider in parsed.providers for model in provider.models]
        for model in models:
            model.is_match("")
            dated = model.prices if isinstance(model.prices, list) else ()
            for price in [one.prices for one in dated] or [model.get_prices(parsed.timestamp)]:
                price.calc_price(Usage(input_tokens=1))
    except Exception as error:  # the library has no error class of its own
        raise HandrailError("its reply is no price table that this version can read") from error
    finally:
        data_snapshot.set_custom_snapshot(before)
    if not models:
        raise HandrailError("its table is empty")
    return table, len(models)


def _keep(table: object) -> None:
    """An unchanged file is left alone, or all history would be priced again."""
    from genai_prices import __version__

    content = json.dumps({"library": __version__, "table": table}).encode()
    file = price_list.downloaded_file()
    if not (file.exists() and file.read_bytes() == content):
        write_atomically(file, content)

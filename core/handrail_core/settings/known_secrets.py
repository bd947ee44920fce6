"""The user's list of exact secrets, and Handrail's own keys.

They are kept as fingerprints, so that scrubbing needs no keyring and no file holds a value.
"""

import json
from _blake2 import blake2b  # the same as hashlib's, which also loads OpenSSL
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from handrail_core.base import paths
from handrail_core.base.errors import HandrailError
from handrail_core.base.files import write_atomically
from handrail_core.base.locks import lock

SHORTEST, LONGEST = 6, 8192
_START = 3

revision = 0  # counts this process's changes, which its scrubber must follow at once


class Fingerprint(NamedTuple):
    start: str
    length: int
    digest: str

    def places(self, text: str) -> Iterator[int]:
        at = text.find(self.start)
        while at >= 0:
            if _digest(text[at : at + self.length]) == self.digest:
                yield at
            at = text.find(self.start, at + 1)


def remember(name: str, value: str) -> None:
    """A name that is used again keeps its earlier values too: old logs may still hold them."""
    if not SHORTEST <= len(value) <= LONGEST:
        raise HandrailError(f"Give a secret of {SHORTEST} to {LONGEST:,} characters.")
    prints = [Fingerprint(form[:_START], len(form), _digest(form)) for form in spellings(value)]
    with lock("secrets"):
        kept = stored()
        _write(kept | {name: sorted({*kept.get(name, ()), *prints})})


def forget(name: str) -> None:
    with lock("secrets"):
        kept = stored()
        if kept.pop(name, None) is None:
            raise HandrailError(f"No secret is named {name!r}. `handrail secrets list` names them.")
        _write(kept)


def stored(path: Path | None = None) -> dict[str, list[Fingerprint]]:
    try:
        content = json.loads((path or file()).read_bytes())
        return {name: [Fingerprint(*row) for row in rows] for name, rows in content.items()}
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise HandrailError(
            f"{file()} is damaged. Delete it and add your secrets again."
        ) from error


def spellings(value: str) -> set[str]:
    """As it is typed on any system, inside a URL or a JSON string, and in base64."""
    from base64 import b64encode
    from unicodedata import normalize
    from urllib.parse import quote, quote_plus

    raw = value.encode(errors="replace")
    escaped = {quote(raw, safe=""), quote_plus(raw), json.dumps(value)[1:-1]}
    accents = {normalize("NFC", value), normalize("NFD", value)}
    return {value, *accents, b64encode(raw).decode().rstrip("="), *escaped}


def file() -> Path:
    return paths.home() / "secrets.json"


def _write(kept: dict[str, list[Fingerprint]]) -> None:
    global revision
    paths.folder()
    write_atomically(file(), json.dumps(kept))
    revision += 1


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=12).hexdigest()

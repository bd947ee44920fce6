"""The FTS5 index of the passages. It keeps no text of its own but their words.

Triggers list each new passage as `unindexed`. When one is changed or deleted they empty the whole
index and list every passage, as FTS5 would otherwise keep the old words in its pages.
"""

import re
import unicodedata

from handrail_core.store import meta
from handrail_core.store.database import db, writing

DUE = "search_due"  # set while the archive has logs whose passages it may lack

# Scripts in which a space does not end each word. Each character is indexed as a word of its own,
# so that a run of any length is found as a phrase.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3041-\u30ff\u3400-\u9fff"
    "\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
)
_UNSPACED_RUN = f"[{UNSPACED}]+"
_BREAK = rf"(?<=[{UNSPACED}])[^\w\s{UNSPACED}]++\s*+(?=[{UNSPACED}])"
_HUMP = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_HAS_HUMP = re.compile(r"[A-Z](?:(?<=[a-z\d].)|(?<=[A-Z].)[a-z]{2})")
_AT_ONCE = 10_000

_NEWEST = f"SELECT id FROM unindexed ORDER BY id DESC LIMIT {_AT_ONCE}"
# FTS5 writes a new segment whenever an id is lower than the last.
_ADD = f"""INSERT INTO passage_index (rowid, words, parts)
    SELECT id, spaced(text), parts(text) FROM passage WHERE id IN ({_NEWEST}) ORDER BY id"""


def is_behind() -> bool:
    return bool(meta.read(DUE)) or has_waiting()


def has_waiting() -> bool:
    return bool(db.execute_sql("SELECT 1 FROM unindexed LIMIT 1").fetchone())


def catch_up() -> None:
    """The newest first, in transactions that are short enough for other writers to wait."""
    db.connection().create_function("spaced", 1, spaced)
    db.connection().create_function("parts", 1, parts)
    while has_waiting():
        with writing():
            db.execute_sql(_ADD)
            db.execute_sql(f"DELETE FROM unindexed WHERE id IN ({_NEWEST})")


def spaced(text: str) -> str:
    """As the tokenizer needs it. That splits at every other sign, `_` and `/` among them."""
    if text.isascii():
        return text
    plain = unicodedata.normalize("NFKC", text)  # full-width letters, half-width kana
    plain = re.sub(_BREAK, " \ue000 ", plain)  # a word of its own, so that no run spans a comma
    return re.sub(_UNSPACED_RUN, lambda run: f" {' '.join(run[0])} ", plain)


def parts(text: str) -> str:
    """Its camelCase words taken apart. They are also indexed whole, so `github` finds `GitHub`."""
    if not _HAS_HUMP.search(text):
        return ""
    mixed = (word for word in dict.fromkeys(text.split()) if not word.islower())
    return spaced(" ".join(_HUMP.sub(" ", word) for word in mixed if _HAS_HUMP.search(word)))

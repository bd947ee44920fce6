"""The class of a failed tool call. Its text is not kept."""

from ahocorasick_rs import BytesAhoCorasick

_CLASSES = {
    "edit_miss": (
        *("to replace not found", "could not find the exact", "could not find oldstring"),
        *("could not find edits", "failed to find expected lines", "matches of the string"),
        "patch verification failed",
    ),
    "not_found": ("command not found", "is not recognized as", "no module named", ": not found"),
    "no_such_path": ("no such file", "does not exist", "file not found", "enoent"),
    "denied": ("permission denied", "not permitted", "access is denied", "eacces"),
}
_PHRASES = [(phrase, name) for name, phrases in _CLASSES.items() for phrase in phrases]
_FINDER = BytesAhoCorasick([phrase.encode() for phrase, _ in _PHRASES])


def error_class(text: str) -> str | None:
    """The first that is listed, of those that the text fits."""
    start = text[:1000].encode("ascii", "replace").lower()
    hits = _FINDER.find_matches_as_indexes(start, overlapping=True)
    return _PHRASES[min(hits)[0]][1] if hits else None

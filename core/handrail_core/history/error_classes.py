"""The class of a failed tool call. Its text is not kept."""

_CLASSES = {
    "edit_miss": (
        "to replace not found",
        "could not find the exact",
        "could not find oldstring",
        "could not find edits",
        "failed to find expected lines",
        "matches of the string",
        "patch verification failed",
    ),
    "not_found": ("command not found", "is not recognized as", "no module named", ": not found"),
    "no_such_path": ("no such file", "does not exist", "file not found", "enoent"),
    "denied": ("permission denied", "not permitted", "access is denied", "eacces"),
}
_PHRASES = [(phrase, name) for name, phrases in _CLASSES.items() for phrase in phrases]


def error_class(text: str) -> str | None:
    """The first that is listed, of those that the text fits."""
    start = text[:1000].lower()
    return next((name for phrase, name in _PHRASES if phrase in start), None)

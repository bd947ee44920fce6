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


def error_class(text: str) -> str | None:
    """The first that is listed, of those that the text fits."""
    start = text[:1000].lower()
    return next((name for name in _CLASSES for phrase in _CLASSES[name] if phrase in start), None)

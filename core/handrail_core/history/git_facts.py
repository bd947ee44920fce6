"""What logs tell of a repository: its address and its pull requests."""

import re

from msgspec import Raw

_TAIL = 1500
_OPENS_PULL_REQUEST = re.compile(r"\b(?:gh|glab)\s+(?:(?:-R|--repo)[ =]\S+\s+)?[pm]r\s+create\b")
_PULL_REQUEST = re.compile(rb"https?://[\w.:-]+/[\w./-]+?/(?:pull|merge_requests)/\d+")
_REMOTE = re.compile(r"(?:\w[\w+]*://)?(?:.*@)?([\w.-]{2,})(?::\d+/|:(?!//)|/)/?([^?#]+)")
_LONG_LIVED = re.compile(
    r"main|master|trunk|dev|devel|develop|development|staging|production|prod|next|gh-pages"
    r"|release(?:[/-]v?\d.*)?|"
)


def is_topic(branch: str | None) -> bool:
    """Whether it is a branch for one piece of work."""
    return not _LONG_LIVED.fullmatch(branch or "")


def remote(address: str) -> str:
    """As host/owner/name, with no credentials. Empty for a folder on this machine."""
    found = None if address.startswith(".") else _REMOTE.match(address.strip()[:2000])
    return f"{found[1].lower()}/{found[2].rstrip('/').removesuffix('.git')}" if found else ""


def opens_pull_request(command: str) -> bool:
    return "create" in command and _OPENS_PULL_REQUEST.search(command) is not None


def pull_request_in(output: Raw | bytes) -> str:
    """The address of the last one, near the end of a command's output."""
    tail = bytes(memoryview(output)[-_TAIL:])
    if b"/pull/" not in tail and b"/merge_requests/" not in tail:
        return ""
    return "".join(address.decode() for address in _PULL_REQUEST.findall(tail)[-1:])

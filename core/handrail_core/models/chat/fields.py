"""Reading a reply of any shape: what is missing or malformed is unknown, and never an exception."""

from typing import Any

from handrail_core.models.chat import Tokens


def pick(value: Any, *path: str | int) -> Any:
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def text(value: Any, *path: str | int) -> str:
    found = pick(value, *path)
    return found if isinstance(found, str) else ""


def count(value: Any, *path: str) -> int | None:
    found = pick(value, *path)
    return found if type(found) is int and 0 <= found < 1 << 32 else None


def of_type(items: Any, kind: str) -> list[Any]:
    return [one for one in items if pick(one, "type") == kind] if isinstance(items, list) else []


def joined(blocks: Any, kind: str = "text") -> str:
    return "".join(text(block, "text") for block in of_type(blocks, kind))


def usage_apart(value: Any, *names: str) -> Tokens | None:
    """From counts that do not overlap: uncached input, output, cache reads and cache writes."""
    fresh, output, *cached = (count(value, *name.split(".")) for name in names)
    if fresh is None or output is None:
        return None
    return Tokens(fresh, output, *(tokens or 0 for tokens in cached))


def usage_within(value: Any, *names: str) -> Tokens | None:
    """The same, where the first count includes the cache's."""
    if (usage := usage_apart(value, *names)) is None:
        return None
    read = min(usage.cache_read, usage.input)
    written = min(usage.cache_write, usage.input - read)
    return Tokens(usage.input - read - written, usage.output, read, written)

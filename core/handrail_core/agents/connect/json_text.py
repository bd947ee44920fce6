"""Edits JSON, comments and trailing commas allowed, and leaves every other byte as it was."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from handrail_core.base import jsonc
from handrail_core.contracts.connector import Unparsable

Keys = Sequence[str | int]

_GAP = re.compile(r"[\s,:]*")
_decode = json.JSONDecoder().raw_decode


class _Item(NamedTuple):
    key: str | int
    start: int  # of its key, in an object
    value: int
    end: int


def load(text: str) -> Any:
    """A file with nothing in it is an empty object."""
    plain = jsonc.strict(text)
    try:
        return json.loads(plain) if plain.strip() else {}
    except json.JSONDecodeError as error:
        raise Unparsable(error.lineno, f"this is not JSON ({error.msg})") from error
    except ValueError as error:
        raise Unparsable(1, "a number in this file is too long") from error


def get(text: str, keys: Keys, kind: type) -> Any:
    """The object or list at these keys, empty if there is none."""
    value: Any = load(text)
    for depth in range(len(keys) + 1):
        wanted: Any = kind if depth == len(keys) else dict
        if type(value) is not wanted:
            line = text.count("\n", 0, _find(jsonc.strict(text), keys[:depth]).value) + 1
            raise Unparsable(line, f"{'an object' if wanted is dict else 'a list'} belongs here")
        if depth < len(keys):
            if keys[depth] not in value:
                return kind()
            value = value[keys[depth]]
    return value


def append(text: str, keys: Sequence[str], value: object, name: str | None = None) -> str:
    """Add a last item to the list at these keys or, given a name, to the object."""
    newline = "\r\n" if "\r\n" in text else "\n"
    if not jsonc.strict(text).strip():
        text += f"{newline * bool(text.strip())}{{}}{newline}"
    if keys and keys[-1] not in get(text, keys[:-1], dict):
        return append(text, keys[:-1], [value] if name is None else {name: value}, keys[-1])
    plain = jsonc.strict(text)
    box = _find(plain, keys)
    items = _items(plain, box.value)
    step = found[1] if (found := re.search(r"^([ \t]+)\S", plain, re.MULTILINE)) else "  "
    new = ("" if name is None else f"{json.dumps(name)}: ") + json.dumps(value, indent=step)
    new = f"\n{new}".replace("\n", newline + step * (len(keys) + 1))
    at = len(text[: box.end - 1].rstrip())  # past any comment on the last item
    if not items:
        closing = "" if "\n" in text[at : box.end] else newline + step * len(keys)
        return text[:at] + new + closing + text[at:]
    last = items[-1].end
    if "," in jsonc.without_comments(text)[last:at]:
        return f"{text[:at]}{new},{text[at:]}"
    return f"{text[:last]},{text[last:at]}{new}{text[at:]}"


def replace(text: str, keys: Keys, value: object) -> str:
    item = _find(jsonc.strict(text), keys)
    line = text[text.rfind("\n", 0, item.start) + 1 : item.start]
    indent = ("\r\n" if "\r\n" in text else "\n") + line[: len(line) - len(line.lstrip())]
    return text[: item.value] + json.dumps(value, indent=2).replace("\n", indent) + text[item.end :]


def remove(text: str, keys: Keys) -> str:
    """Take out the item at these keys, with its comma and the space before it."""
    plain, bare = jsonc.strict(text), jsonc.without_comments(text)
    box, item = _find(plain, keys[:-1]), _find(plain, keys)
    start = len(text[: item.start].rstrip())
    after_comment = "//" in text[text.rfind("\n", 0, start) + 1 : start] and bare[start - 1] == " "
    if after_comment and not re.match(r",?[ \t]*\r?\n", text[item.end :]):
        start = item.start  # that line break ends a comment, and no other follows
    if bare[item.end :].lstrip().startswith(","):
        comma = bare.index(",", item.end)
        return text[:start] + text[item.end : comma] + text[comma + 1 :]
    comma = bare.rfind(",", box.value, start)
    before = text[:start] if comma < 0 else text[:comma] + text[comma + 1 : start]
    return before + text[item.end :]


def prune(key: str, text: str, original: str) -> str:
    """Take out the object at this key if it is empty, and the original had none."""
    if get(text, (), dict).get(key) != {} or key in get(original, (), dict):
        return text
    item = _find(jsonc.strict(text), (key,))
    has_comment = text[item.value + 1 : item.end - 1].strip()
    return text if has_comment else remove(text, (key,))


def _find(plain: str, keys: Keys) -> _Item:
    start = len(plain) - len(plain.lstrip())
    item = _Item("", start, start, len(plain.rstrip()))
    for key in keys:
        item = {child.key: child for child in _items(plain, item.value)}[key]
    return item


def _items(plain: str, opening: int) -> list[_Item]:
    items: list[_Item] = []
    end = opening + 1
    while plain[start := _skip(plain, end)] not in "]}":
        key, value = len(items), start
        if plain[opening] == "{":
            key, end = _decode(plain, start)
            value = _skip(plain, end)
        end = _decode(plain, value)[1]
        items.append(_Item(key, start, value, end))
    return items


def _skip(plain: str, position: int) -> int:
    gap = _GAP.match(plain, position)
    return gap.end() if gap else position

"""Adds a word to a list in a YAML file, or takes it out, and leaves every other byte as it was."""

import copy
import json
from collections.abc import Sequence
from typing import Any

import yaml
from yaml import CollectionNode, MappingNode, Node, SequenceNode

from handrail_core.contracts.connector import Unparsable

Keys = Sequence[str]


def get(text: str, keys: Keys) -> list[Any]:
    """The list at these keys, empty if there is none."""
    value = _load(text)
    for depth in range(len(keys) + 1):
        wanted = list if depth == len(keys) else dict
        if value is None:
            return []
        if not isinstance(value, wanted):
            node, _ = _deepest(text, keys[:depth])
            line = node.start_mark.line + 1 if node else 1
            raise Unparsable(line, f"a {'list' if wanted is list else 'mapping'} belongs here")
        if isinstance(value, dict):
            value = value.get(keys[depth])
    return list(value)


def add(text: str, keys: Keys, word: str) -> str:
    words = get(text, keys)
    if word in words:
        return text
    node, missing = _deepest(text, keys)
    start, end, new = _addition(text, node, missing, word)
    new = new.replace("\n", "\r\n") if "\r\n" in text else new
    return _checked(text, text[:start] + new + text[end:], keys, [*words, word])


def remove(text: str, keys: Keys, word: str) -> str:
    words = get(text, keys)
    node, _ = _deepest(text, keys)
    if word not in words or not isinstance(node, SequenceNode):
        return text
    index = words.index(word)
    start, end = node.value[index].start_mark.index, node.value[index].end_mark.index
    if not node.flow_style:
        start, end = text.rfind("\n", 0, start) + 1, _line_end(text, end)
    elif index and "#" not in text[node.value[index - 1].end_mark.index : start]:
        start = node.value[index - 1].end_mark.index
    elif text[end:].lstrip().startswith(","):
        end = len(text) - len(text[end:].lstrip()[1:].lstrip(" "))
    shorter = _checked(text, text[:start] + text[end:], keys, words[:index] + words[index + 1 :])
    return remove(shorter, keys, word)


def prune(keys: Keys, text: str, original: str) -> str:
    """Take out those of these keys that are empty, and that the original did not have."""
    had = len(keys) - len(_deepest(original, keys)[1])
    for depth in range(len(keys), had, -1):
        node, missing = _deepest(text, keys[:depth])
        if node is None or missing or node.value:
            break
        start = text.rfind("\n", 0, node.start_mark.index) + 1
        end = _line_end(text, node.end_mark.index)
        if text[start:end].split() not in ([f"{keys[depth - 1]}:"], [f"{keys[depth - 1]}:", "[]"]):
            break
        text = text[:start] + text[end:]
    return text


def _addition(text: str, node: Node | None, missing: Keys, word: str) -> tuple[int, int, str]:
    """The span to replace, and its new text."""
    value: Any = [word]
    for key in reversed(missing):
        value = {key: value}
    if node is None or not (
        node.value or isinstance(node, CollectionNode) or node.start_mark.column
    ):
        return len(text), len(text), _line_break(text, len(text)) + _block(value, 0)
    start, end = node.start_mark.index, node.end_mark.index
    if not isinstance(node, CollectionNode):  # null, spelled out or not
        return start, end, " " * (start == end) + json.dumps(value)
    if node.flow_style:
        at = _last(node).end_mark.index if node.value else end - 1
        return at, at, ", " * bool(node.value) + json.dumps(value)[1:-1]
    at = _line_end(text, _last_leaf(node).end_mark.index)
    if isinstance(node, MappingNode):
        first = node.value[0][0].start_mark
        column = len(text[first.index - first.column : first.index].removesuffix("? "))
        if _line_break(text, at):  # a line break added there could become part of a last value
            at = first.index - first.column
    else:
        dash = text.rfind("-", 0, node.value[0].start_mark.index)
        column = dash - text.rfind("\n", 0, dash) - 1
    return at, at, _line_break(text, at) + _block(value, column)


def _block(value: Any, column: int) -> str:
    if isinstance(value, list):
        return f"{' ' * column}- {value[0]}\n"
    ((key, inner),) = value.items()
    return f"{' ' * column}{key}:\n{_block(inner, column + 2)}"


def _deepest(text: str, keys: Keys) -> tuple[Node | None, Keys]:
    """The last node on the way that exists, and the keys that remain."""
    node: Node | None = yaml.compose(text, yaml.SafeLoader)
    for depth, key in enumerate(keys):
        pairs = node.value if isinstance(node, MappingNode) else []
        if not (found := [value for name, value in pairs if name.value == key]):
            return node, keys[depth:]
        node = found[-1]
    return node, ()


def _last_leaf(node: Node) -> Node:
    while isinstance(node, CollectionNode) and not node.flow_style:
        node = _last(node)
    return node


def _last(node: CollectionNode) -> Node:
    last: Node = node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1]
    return last


def _line_end(text: str, position: int) -> int:
    return text.find("\n", position - 1) + 1 or len(text)


def _line_break(text: str, position: int) -> str:
    return "\n" if position and text[position - 1] != "\n" else ""


def _load(text: str) -> Any:
    try:
        return yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise Unparsable(line, f"this is not YAML ({error.problem})") from error
    except (yaml.YAMLError, ValueError) as error:
        line = text.count("\n", 0, getattr(error, "position", 0)) + 1
        raise Unparsable(line, f"this is not YAML ({str(error).splitlines()[0]})") from error


def _checked(old: str, new: str, keys: Keys, words: list[Any]) -> str:
    """Anchors and merges can give an edit a second meaning. Such a file is left alone."""

    def rest(text: str) -> Any:
        root = parent = copy.copy(_load(text) or {})
        for key in keys[:-1]:
            parent[key] = copy.copy(parent.get(key) or {})
            parent = parent[key]
        parent[keys[-1]] = None
        return root

    try:
        if get(new, keys) == words and rest(new) == rest(old):
            return new
    except Unparsable:
        pass
    node, _ = _deepest(old, keys)
    cause = f"{'.'.join(keys)} cannot be edited safely as it is written; make it a plain list"
    raise Unparsable(node.start_mark.line + 1 if node else 1, cause)

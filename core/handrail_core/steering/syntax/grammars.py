"""The tree-sitter grammars, each from its own wheel."""

import warnings
from collections.abc import Iterator
from functools import cache
from importlib import import_module

from tree_sitter import Language, Node, Parser, Query, QueryCursor, Tree

_ENTRIES = {
    "typescript": ("typescript", "language_typescript"),
    "tsx": ("typescript", "language_tsx"),
    "shell": ("bash", "language"),
    "php": ("php", "language_php"),
}


@cache
def grammar(language: str) -> Language:
    module, entry = _ENTRIES.get(language, (language, "language"))
    with warnings.catch_warnings(action="ignore"):  # Perl's wheel uses a deprecated hand-over
        return Language(getattr(import_module(f"tree_sitter_{module}"), entry)())


def parse(language: str, source: bytes) -> Tree:
    return Parser(grammar(language)).parse(source)


@cache
def keywords(language: str) -> frozenset[str]:
    known = grammar(language)
    kinds = (kind for kind in range(known.node_kind_count) if not known.node_kind_is_named(kind))
    return frozenset(
        word for kind in kinds if (word := known.node_kind_for_id(kind) or "").isalpha()
    )


def find(language: str, tree: Tree, pattern: str) -> list[Node]:
    """The nodes that a query captures as `@it`, in the file's order."""
    nodes = QueryCursor(_query(language, pattern)).captures(tree.root_node).get("it", [])
    return sorted(nodes, key=lambda node: node.start_byte)


@cache
def _query(language: str, pattern: str) -> Query:
    return Query(grammar(language), pattern)


def errors(tree: Tree) -> Iterator[Node]:
    """What the grammar could not place or found missing, in the file's order."""
    waiting = [tree.root_node]
    while waiting:
        node = waiting.pop()
        inner = [child for child in node.children if child.has_error]
        if node.is_error or (node.has_error and not inner):
            yield node
        waiting += reversed(inner)

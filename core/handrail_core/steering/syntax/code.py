"""The languages that a tree-sitter grammar reads.

A grammar also rejects valid code: new syntax, macros, dialects. So its complaint counts only with
proof of a slip: brackets or quotes that do not pair up, or one small repair that mends the file.
"""

import re
from collections import Counter

from tree_sitter import Node, Tree

from handrail_core.steering.syntax import brackets, grammars, masks, repairs, shell
from handrail_core.steering.syntax.fault import Fault, line_at

_WITH_JSX = ("javascript", "tsx")
_CONFLICT = re.compile(rb"^<{7} .*\n(?:.*\n){0,500}?={7}$", re.MULTILINE)
_LONE_AMPERSAND = re.compile(rb"(?<!&)&(?![&=]|#?\w+;)")
_JSX_WORDS = "(jsx_text) @it (jsx_attribute (string) @it)"


def check(language: str, source: bytes) -> Fault | None:
    source += b"\n"
    try:
        tree = grammars.parse(language, source)
    except ModuleNotFoundError:  # Perl's has no wheel for Intel Macs
        return None
    if language == "shell":
        return shell.check(source, tree)
    if not tree.root_node.has_error:
        return _accepted_wrongly(language, source, tree)
    if conflict := _CONFLICT.search(source):
        return Fault(line_at(source, conflict.start()), "merge conflict marker")
    if language in _WITH_JSX:
        if not grammars.parse("tsx", _LONE_AMPERSAND.sub(b"+", source)).root_node.has_error:
            return None  # it has Flow's types, or a `&` in its text
        if fault := _unclosed_tag(language, source, tree):
            return fault
    if language not in masks.LANGUAGES:
        return repairs.find(language, source, source, tree)
    code = _code(language, source, tree)
    if isinstance(code, Fault):
        return code
    return brackets.check(language, code) or repairs.find(language, source, code, tree)


def _code(language: str, source: bytes, tree: Tree) -> bytes | Fault:
    text = bytearray(source)
    if language in _WITH_JSX:
        for node in grammars.find(language, tree, _JSX_WORDS):
            span = slice(node.start_byte, node.end_byte)
            text[span] = masks.blank(source[span])
    return masks.code_only(language, bytes(text))


def _accepted_wrongly(language: str, source: bytes, tree: Tree) -> Fault | None:
    """Slips that a grammar lets through."""
    if language in _WITH_JSX and b"</" in source:
        for closing in grammars.find(language, tree, "(jsx_closing_element) @it"):
            opening = closing.parent.children[0] if closing.parent else closing
            if _tag(opening) != _tag(closing):
                cause = f"<{_tag(opening)}> is closed by </{_tag(closing)}>"
                return Fault(line_at(source, closing.start_byte), cause)
    if language == "ruby":
        for word in tree.root_node.children:
            if word.type == "identifier" and word.text == b"end":
                return Fault(line_at(source, word.start_byte), "unexpected 'end'")
    return None


def _unclosed_tag(language: str, source: bytes, tree: Tree) -> Fault | None:
    opened = grammars.find(language, tree, "(jsx_opening_element) @it")
    closed = Counter(name.decode() for name in re.findall(rb"</\s*([\w.:-]*)\s*>", source))
    for name, count in Counter(map(_tag, opened)).items():
        # A capital name that is never closed may be a type parameter.
        if count > closed[name] and (closed[name] or (closed and name[:1].islower())):
            first = next(node for node in opened if _tag(node) == name)
            return Fault(line_at(source, first.start_byte), f"a <{name}> is never closed")
    return None


def _tag(element: Node) -> str:
    name = element.child_by_field_name("name")
    return (name.text or b"").decode(errors="replace") if name else ""

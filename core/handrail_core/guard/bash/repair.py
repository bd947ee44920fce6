"""Rewrites the forms that tree-sitter-bash 0.25 misreads into ones that it reads well.

Here-documents are lifted out and become `< MARK0`, here-strings become `< MARK"…"`, backticks
become `$(…)`, continued lines are joined, zsh's glob qualifiers are dropped, and a few words that
look like syntax are quoted.
"""

import re
from typing import NamedTuple

from handrail_core.guard.limits import Unreadable, check_nesting

MARK = "__handrail_here_"
_MOST_PIPES = 1000  # on a broken pipeline, the parser's memory grows with the square of its length

_COMMON = r"\\[\s\S]|`(?:[^`\\]|\\[\s\S])*+`|\$\(\(|\$\(|\""
_LOOKS_LIKE_SYNTAX = r"(?<!\S)=[=~](?=[ \t]*(?:[;&|)>\n]|\d>|\Z))|(?<![$\s])\$(?=[);|&])"
_BARE_LOOP = r"\bfor \w+(?= do\b)"
_QUALIFIER = r"(?<=[\w*/])\((?:[./]?N[D./]?|[./])\)"  # zsh's, as in `*.log(N)`
_NEEDS_REPAIR = re.compile(rf"{_QUALIFIER}|<<|`|\\\s|\$\w|<>|{_LOOKS_LIKE_SYNTAX}|{_BARE_LOOP}")
_IN_CODE = (  # compiled on first use, since most commands need no repair
    rf"(?P<qualifier>{_QUALIFIER})|"
    rf"{_COMMON}|(?P<odd>{_LOOKS_LIKE_SYNTAX})|{_BARE_LOOP}|\$\$|\$(?P<name>[A-Za-z_][A-Za-z0-9_]*|\d)"
    r"|\$'(?:[^'\\]|\\[\s\S])*+'|'[^']*+'|(?<![^\s;&|(])#[^\n]*+|\(\(|[()\n|]|<<<[ \t]*|<>"
    r"""|<<(?P<dash>-?)[ \t]*(?P<tag>(?:'[^'\n]*'|"[^"\n]*"|\\.|[^\s;&|<>()'"\\])++)"""
)


class Document(NamedTuple):
    body: str
    expands: bool


def repair(text: str) -> tuple[str, list[Document]]:
    if not _NEEDS_REPAIR.search(text) and text.count("|") <= _MOST_PIPES:
        return text, []
    scanner = _Scanner(text, [], [])
    return scanner.run(), scanner.documents


def as_string(body: str) -> tuple[str, list[Document]]:
    """A here-document's body as the double-quoted string that expands the same way."""
    scanner = _Scanner(body, ["document"], [])
    return f'"{scanner.run()}"', scanner.documents


class _Scanner:
    def __init__(self, text: str, inside: list[str], documents: list[Document]) -> None:
        self.text, self.at, self.inside, self.documents = text, 0, inside, documents
        self.pipes = 0
        self.awaited: list[tuple[int, str, bool]] = []

    def run(self) -> str:
        pieces: list[str] = []
        while True:
            quoted = self.inside[-1:] in (['"'], ["document"])
            found = re.compile(_COMMON if quoted else _IN_CODE).search(self.text, self.at)
            if not found:
                return "".join(pieces) + self.text[self.at :]
            pieces.append(self.text[self.at : found.start()])
            self.at = found.end()
            pieces.append(self._rewrite(found))

    def _rewrite(self, found: re.Match[str]) -> str:
        token, context = found[0], self.inside[-1] if self.inside else ""
        if token == "\\\n" or found.lastgroup == "qualifier":
            return ""
        if found.lastgroup == "odd":
            return f"'{token}'"
        if found.lastgroup == "name":  # late in a word, a bare `$name` is read as text
            return f"${{{token[1:]}}}"
        if token in ("\\ ", "\\\t") and found.re.pattern == _IN_CODE:
            return f"'{token[1]}'"
        if token.startswith("for "):
            return f"{token};"
        if token[0] == "`":
            inner = re.sub(r"\\([`$\\])", r"\1", token[1:-1])
            return f"$( {_Scanner(inner, [], self.documents).run()} )" if inner.strip() else ""
        if token == '"' and context == "document":
            return '\\"'
        if token == ")" or token == '"' == context:
            del self.inside[-1:]
        elif token in ('"', "(", "$(", "((", "$(("):
            self.inside += ["sum", "sum"] if token.endswith("((") else [token]
            check_nesting(len(self.inside))
        elif token == "|":
            self.pipes += 1
            if self.pipes > _MOST_PIPES:
                raise Unreadable(f"it has more than {_MOST_PIPES} pipes")
        elif token == "\n":
            self._lift_bodies()
        elif token[0] == "<" and context != "sum":
            return self._redirect(found)
        return token

    def _redirect(self, found: re.Match[str]) -> str:
        if not found["tag"]:
            return "<" if found[0] == "<>" else f"< {MARK}"
        tag = re.sub(r"""['"\\]""", "", found["tag"])
        self.awaited.append((len(self.documents), tag, bool(found["dash"])))
        self.documents.append(Document("", expands=tag == found["tag"]))
        return f"< {MARK}{MARK}{len(self.documents) - 1}"

    def _lift_bodies(self) -> None:
        for index, tag, dash in self.awaited:
            indent = r"\t*" if dash else ""
            closer = r"|(?=\))" if "$(" in self.inside else ""
            last = re.compile(rf"(?m)^{indent}{re.escape(tag)}(?:\n|\Z{closer})")
            found = last.search(self.text, self.at)
            body = self.text[self.at : found.start() if found else None]
            self.at = found.end() if found else len(self.text)
            body = re.sub(r"(?m)^\t+", "", body) if dash else body
            self.documents[index] = self.documents[index]._replace(body=body)
        self.awaited.clear()

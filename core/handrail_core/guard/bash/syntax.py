"""The parts of a bash command that matter to the guard."""

from typing import NamedTuple


class Text(NamedTuple):
    value: str
    quoted: bool


class Variable(NamedTuple):
    name: str
    quoted: bool
    subscript: str = ""
    operator: str = ""
    operand: "Word" = ()
    keys: bool = False  # ${!array[@]}


class Substitution(NamedTuple):
    body: "Statement"
    quoted: bool
    as_file: bool = False  # <(…)


Part = Text | Variable | Substitution
Word = tuple[Part, ...]


class Assignment(NamedTuple):
    name: str
    value: Word | list[Word]  # a list for an array
    append: bool


class Redirect(NamedTuple):
    operator: str  # "<<" stands for here-documents and here-strings alike
    descriptor: str
    target: Word


class Simple(NamedTuple):
    assignments: list[Assignment]
    words: list[Word]
    redirects: list[Redirect]


class Block(NamedTuple):
    body: list["Statement"]
    subshell: bool = False
    redirects: tuple[Redirect, ...] = ()


class Pipeline(NamedTuple):
    stages: list["Statement"]
    negated: bool = False


class Chain(NamedTuple):
    links: list[tuple[str, "Statement"]]  # each with the && or || before it


class If(NamedTuple):
    condition: "Statement"
    then: "Statement"
    otherwise: "Statement"


class For(NamedTuple):
    name: str
    words: list[Word]
    body: "Statement"


class While(NamedTuple):
    condition: "Statement"
    body: "Statement"


class Case(NamedTuple):
    subject: Word
    branches: list[tuple[list[Word], "Statement"]]


class Function(NamedTuple):
    name: str
    body: "Statement"


class Broken(NamedTuple):
    """Source that did not parse."""

    text: str


Statement = Simple | Block | Pipeline | Chain | If | For | While | Case | Function | Broken

"""From text to statements, by way of tree-sitter."""

import re
from collections.abc import Iterable, Iterator
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec

from tree_sitter import Language, Node, Parser

from handrail_core.guard.bash import repair
from handrail_core.guard.bash import syntax as s
from handrail_core.guard.limits import TimeLimit, check_nesting
from handrail_core.guard.model.stream import UNKNOWN, unescape

_PIECE = 4096  # the source is fed in pieces, so that the deadline can cut a parse short
_JOINED = ("list", "pipeline", "redirected_statement")
_EXPANSION = r"(?s)\$\{([#!]?)(\w+|[@*?#$!-])(?:\[(.*?)\])?(:?[-=?+]|##?|%%?|//?|,,|\^\^|[^}]?)"
_UNKNOWN_WORD: s.Word = (s.Text(UNKNOWN, True),)


def _grammar() -> Language:
    """From the extension alone: the package around it takes 5 ms to load what we never use."""
    package = find_spec("tree_sitter_bash")
    spec = package and PathFinder.find_spec("_binding", package.submodule_search_locations)
    assert spec
    return Language(module_from_spec(spec).language())


_BASH = _grammar()


def parse(text: str, deadline: TimeLimit) -> s.Statement:
    plain = text.replace("\r\n", "\n").replace(UNKNOWN, "${__unknown}")
    reader = _Reader(*repair.repair(plain), deadline)
    nodes = reader.root.children
    if not reader.root.has_error:
        return reader.block(nodes)
    faulty = [index for index, node in enumerate(nodes) if node.has_error]
    if not faulty or reader.root.is_error:
        return s.Broken(text)
    first, last = faulty[0], faulty[-1]
    start = reader.source.rfind(b"\n", 0, nodes[first].start_byte) + 1
    end = reader.source.find(b"\n", nodes[last].end_byte)
    broken = reader.source[start:end].decode(errors="replace")
    broken += "".join(body for n, (body, _) in enumerate(reader.documents) if f"_{n}" in broken)
    return s.Block([reader.block(nodes[:first]), s.Broken(broken), reader.block(nodes[last + 1 :])])


class _Reader:
    def __init__(
        self, text: str, documents: list[repair.Document], deadline: TimeLimit, depth: int = 0
    ) -> None:
        self.source = source = text.encode(errors="replace") + b"\n"

        # The tree holds this function, unseen by the collector. It must not refer to `self`.
        def read(offset: int, _: object) -> bytes:
            return source[offset : offset + _PIECE] if deadline.left() > 0 else b""

        self.root = Parser(_BASH).parse(read).root_node  # a parser serves one thread
        deadline.check()
        self.documents, self.deadline, self.depth = documents, deadline, depth

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    def block(self, nodes: Iterable[Node], subshell: bool = False) -> s.Block:
        self.depth += 1
        check_nesting(self.depth - 1)
        body: list[s.Statement] = []
        for node in nodes:
            self.deadline.check()
            if node.type == "&" and body:
                body[-1] = s.Block([body[-1]], subshell=True)
            elif node.is_named and node.type != "comment":
                body.append(self.statement(node))
        self.depth -= 1
        return s.Block(body, subshell)

    def statement(self, node: Node) -> s.Statement:
        children = node.children
        match node.type:
            case "command" | "declaration_command" | "unset_command" | "variable_assignments":
                return self.simple(children)
            case "variable_assignment" | "file_redirect":
                return self.simple([node])
            case "list" | "pipeline" | "redirected_statement":
                return self.chain(node)
            case "negated_command":
                return s.Pipeline([self.block(children)], negated=True)
            case "test_command":
                return s.Simple([], self.words(_leaves(node)), [])
            case "if_statement":
                return self.branches(children)
            case "for_statement":
                values = self.words(node.children_by_field_name("value"))
                everything: list[s.Word] = [(s.Variable("@", True),)]
                return s.For(
                    self.text(children[1]), values or everything, self.block(children[-1:])
                )
            case "c_style_for_statement":
                name = re.search(r"\(\(\s*(\w*)", self.text(node))
                return s.For(name[1] if name else "", [_UNKNOWN_WORD], self.block(children[-1:]))
            case "while_statement":
                condition = s.Pipeline([self.block(children[:-1])], children[0].type == "until")
                return s.While(condition, self.block(children[-1:]))
            case "case_statement":
                items = [self.case_item(item) for item in children if item.type == "case_item"]
                return s.Case(self.word(children[1]), items)
            case "function_definition":
                name_node, *body = node.named_children
                return s.Function(self.text(name_node), self.block(body[:1]))
            case "subshell" | "compound_statement" | "do_group" if children[0].type != "((":
                return self.block(children, subshell=node.type == "subshell")
        return s.Simple([], [_UNKNOWN_WORD], [])

    def chain(self, top: Node) -> s.Statement:
        """The grammar hangs a redirect on a whole list, so flatten the list and group it again."""
        links: list[tuple[str, list[s.Statement]]] = [("&&", [])]
        pending = [top]
        while pending:
            node = pending.pop()
            stages = links[-1][1]
            if node.type in _JOINED:
                if node.children[0].type == "file_redirect":
                    pending += reversed(node.children[1:])
                    stages.append(self.simple(node.children[:1]))
                else:
                    pending += reversed(node.children)
            elif node.type in ("&&", "||"):
                links.append((node.type, []))
            elif node.type == "file_redirect":
                stages[-1] = _redirected(stages[-1], self.simple([node]))
            elif node.is_named and node.type != "comment":
                stages.append(self.statement(node))
        joined = [(op, s.Pipeline(stages) if stages[1:] else stages[0]) for op, stages in links]
        return s.Chain(joined) if joined[1:] else joined[0][1]

    def branches(self, nodes: list[Node]) -> s.If:
        then = next(index for index, node in enumerate(nodes) if node.type == "then")
        clauses = [node for node in nodes if node.type in ("elif_clause", "else_clause")]
        otherwise: s.Statement = s.Block([])
        for clause in reversed(clauses):
            if clause.type == "else_clause":
                otherwise = self.block(clause.children)
            else:
                otherwise = self.branches(clause.children)._replace(otherwise=otherwise)
        body = [node for node in nodes[then:] if node not in clauses]
        return s.If(self.block(nodes[:then]), self.block(body), otherwise)

    def case_item(self, node: Node) -> tuple[list[s.Word], s.Statement]:
        patterns = node.children_by_field_name("value")
        return self.words(patterns), self.block(n for n in node.children if n not in patterns)

    def simple(self, nodes: list[Node]) -> s.Simple:
        command, plain = s.Simple([], [], []), []
        for node in nodes:
            if node.type == "variable_assignment":
                command.assignments.append(self.assignment(node))
            elif node.type == "file_redirect":
                # Arguments that follow a redirect land inside it.
                target, *rest = _touching(node.children_by_field_name("destination")) or [[]]
                command.redirects.append(self.redirect(node, target))
                plain += [piece for group in rest for piece in group]
            elif node.type != "comment":
                plain.append(node)
        command.words.extend(self.words(plain))
        return command

    def assignment(self, node: Node) -> s.Assignment:
        name, operator, *rest = node.children
        append = operator.type == "+=" or name.type == "subscript"
        variable = self.text(name).partition("[")[0]
        if rest and rest[0].type == "array":
            items = [item for item in rest[0].named_children if item.type != "comment"]
            return s.Assignment(variable, self.words(items), append)
        value = tuple(part for piece in rest for part in self.word(piece))
        return s.Assignment(variable, [value] if name.type == "subscript" else value, append)

    def redirect(self, node: Node, pieces: list[Node]) -> s.Redirect:
        operator = next(child.type for child in node.children if not child.is_named)
        descriptor = node.child_by_field_name("descriptor")
        target = tuple(part for piece in pieces for part in self.word(piece))
        first = target[0].value if target and isinstance(target[0], s.Text) else ""
        if first.startswith(repair.MARK * 2):
            index = int(first.removeprefix(repair.MARK * 2))
            operator, target = "<<", self.document(self.documents[index])
        elif first.startswith(repair.MARK):
            start = s.Text(first.removeprefix(repair.MARK), True)
            operator, target = "<<", (start, *target[1:], s.Text("\n", True))
        return s.Redirect(operator, self.text(descriptor) if descriptor else "", target)

    def document(self, document: repair.Document) -> s.Word:
        if document.expands and ("$" in document.body or "`" in document.body):
            inner = _Reader(*repair.as_string(document.body), self.deadline, self.depth)
            if not inner.root.has_error:
                return inner.word(inner.root.children[0].children[0])
        return (s.Text(document.body, True),)

    def words(self, nodes: Iterable[Node]) -> list[s.Word]:
        return [tuple(p for node in group for p in self.word(node)) for group in _touching(nodes)]

    def word(self, node: Node, quoted: bool = False) -> s.Word:
        self.deadline.check()
        start, end = node.start_byte, node.end_byte
        match node.type:
            case "raw_string" if not quoted:
                return (s.Text(self.text(node)[1:-1], True),)
            case "ansi_c_string":
                return (s.Text(unescape(self.text(node)[2:-1]), True),)
            case "string":
                start = self.source.index(b'"', start)
                return self.span(start + 1, end - 1, node, True) or (s.Text("", True),)
            case "concatenation" | "command_name" | "translated_string":
                return self.span(start, end, node, quoted)
            case "simple_expansion" | "expansion" | "command_substitution":
                dollar = max(start, self.source.find(b"$", start, end))  # it may swallow a space
                return (*self.literal(start, dollar, quoted), *self.expansion(node, dollar, quoted))
            case "process_substitution":
                return (s.Substitution(self.block(node.children, True), True, as_file=True),)
            case "arithmetic_expansion":
                return _UNKNOWN_WORD
        return self.literal(start, end, quoted)

    def expansion(self, node: Node, dollar: int, quoted: bool) -> s.Word:
        if node.type == "command_substitution":
            return (s.Substitution(self.block(node.children, True), quoted),)
        text = self.source[dollar : node.end_byte].decode(errors="replace")
        if node.type == "simple_expansion":
            return (s.Variable(text[1:], quoted),)
        found = re.match(_EXPANSION, text)
        if not found or (found[1] and (found[1], found[3]) != ("!", "@")):
            return _UNKNOWN_WORD
        self.depth += 1
        check_nesting(self.depth)
        operand = self.span(dollar + len(found[0].encode()), node.end_byte - 1, node, quoted)
        self.depth -= 1
        return (s.Variable(found[2], quoted, found[3] or "", found[4], operand, bool(found[1])),)

    def span(self, start: int, end: int, parent: Node, quoted: bool) -> s.Word:
        """The parent's children within these bytes, and the literal text between them."""
        parts: list[s.Part] = []
        for child in parent.named_children:
            plain = child.type in ("word", "number", "string_content", "regex", "brace_expression")
            if not plain and start <= child.start_byte < end:
                parts += self.literal(start, child.start_byte, quoted)
                parts += self.word(child, quoted)
                start = child.end_byte
        return (*parts, *self.literal(start, end, quoted))

    def literal(self, start: int, end: int, quoted: bool) -> s.Word:
        text = self.source[start:end].decode(errors="replace")
        if "\\" not in text:
            return (s.Text(text, quoted),) if text else ()
        if quoted:
            return (s.Text(re.sub(r'\\([$`"\\])', r"\1", text), True),)
        pieces = enumerate(re.split(r"(?s)\\(.)", text))
        return tuple(s.Text(piece, bool(index % 2)) for index, piece in pieces if piece)


def _redirected(statement: s.Statement, extra: s.Simple) -> s.Statement:
    if not isinstance(statement, s.Simple):
        return s.Block([statement], redirects=tuple(extra.redirects))
    statement.words.extend(extra.words)
    statement.redirects.extend(extra.redirects)
    return statement


def _touching(nodes: Iterable[Node]) -> list[list[Node]]:
    """Nodes with no space between them are one word."""
    groups: list[list[Node]] = []
    for node in nodes:
        if groups and groups[-1][-1].end_byte == node.start_byte:
            groups[-1].append(node)
        else:
            groups.append([node])
    return groups


def _leaves(top: Node) -> Iterator[Node]:
    pending = [top]
    while pending:
        node = pending.pop()
        if node is top or node.type.endswith(("ary_expression", "parenthesized_expression")):
            pending += reversed(node.children)
        else:
            yield node

"""Follows Python code far enough to know which paths and commands it uses."""

import ast
import contextlib
import re
import warnings
from typing import Any

from handrail_core.guard.languages import python_databases, stores
from handrail_core.guard.languages import python_library as library
from handrail_core.guard.languages.python_values import (
    LONGEST,
    File,
    Name,
    combine,
    compare,
    joined,
    text_of,
)
from handrail_core.guard.model.stream import UNKNOWN
from handrail_core.guard.programs.call import Call

_RELEVANT = (
    r"remove|unlink|rmtree|open|write_|system|subprocess|rename|replace|move|copy|execute|trunc"
    r"|to_|flush|drop|delete|terminate|savetxt|exec|sql|call_command|handrail"
)
_FROM_THE_USER = r"\b(?:args?|argv|opts?|options|environ|getenv|input)\b"
_Function = ast.FunctionDef | ast.AsyncFunctionDef


class _Leave(Exception):
    """`return`, `continue` or `break`."""


def follow(call: Call, text: str) -> None:
    if not re.search(_RELEVANT, text):
        return
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text.replace(UNKNOWN, "__unknown"))
    except (SyntaxError, ValueError, MemoryError):
        call.world.unread.append(text)
        return
    with contextlib.suppress(_Leave):
        _Program(call).block(tree.body)


class _Program:
    def __init__(self, call: Call) -> None:
        self.call = call
        self.names: dict[str, Any] = {"__name__": "__main__"}
        self.names["__file__"] = call.path(call.shell.arguments[0])
        self.methods: dict[str, _Function] = {}  # of every class, by name

    def block(self, body: list[ast.stmt]) -> None:
        for statement in body:
            self.call.world.deadline.check()
            self.statement(statement)

    def statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Import(names):
                self.names |= {a.asname: Name(a.name) for a in names if a.asname}
            case ast.ImportFrom(module, names):
                self.names |= {a.asname or a.name: Name(f"{module}.{a.name}") for a in names}
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self.names[node.name] = node
            case ast.ClassDef(body=body):
                self.methods |= {f.name: f for f in body if isinstance(f, _Function)}
            case ast.Assign(targets, value):
                result = self.value(value)
                for target in targets:
                    self.bind(target, result)
            case ast.AnnAssign(target, _, value) if value:
                self.bind(target, self.value(value))
            case ast.AugAssign(target, operator, value):
                self.bind(target, self.value(ast.BinOp(target, operator, value)))
            case ast.Expr(value):
                self.value(value)
            case ast.With(items, body) | ast.AsyncWith(items, body):
                for item in items:
                    self.bind(item.optional_vars, self.value(item.context_expr))
                self.block(body)
            case ast.For(target, source, body) | ast.AsyncFor(target, source, body):
                for item in self.items(source):
                    self.bind(target, item)
                    self.perhaps(body)
            case ast.If():
                self.branch(node)
            case ast.While(_, body):
                self.perhaps(body)
            case ast.Try(body, _, otherwise, last):
                self.block([*body, *otherwise, *last])
            case ast.Return(value):
                raise _Leave(self.value(value))
            case ast.Continue() | ast.Break() | ast.Raise():
                raise _Leave(UNKNOWN)

    def branch(self, node: ast.If) -> None:
        truth = self.truth(node.test)
        if truth is not None:
            self.block(node.body if truth else node.orelse)
        elif not (self.call.world.scripted and re.search(_FROM_THE_USER, ast.unparse(node.test))):
            self.perhaps(node.body)
            self.perhaps(node.orelse)

    def perhaps(self, body: list[ast.stmt]) -> None:
        with contextlib.suppress(_Leave):
            self.block(body)

    def bind(self, target: ast.expr | None, value: Any) -> None:
        if isinstance(target, ast.Name):
            self.names[target.id] = value
        elif isinstance(target, ast.Tuple | ast.List):
            fits = isinstance(value, list) and len(value) == len(target.elts)
            for index, inner in enumerate(target.elts):
                self.bind(inner, value[index] if fits else UNKNOWN)

    def items(self, node: ast.expr) -> list[Any]:
        value = self.value(node)
        return list(value)[:LONGEST] if isinstance(value, list | dict) else [UNKNOWN]

    def truth(self, node: ast.expr) -> bool | None:
        value = self.value(node)
        known = value is None or isinstance(value, bool | int | list | str)
        return bool(value) if known and not (isinstance(value, str) and UNKNOWN in value) else None

    def value(self, node: ast.expr | None) -> Any:
        match node:
            case ast.Constant(value):
                return value.replace("__unknown", UNKNOWN) if isinstance(value, str) else value
            case ast.Name(name):
                return self.names.get(name, Name(name))
            case ast.Attribute(owner, name):
                return library.attribute(self.call, self.value(owner), name)
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return [self.value(item) for item in items]
            case ast.Dict(keys, values):
                return {
                    text_of(self.value(k)): self.value(v) for k, v in zip(keys, values, strict=True)
                }
            case ast.JoinedStr(parts):
                return joined([self.value(part) for part in parts])
            case ast.FormattedValue(inner) | ast.Await(inner):
                return self.value(inner)
            case ast.BinOp(left, operator, right):
                return combine(self.value(left), operator, self.value(right))
            case ast.Subscript(owner, index):
                return library.item(self.call, self.value(owner), self.value(index))
            case ast.Call():
                return self.invoke(node)
            case ast.ListComp() | ast.GeneratorExp() | ast.SetComp():
                return self.comprehension(node.elt, node.generators)
            case ast.UnaryOp(ast.Not(), inner):
                return UNKNOWN if (truth := self.truth(inner)) is None else not truth
            case ast.UnaryOp(ast.USub(), ast.Constant(int(number))):
                return -number
            case ast.Slice(start, stop, step):
                return slice(*(part and self.value(part) for part in (start, stop, step)))
            case ast.BoolOp(operator, operands):
                return self.either(isinstance(operator, ast.Or), operands)
            case ast.IfExp(test, then, otherwise):
                return self.value(otherwise if self.truth(test) is False else then)
            case ast.Compare(left, [operator], [right]):
                return compare(self.value(left), operator, self.value(right))
            case ast.DictComp(key, value, loops):
                return {
                    text_of(k): v for k, v in self.comprehension(ast.Tuple([key, value]), loops)
                }
            case ast.NamedExpr(target, inner):
                self.bind(target, result := self.value(inner))
                return result
            case ast.Lambda(parameters, body):
                return ast.FunctionDef("", parameters, [ast.Return(body)], [])
            case ast.expr():  # its value is not known, but its parts may read or write
                for part in ast.iter_child_nodes(node):
                    self.value(part if isinstance(part, ast.expr) else None)
        return UNKNOWN

    def either(self, decisive: bool, operands: list[ast.expr]) -> Any:
        unsure = False
        for operand in operands:
            truth = self.truth(operand)
            if truth is decisive:
                return decisive
            unsure |= truth is None
        return UNKNOWN if unsure else not decisive

    def comprehension(self, result: ast.expr, loops: list[ast.comprehension]) -> list[Any]:
        if not loops:
            return [self.value(result)]
        found = []
        for item in self.items(loops[0].iter):
            self.call.world.deadline.check()
            self.bind(loops[0].target, item)
            if all(self.truth(test) is not False for test in loops[0].ifs):
                found += self.comprehension(result, loops[1:])
        return found

    def invoke(self, node: ast.Call) -> Any:
        owner = self.value(node.func.value) if isinstance(node.func, ast.Attribute) else None
        args = [self.value(arg) for arg in node.args]
        named = {keyword.arg or "": self.value(keyword.value) for keyword in node.keywords}
        python_databases.notice(self.call, node)
        for value in [*args, *named.values()]:
            if isinstance(value, File):  # as in `json.dump(data, file)`
                value.write(UNKNOWN)
        if isinstance(node.func, ast.Attribute):
            if owner == UNKNOWN and (method := self.methods.pop(node.func.attr, None)):
                result = self.enter(method, [UNKNOWN, *args], named)  # recursion is followed once
                self.methods[method.name] = method
                return result
            is_unknown = owner == UNKNOWN or isinstance(owner, Name)
            if is_unknown and re.fullmatch(python_databases.RUNS_SQL, node.func.attr) and args:
                stores.run(self.call, text_of(args[0]))
            if not isinstance(owner, Name):
                return library.method(self.call, owner, node.func.attr, args, named)
            return library.function(self.call, f"{owner.dotted}.{node.func.attr}", args, named)
        function = self.value(node.func)
        if isinstance(function, _Function):
            return self.enter(function, args, named)
        if isinstance(function, Name):
            return library.function(self.call, function.dotted, args, named)
        return UNKNOWN

    def enter(
        self,
        function: _Function,
        args: list[Any],
        named: dict[str, Any],
    ) -> Any:
        outer, parameters = self.names, [parameter.arg for parameter in function.args.args]
        defaults = zip(
            parameters[::-1], map(self.value, function.args.defaults[::-1]), strict=False
        )
        given = dict(defaults) | dict(zip(parameters, args, strict=False)) | named
        self.names = outer | dict.fromkeys([function.name, *parameters], UNKNOWN) | given
        try:
            self.block(function.body)
        except _Leave as leave:
            branches = any(isinstance(statement, ast.If) for statement in function.body)
            return UNKNOWN if branches else leave.args[0]
        finally:
            self.names = outer
        return UNKNOWN

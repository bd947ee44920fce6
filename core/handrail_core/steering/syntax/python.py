"""Python: this interpreter's compiler, then Ruff's parser, which knows the newer syntax."""

import ast
import re
import warnings
from pathlib import PurePath

from handrail_core.steering.syntax.fault import Fault

_NEWEST = (3, 99)
_PYTHON_2 = re.compile(rb"#!.*python2")


def check(path: PurePath, source: bytes) -> Fault | None:
    if not (error := _compile(source, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)):
        return None
    if _PYTHON_2.match(source) or any(part.startswith("python2") for part in path.parts):
        return None
    fault = Fault(error.lineno or 1, error.msg)
    if isinstance(error, TabError):
        return fault
    if not _compile(source, ast.PyCF_ONLY_AST):  # it parses, as a `return` outside a function does
        return None if "future feature" in error.msg or path.suffix == ".pyi" else fault
    if not (confirmed := _newer_parser(source)):
        return None
    # Up to the first real fault, this interpreter may have tripped over newer syntax.
    trusted = fault.line == confirmed.line or "never closed" in fault.cause
    return fault if trusted and fault.cause != "invalid syntax" else confirmed


def _compile(source: bytes, flags: int) -> SyntaxError | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, "<edit>", "exec", flags, dont_inherit=True)
    except SyntaxError as error:
        return error
    return None


def _newer_parser(source: bytes) -> Fault | None:
    import ast_serialize

    text = source.decode(errors="replace")
    errors = ast_serialize.parse("edit.py", text, python_version=_NEWEST)[1]
    return next((Fault(e["line"], e["message"]) for e in errors if e.get("blocker")), None)

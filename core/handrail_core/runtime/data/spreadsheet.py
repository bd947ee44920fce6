"""Keeping text as text in a CSV file."""

import re
from collections.abc import Sequence
from itertools import chain

_FORMULA = re.compile(r"\s*[=+@-]")


def inert(cell: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    if isinstance(cell, str) and _FORMULA.match(cell):
        return f"'{cell}"
    return cell


def inert_rows(rows: Sequence[Sequence[object]]) -> Sequence[Sequence[object]]:
    """Few batches hold a formula, so their distinct texts are searched first, with no Python."""
    texts = filter(str.__instancecheck__, set(chain.from_iterable(rows)))
    if any(map(_FORMULA.match, texts)):  # type: ignore[arg-type]
        return [list(map(inert, row)) for row in rows]
    return rows

"""Keeping text as text in a CSV file."""

from collections.abc import Iterable, Sequence


def inert(cell: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{cell}"
    return cell


def inert_rows(rows: Sequence[Sequence[object]]) -> Iterable[Sequence[object]]:
    """Column by column, since most hold numbers or a few names."""
    return zip(*map(_inert_column, zip(*rows, strict=True)), strict=True)


def _inert_column(cells: Sequence[object]) -> Sequence[object]:
    if str in set(map(type, cells)) and any(inert(cell) is not cell for cell in set(cells)):
        return [inert(cell) for cell in cells]
    return cells

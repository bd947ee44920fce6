"""Keeping text as text in a CSV file."""


def inert(cell: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{cell}"
    return cell

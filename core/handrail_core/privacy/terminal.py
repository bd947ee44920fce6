"""Text that others wrote, made fit to show: it cannot steer a terminal or turn a line around."""

import re

from handrail_core.privacy.scrub import visible

_BREAKS = "[\r\u061c\u2028\u2029]"


def printable(text: str, lines: bool = False) -> str:
    """With `lines`, as for a command, it keeps its line breaks and tabs."""
    if text.isascii() and text.isprintable():
        return text
    shown = visible(text).replace("\r\n", "\n")
    return re.sub(
        _BREAKS if lines else f"{_BREAKS}|[\n\t]", lambda mark: ascii(mark[0])[1:-1], shown
    )

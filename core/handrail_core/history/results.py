"""How a tool call ended. Agents log a refusal as an error, so only its wording tells them apart."""

import json
import re
from collections.abc import Callable
from typing import Any, cast

from msgspec import Raw
from xxhash import xxh3_64_intdigest

from handrail_core.contracts.records import Outcome, ToolResult
from handrail_core.history import git_facts

ERROR_BYTES = 600

_long_hash: Callable[[Any], int] = xxh3_64_intdigest  # five times as fast on kilobytes
_NEVER = "(?!)"
_OPENING = r'(?:[\[{].{0,80}?": ?)?"?(?:<tool_use_error>|Error: )?'  # of a string, block or object
_CLOSING = r'(?:\\n)*(?:"|$)'
_STRING = r'((?:[^"\\]++|\\.)*+)"'


class Wording:
    """One agent's phrases, as patterns over its JSON, where quotes and line breaks are escaped.

    Three begin a message. `cut_short` ends the output of a command that the user stopped, and
    `reason` comes before the words typed with a refusal.
    """

    def __init__(
        self,
        refused: str = _NEVER,
        denied: str = _NEVER,
        cancelled: str = _NEVER,
        cut_short: str = _NEVER,
        reason: str = _NEVER,
    ) -> None:
        kinds = f"(?P<refused>{refused})|(?P<denied>{denied})|(?P<cancelled>{cancelled})"
        self._begins = re.compile(f"{_OPENING}(?:{kinds})").match
        self._is_cut_short = re.compile(f"(?:{cut_short}){_CLOSING}").search
        self._reason = re.compile(f"(?:{reason}){_STRING}").search

    def result(
        self, call: str, at: int | None, is_error: bool, output: Raw | bytes, stable: bytes = b""
    ) -> ToolResult:
        """`stable` is the output less whatever differs from run to run, such as a wall time."""
        result = ToolResult(call, "ok", len(output), _long_hash(stable or output) >> 32, at=at)
        result.pull_request = git_facts.pull_request_in(output)
        if is_error:
            text = str(output, "utf-8", "replace")
            result.outcome = self.outcome_of_error(text)
            result.error = text[:ERROR_BYTES] if result.outcome == "failed" else ""
            if result.outcome == "refused" and (typed := self._reason(text)):
                result.reason = _unescaped(typed[1])
        return result

    def outcome_of_error(self, text: str) -> Outcome:
        if found := self._begins(text):
            return cast(Outcome, found.lastgroup)
        return "cancelled" if self._is_cut_short(text[-ERROR_BYTES:]) else "failed"


def _unescaped(string: str) -> str:
    text: str = json.loads(f'"{string}"', strict=False)
    return text.encode(errors="replace").decode().strip()  # half an emoji cannot be stored

"""What an agent's `connect` module provides, as its `CONNECTOR`."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from handrail_core.contracts import reflexes


class Capabilities(NamedTuple):
    """What Handrail can do in an agent, besides stopping a command, which it can in all."""

    shim: bool  # it runs inside the agent; otherwise the agent starts the hook client
    asks: str | None  # where the user can be asked; None if only "allow once" can lift a stop
    sees_failures: bool
    sees_compaction: bool
    commands: bool  # /reflect and /activity
    tested_with: str | None  # None makes it experimental
    loops_in: str = "All tools"  # the calls that loop detection sees
    own_tools: Literal["Native", "MCP"] = "Native"
    compaction: Literal["Steers the summary", "Restores after it", "No"] = "Steers the summary"
    savings: tuple[str, ...] = ()  # the switches of the request rewrites that it has a lever for
    savings_notes: Mapping[str, str] = {}  # by switch, where "Yes" would say too much
    unbinds: bool = False  # it can have a provider drop the thinking that a fold makes invalid

    def reflexes(self) -> dict[str, str]:
        """Edit checks and skill suggestions work in every agent. These differ."""
        return {
            reflexes.LOOPS.title: self.loops_in,
            reflexes.CONFIDENCE.title: self.own_tools,
            reflexes.COMPACTION_GUIDANCE.title: self.compaction,
        }

    def rewrites(self) -> dict[str, str]:
        answers = dict.fromkeys(self.savings, "Yes") | dict(self.savings_notes)
        return {one.title: answers.get(one.name, "No") for one in reflexes.ALL if one.rewrites}

    def described(self) -> dict[str, str]:
        """An agent's row in the support table, on the Agents page and in the docs."""
        answer = {True: "Yes", False: "No"}
        return {
            "Can ask you": self.asks or "No",
            "Sees failed calls": answer[self.sees_failures],
            "Sees compaction": answer[self.sees_compaction],
            "Slash commands": answer[self.commands],
            "Rewrites requests": answer[bool(self.savings)],
            "Tested with": self.tested_with or "Experimental",
        }


class Entry(NamedTuple):
    """Handrail's part in a file of the user's. The functions take and give the file's text.

    Each leaves the text alone if it has nothing to do, and raises `Unparsable` if it cannot tell.
    """

    path: Path
    add: Callable[[str], str] | None  # None where the agent itself writes about Handrail
    remove: Callable[[str], str]
    # Given the original too, takes out the containers that were made for our part, if now empty.
    prune: Callable[[str, str], str] = lambda text, original: text


class Unparsable(Exception):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")


class Connector(NamedTuple):
    """Each function takes the agent's folder."""

    capabilities: Capabilities
    files: Callable[[Path], dict[Path, str]]  # Handrail's own, dropped in
    entries: Callable[[Path], list[Entry]] = lambda folder: []
    leftovers: Callable[[Path], list[Path]] = lambda folder: []  # folders the agent makes for us
    # Why it would skip the hook: everywhere, or in the project that is given too.
    obstacle: Callable[[Path, Path | None], str | None] = lambda folder, project: None
    cautions: Callable[[Path], list[str]] = lambda folder: []  # why its version is guarded less
    overlaps: Callable[[Path], list[str]] = lambda folder: []  # with other tools installed in it
    version: Callable[[Path], str] | None = None  # where `PROGRAM --version` will not do

"""What each of an agent's own tools can do."""

from typing import Literal, NamedTuple

ToolKind = Literal["writing", "harmless", "question"]


class Tools(NamedTuple):
    """Names, with spaces between. They are exact, since an MCP server's may begin like one.

    A tool that is not named may write too, so it also gets a checkpoint on each side.
    """

    writing: str = ""  # those that may; its `wire` gives actions to all that the guard can judge
    harmless: str = ""  # also one that starts a subagent, whose own calls are seen one by one
    questions: str = ""  # each writes nothing, and waits for the user's answer

    def never_writing(self) -> list[str]:
        return f"{self.harmless} {self.questions}".split()

    def kind(self, name: str) -> ToolKind:
        if name in self.questions.split():
            return "question"
        return "harmless" if name in self.harmless.split() else "writing"

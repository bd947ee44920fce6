"""What findings need of the agents. The caller hands down the registry, which fits this."""

from typing import Literal, Protocol

from handrail_core.contracts.agent import Agent
from handrail_core.contracts.connector import Connector
from handrail_core.contracts.levers import Levers
from handrail_core.findings.mirror import Writer
from handrail_core.models.chat.agent import OneShot


class Adapters(Protocol):
    def get(self, name: str) -> Agent: ...

    def having(self, part: Literal["one_shot", "sidecar_writer"]) -> list[Agent]: ...

    def connector(self, name: str) -> Connector: ...

    def levers(self, name: str) -> Levers: ...

    def one_shot(self, name: str) -> OneShot: ...

    def sidecar_writer(self, name: str) -> Writer: ...

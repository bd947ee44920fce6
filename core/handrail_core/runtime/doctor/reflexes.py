"""Whether a reflex has failed of late, in the app or inside an agent."""

from datetime import datetime

from handrail_core import agents
from handrail_core.base import paths
from handrail_core.runtime.doctor.check import Check, Link
from handrail_core.steering import faults


def check(link: Link) -> Check | None:
    titles = {agent.name: agent.title for agent in agents.having("connect")}
    told = [
        f"{one.part} failed in {titles.get(one.agent, one.agent)} with {one.error}, last on "
        f"{datetime.fromtimestamp(one.at / 1000):%Y-%m-%d at %H:%M}."
        for one in faults.recent()
    ]
    if not told:
        return None
    log = paths.shorten(paths.home() / "logs" / "handrail.log")
    return link.warning(" ".join(told), f"Upgrade Handrail. If it goes on, report it with {log}.")

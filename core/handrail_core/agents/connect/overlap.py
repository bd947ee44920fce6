"""Noticing other tools that do part of Handrail's job inside an agent."""

import contextlib
from collections.abc import Callable, Iterable
from pathlib import Path

from handrail_core.agents.connect.changes import content
from handrail_core.base import paths
from handrail_core.base.errors import ConnectError

_ADVICE = {
    "agent-reflex": "Both judge each shell command, so one may be stopped twice, and "
    "`Allow once` lifts only Handrail's stop. Remove one of the two if that gets in your way.",
    "omp-reflect": "Both have /reflect and /activity, and with both on daily runs you pay for two "
    "reflections. Run `omp plugin disable omp-reflect` to keep only Handrail's.",
}


def agent_reflex(place: str, *configs: str) -> Callable[[Path], list[str]]:
    """For `Connector.overlaps`, from paths in the agent's folder."""
    return lambda folder: notices("agent-reflex", [folder / place], map(folder.joinpath, configs))


def notices(tool: str, places: Iterable[Path], configs: Iterable[Path] = ()) -> list[str]:
    """A notice if one of the places exists, or one of the configs names the tool."""
    found = [place for place in places if place.exists()]
    for config in configs:
        with contextlib.suppress(ConnectError):
            lines = content(config).splitlines()
            if any(tool in line and not line.lstrip().startswith(("#", "//")) for line in lines):
                found.append(config)
    return [f"{tool} is installed too ({paths.shorten(at)}). {_ADVICE[tool]}" for at in found[:1]]

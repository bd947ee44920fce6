"""Connects as a Python plugin, which config.yaml must list. Each profile has its own of both."""

from functools import partial
from pathlib import Path

from handrail_core.agents.connect import installed, overlap, switches, yaml_text
from handrail_core.agents.hermes import AGENT
from handrail_core.contracts import transport
from handrail_core.contracts.connector import Capabilities, Connector, Entry

_NAME = "handrail"
_ENABLED = ("plugins", "enabled")
_MODULES = ("plans.py", "formats.py", "steering.py", "fallback.py")


def _homes(folder: Path) -> list[Path]:
    return [folder, *sorted(file.parent for file in folder.glob("profiles/*/config.yaml"))]


def _files(folder: Path) -> dict[Path, str]:
    here = Path(__file__).parent
    config = installed.shim_config(AGENT.name)
    config |= installed.failure_config(AGENT.name, folder / "plugins" / _NAME)
    plugin = {
        **{name: (here / name).read_text("utf-8") for name in _MODULES},
        "client.py": Path(transport.__file__).read_text("utf-8"),
        "handrail.json": installed.as_json(config),
        "__init__.py": (here / "shim.py").read_text("utf-8"),
        "plugin.yaml": f"name: {_NAME}\nversion: 1.0.0\ndescription: {installed.DESCRIPTION}\n",
    }
    return {
        home / "plugins" / _NAME / name: text
        for home in _homes(folder)
        for name, text in plugin.items()
    }


def _entries(folder: Path) -> list[Entry]:
    add = partial(yaml_text.add, keys=_ENABLED, word=_NAME)
    remove = partial(yaml_text.remove, keys=_ENABLED, word=_NAME)
    prune = partial(yaml_text.prune, _ENABLED)
    return [Entry(home / "config.yaml", add, remove, prune) for home in _homes(folder)]


def _obstacle(folder: Path, project: Path | None) -> str | None:
    for config in (home / "config.yaml" for home in _homes(folder)):
        if _NAME in switches.listed(config, "plugins", "disabled"):
            profile = f" -p {config.parent.name}" * (config.parent != folder)
            fix = f"Run `hermes{profile} plugins enable {_NAME}`."
            return switches.off_by("`plugins.disabled`", config, fix)
    return None


def _version(folder: Path) -> str:
    """`hermes --version` would go online to look for an update."""
    return str(switches.deciding([folder / ".update_check"], "ver")[0] or "")


CONNECTOR = Connector(
    Capabilities(
        shim=True,
        asks="When interactive, without --yolo",
        sees_failures=True,
        sees_compaction=False,
        commands=True,
        tested_with="0.19.0",
        compaction="No",
        savings=("effort", "fold_history", "tool_exposure"),
        savings_notes={"effort": "Unless `reasoning_effort` is set"},
    ),
    _files,
    _entries,
    lambda folder: [home / "plugins" / _NAME / "__pycache__" for home in _homes(folder)],
    _obstacle,
    version=_version,
    overlaps=overlap.agent_reflex("plugins/agent-reflex"),
)

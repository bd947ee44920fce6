"""What the agents' `connect` modules put together alike."""

import json
from importlib.util import find_spec
from pathlib import Path

from handrail_core import agents, settings
from handrail_core.agents.calls import failure
from handrail_core.agents.connect import slash
from handrail_core.agents.connect.changes import SIGNATURE
from handrail_core.agents.connect.command import hook_command, mcp_command, slash_command
from handrail_core.base import paths
from handrail_core.contracts import transport
from handrail_core.contracts.events import DISPATCH_TOOL, REVEAL_TOOL
from handrail_core.contracts.reflexes import CONFIDENCE, DISPATCH
from handrail_core.models.classifier.questions import LEVELS
from handrail_core.settings.classifiers import is_named
from handrail_core.steering.savings import lapses

TIMEOUT_SECONDS = 10  # some agents would wait ten minutes
SLASH_SECONDS = 300
LONGEST_TEXT = 12_000  # of a part that a shim sends to be judged
DESCRIPTION = "Stops commands that would lose work."


def as_json(value: object) -> str:
    return json.dumps(value, indent=2) + "\n"


def offers_mcp() -> bool:
    """The server is a process for each session, so it is named only if it can have a tool."""
    chosen = settings.last_good()
    has_model = is_named(chosen.classifier) or CONFIDENCE.check in chosen.passed_chat_checks()
    return has_model and chosen.reflexes.confidence and bool(find_spec("mcp"))


def rewrites_requests() -> bool:
    """A lever that costs the agent something by being there is installed only for a switch."""
    chosen = settings.last_good().reflexes.switched_on() - {DISPATCH}  # that one is only a tool
    return any(reflex.rewrites for reflex in chosen)


def extras() -> tuple[bool, ...]:
    """The installed files are out of date once this changes."""
    return offers_mcp(), rewrites_requests()


def mcp_server(agent: str) -> dict[str, object]:
    program, *arguments = mcp_command(agent)
    return {"command": program, "args": arguments}


def mcp_servers(agent: str, **options: object) -> dict[str, object]:
    return {"mcpServers": {"handrail": mcp_server(agent) | options}} if offers_mcp() else {}


def shim_config(agent: str) -> dict[str, object]:
    home = str(paths.home())
    return {
        "agent": agent,
        "home": home,
        "socket": transport.socket_path(home),
        "stalled": transport.stalled_path(home),
        "replyMs": round(transport.REPLY_SECONDS * 1000),
        "client": hook_command(agent),
        "harmless": agents.get(agent).tools.never_writing(),  # others start the client if need be
        "slash": slash_command(),
        "commands": slash.COMMANDS,
        "reveal": REVEAL_TOOL,
        "dispatch": DISPATCH_TOOL,
        "levels": LEVELS,
        "longestText": LONGEST_TEXT,
        "lapses": lapses.of(),  # for a stored plan that lists none
    }


def failure_config(agent: str, installed: Path) -> dict[str, object]:
    """What a shim needs to report a hook client that failed, for as long as it is `installed`."""
    return {
        "failure": {
            "installed": str(installed),
            "trace": str(failure.folder() / agent),
            "opening": failure.OPENING,
            "notice": failure.notice_from(installed),
            "causes": failure.CAUSES,
            "quietMs": failure.QUIET_MINUTES * 60_000,
        }
    }


def javascript(family: str, config: dict[str, object]) -> str:
    """One file that needs no other: its settings, the shared scripts, and the family's own.

    A family whose runtime is not Node's brings its own transport.js.
    """
    here = Path(__file__).parents[1]
    own = sorted((here / family).glob("*.js"))
    transport = [] if here / family / "transport.js" in own else [here / "transport.js"]
    parts = [
        f"// {SIGNATURE}\nconst HANDRAIL = {json.dumps(config, indent=2)};\n",
        *(path.read_text("utf-8") for path in (*transport, here / "plans.js", *own)),
    ]
    return "\n".join(parts)


def command_files(folder: Path, pattern: str) -> dict[Path, str]:
    """A hook answers these commands, so their text reaches the model only if Handrail is gone."""
    text = "---\nname: {}\ndescription: {}\ndisable-model-invocation: true\n---\n{}\n"
    return {
        folder / pattern.format(name): text.format(name, json.dumps(description), slash.UNANSWERED)
        for name, description in slash.COMMANDS.items()
    }

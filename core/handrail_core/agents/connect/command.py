"""The command lines by which an agent reaches Handrail."""

import sys
from pathlib import Path

import handrail_core
from handrail_core.base import paths

# Not a script's path: for a missing script Python exits with 2, which agents read as "block".
_START = (
    "import sys;sys.path.append(sys.argv[1]);from handrail_core.hooks.client import main;main()"
)


def hook_command(agent: str) -> list[str]:
    root = Path(handrail_core.__file__).parent.parent
    return [_python(), "-I", "-S", "-c", _START, str(root), str(paths.home()), agent]


def slash_command() -> list[str]:
    """Runs what the user typed in an agent. It is the command line, and no power of the hook's."""
    return [_python(), "-I", "-m", "handrail_desktop", "slash", "--home", str(paths.home())]


def mcp_command(agent: str) -> list[str]:
    return [_python(), "-I", "-m", "handrail_core.hooks.mcp_server", str(paths.home()), agent]


def _python() -> str:
    """The tray may run under Windows' pythonw, which has no stdout to answer on."""
    return sys.executable.replace("pythonw.exe", "python.exe")

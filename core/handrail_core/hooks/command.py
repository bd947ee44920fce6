"""The command line that starts the hook client."""

import sys
from pathlib import Path

import handrail_core
from handrail_core import paths

# Not a script's path: for a missing script Python exits with 2, which agents read as "block".
_START = (
    "import sys;sys.path.append(sys.argv[1]);from handrail_core.hooks.client import main;main()"
)


def hook_command(agent: str) -> list[str]:
    root = Path(handrail_core.__file__).parent.parent
    return [sys.executable, "-I", "-S", "-c", _START, str(root), str(paths.home()), agent]

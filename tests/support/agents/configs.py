"""Agents' folders and config files, as a user has them before connecting."""

from handrail_core import agents
from handrail_core.agents import connect
from handrail_core.base import paths

THEIR_HOOK = '{"hooks": [{"type": "command", "command": "notify-me"}]}'
CONFIGS = {
    "codex": (
        ".codex/hooks.json",
        f'{{\n    // Mine\n    "hooks": {{\n        "Stop": [{THEIR_HOOK}],\n'
        '        "PreToolUse": []\n    }\n}\n',
    ),
    "antigravity": (".gemini/config/hooks.json", '{"mine": {"Stop": []} /* café */}\n'),
    "hermes": (
        ".hermes/config.yaml",
        "# Mine\nplugins:\n  enabled:\n  - café  # good\napi_key: sk-ant-api03-Zx81kQ92mNb47Lp\n",
    ),
}


def install(name):
    folder = connect.folder(agents.get(name))
    folder.mkdir(parents=True, exist_ok=True)
    if name == "gemini-cli":  # which shares its folder
        (folder / "tmp").mkdir(exist_ok=True)
    return folder


def configure(home, name, text=None):
    install(name)
    path = home / CONFIGS[name][0]
    path.parent.mkdir(exist_ok=True)
    path.write_bytes((CONFIGS[name][1] if text is None else text).encode())
    return path


def tree(home):
    return {
        path: (path.is_symlink(), path.stat().st_mode, path.is_file() and path.read_bytes())
        for path in home.rglob("*")
        if not path.is_relative_to(paths.home())
    }

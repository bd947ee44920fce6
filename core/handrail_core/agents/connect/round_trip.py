"""Sending a payload through the files that are installed in an agent, the way the agent would."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

from handrail_core.agents.connect import launcher
from handrail_core.agents.connect.command import hook_command
from handrail_core.agents.connect.installed import TIMEOUT_SECONDS

_LOAD_PLUGIN = """
import importlib, json, sys
sys.path.insert(0, sys.argv[1])
plugin = importlib.import_module(sys.argv[2])
config = json.load(open(plugin.__path__[0] + "/handrail.json", "rb"))
event = json.load(sys.stdin) | {"hook_event_name": "pre_llm_call"}
print(json.dumps(plugin._deliver(config, event)))
"""


def send(agent: str, files: Iterable[Path], payload: str) -> bytes:
    """The reply. Raises `OSError`, `ValueError`, `LookupError` or `SubprocessError`."""
    named = {path.name: path for path in reversed(list(files))}  # the main folder's come first
    if script := named.get(launcher.path(Path()).name):
        shell = ["powershell", "-NoProfile", "-Command"] if os.name == "nt" else ["/bin/sh", "-c"]
        return _run([*shell, launcher.call(script)], payload)
    if hooks := named.get("hooks.json"):
        hook = json.loads(hooks.read_bytes())["hooks"]["PreToolUse"][0]["hooks"][0]
        return _run([hook["command"], *hook["args"]], payload)
    if plugin := named.get("__init__.py"):
        python, folder = hook_command(agent)[0], plugin.parent
        return _run([python, "-IB", "-c", _LOAD_PLUGIN, str(folder.parent), folder.name], payload)
    return _through_shim(next(path for path in named.values() if path.suffix == ".js"), payload)


def _through_shim(shim: Path, payload: str) -> bytes:
    source = shim.read_text("utf-8")
    call = f"\nprocess.stdout.write(JSON.stringify(await decide({payload}, true)), process.exit);"
    if node := shutil.which("node"):
        return _run([node, "--input-type=module"], source + call)
    if bun := shutil.which("bun"):
        return _run([bun, "run", "-"], source + call)
    # An agent may carry its own runtime. The shim's last resort, the hook client, is tried then.
    config = source.split("const HANDRAIL = ", 1)[1]
    return _run(json.JSONDecoder().raw_decode(config)[0]["client"], payload)


def _run(command: list[str], given: str) -> bytes:
    return subprocess.run(
        command,
        input=given.encode(),
        capture_output=True,
        timeout=TIMEOUT_SECONDS,
        check=True,
        env=os.environ | {"BUN_RUNTIME_TRANSPILER_CACHE_PATH": "0"},  # or Bun leaves files behind
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ).stdout

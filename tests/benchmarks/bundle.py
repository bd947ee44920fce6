"""The bundle's hook and command line beside those of this checkout's own install.

    python tests/benchmarks/bundle.py

It uses the archive in dist/, and builds one if there is none. The hook's commands are never run.
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.agents.real_agents import make_project
from support.app.program import ROOT, SAMPLES, Handrail
from support.installs import bundle

RUNS = 40
EVENT = json.loads((SAMPLES / "claude-code" / "hooks" / "PreToolUse-shell.json").read_bytes())


def main():
    if not bundle.archive():
        subprocess.run([sys.executable, ROOT / "packaging" / "bundle_recipe.py"], check=True)
    with tempfile.TemporaryDirectory(prefix="hr-") as scratch:
        home, path = Path(scratch), os.environ["PATH"]
        os.environ.clear()
        os.environ.update(HOME=scratch, PATH=path)
        programs = [
            Handrail(["env", f"HANDRAIL_HOME={home / name}", *command])
            for name, command in (("a", [bundle.unpack(home)]), ("b", Handrail().command))
        ]
        try:
            compare(programs, make_project(home))
        finally:
            for program in programs:
                program.end_all()


def compare(programs, project):
    hooks = [program.json("agents")[0]["hook_command"] for program in programs]
    print(f"{f'Median of {RUNS}, ms':36}{'Bundle':>16}{'Install':>16}")
    print(f"{'':36}{'wall    CPU':>16}{'wall    CPU':>16}")
    for state in ("stopped", "running"):
        for program in programs if state == "running" else ():
            program.serve()
        for command in ("ls -la", "rm notes.txt"):
            event = EVENT | {"cwd": str(project), "tool_input": {"command": command}}
            row(f"Hook, app {state}: {command}", hooks, json.dumps(event).encode())
    row("handrail status", [[*program.command, "status"] for program in programs], b"")


def row(label, commands, payload):
    rounds = [[timed(command, payload) for command in commands] for _ in range(RUNS)]
    sides = (map(statistics.median, zip(*side, strict=True)) for side in zip(*rounds, strict=True))
    print(f"{label:36}" + "".join(f"{wall:9.1f}{cpu:7.1f}" for wall, cpu in sides))


def timed(command, payload):
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, input=payload, capture_output=True, check=True)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall * 1000, (sum(after[:2]) - sum(before[:2])) * 1000


if __name__ == "__main__":
    main()

"""The guard beside cc-safety-net: accuracy on the labelled cases, and a whole hook's time.

    python tests/benchmarks/guard.py [--runs N] [--commands FILE]

FILE holds one JSON string a line, such as the commands of recorded sessions. They are judged in a
clean repository, and the share that is interrupted is printed. No command is ever run. Needs npm.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.app.program import ROOT, Handrail
from support.guarding.guard import PROGRAMS, Workspace, read_cases

PEER, VERSION = "cc-safety-net", "2.4.5"
CACHE = ROOT / ".cache" / "benchmarks" / "guard"
PACKAGE = CACHE / "peer" / "node_modules" / PEER
LARGE_FILES = 20_000
TIMED = [
    ("plain command", "ls -la src | head", "dirty"),
    ("git and a snapshot", "git reset --hard", "dirty"),
    ("20,000 files: one file", "rm pkg7/file7.py", "large"),
    ("20,000 files: whole tree", "git reset --hard", "large"),
]
PEER_VERDICTS = """
import { readFileSync } from "node:fs";
import { checkCommand } from "cc-safety-net/api";
function stops(call) {
  try { return checkCommand(call).kind !== "allow"; } catch { return true; }
}
console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(stops)));
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=30)
    parser.add_argument("--commands", type=Path)
    options = parser.parse_args()
    if not PACKAGE.exists():
        install = ["npm", "install", "--silent", "--prefix", CACHE / "peer", f"{PEER}@{VERSION}"]
        subprocess.run(install, check=True)
    if ROOT.is_relative_to(Path(tempfile.gettempdir()).resolve()):
        print(f"This checkout is in a temp folder, where {PEER} lets more deletions through.\n")
    space = Workspace(CACHE / "workspace")
    with tempfile.TemporaryDirectory(prefix="hr-") as own:
        os.environ.clear()
        os.environ.update(space.env, HANDRAIL_HOME=own)
        accuracy(space)
        if options.commands:
            interruptions(space, options.commands)
        build_large(space)
        speed(space, options.runs)


def stopped_by_each(space, cases):
    calls = [{"command": c["command"], "cwd": str(space.home / c["repo"])} for c in cases]
    node = ["node", "--input-type=module", "-e", PEER_VERDICTS]
    theirs = subprocess.check_output(node, input=json.dumps(calls), text=True, cwd=CACHE / "peer")
    judged = (space.judge(**case) for case in cases)
    ours = [found.verdict != "pass" and not found.is_only_unsure for found in judged]
    return {"Handrail": ours, PEER: json.loads(theirs)}


def accuracy(space):
    print("Handrail was developed against these cases, so they do not estimate its error rate.")
    print(f"{'Cases (bash only)':20}{'Guard':16}{'Missed':>20}{'Falsely stopped':>20}")
    cases = [case | {"program": name} for name in PROGRAMS for case in read_cases(name)]
    cases = [case for case in cases if "language" not in case]
    verdicts = stopped_by_each(space, cases)
    for name in [*sorted({case["program"] for case in cases}), "All"]:
        for guard, stops in verdicts.items():
            pairs = zip(cases, stops, strict=True)
            pairs = [(case, stop) for case, stop in pairs if name in (case["program"], "All")]
            missed = [not stop for case, stop in pairs if case["expect"] == "stop"]
            needless = [stop for case, stop in pairs if case["expect"] == "allow"]
            print(f"{name:20}{guard:16}{share(missed):>20}{share(needless):>20}")


def interruptions(space, file):
    lines = filter(None, file.read_text("utf-8-sig").splitlines())
    cases = [{"command": json.loads(line), "repo": "clean"} for line in lines]
    for guard, stops in stopped_by_each(space, cases).items():
        print(f"{file.name[:19]:20}{guard:16}{'':20}{share(stops):>20}")


def share(flags):
    return f"{sum(flags)}/{len(flags)} {sum(flags) / max(len(flags), 1):6.1%}"


def build_large(space):
    folder = space.home / "large"
    if (folder / "notes.md").exists():
        return
    shutil.rmtree(folder, ignore_errors=True)
    for number in range(LARGE_FILES):
        file = folder / f"pkg{number % 200}" / f"file{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"value = {number}\n")
    for step in ("init -q", "add -A", "-c gc.auto=0 commit -qm first"):
        space.git(*step.split(), repo="large")
    time.sleep(1)  # git rereads every file that is as new as its index
    (folder / "pkg7/file7.py").write_text("edited\n")
    space.git("status", repo="large")
    (folder / "notes.md").write_text("untracked\n")


def speed(space, runs):
    handrail = Handrail()
    (space.home / ".claude").mkdir(exist_ok=True)
    handrail.run("connect", "claude-code")
    installed = json.loads((space.home / ".claude/skills/handrail/hooks/hooks.json").read_bytes())
    # Claude Code hands each hook's line to a shell.
    hook = ["sh", "-c", installed["hooks"]["PreToolUse"][0]["hooks"][0]["command"]]
    peer = ["sh", "-c", f"node '{PACKAGE}/dist/bin/{PEER}.js' hook --coding-cli"]
    print(f"\n{f'Median of {runs}, ms':28}{'App':10}{'Handrail':>10}{PEER:>16}{'Ratio':>8}")
    try:
        for state in ("stopped", "running"):
            if state == "running":
                handrail.serve()
                time.sleep(3)  # its first import of history
            for label, command, repo in TIMED:
                payload = json.dumps(space.payload(command, repo)).encode()
                reply = subprocess.check_output(hook, input=payload)
                assert (b"handrail undo" in reply) == (label != "plain command"), reply
                pairs = [(timed(hook, payload), timed(peer, payload)) for _ in range(runs)]
                ours, theirs = map(statistics.median, zip(*pairs, strict=True))
                print(f"{label:28}{state:10}{ours:10.1f}{theirs:16.1f}{theirs / ours:7.1f}x")
    finally:
        handrail.end_all()
        handrail.run("disconnect", "claude-code")


def timed(command, payload):
    start = time.perf_counter()
    subprocess.run(command, input=payload, capture_output=True, check=True)
    return (time.perf_counter() - start) * 1000


if __name__ == "__main__":
    main()

"""What Rewind adds to a tool call, beside `git add -A && git write-tree` on a shadow repository.

    python tests/benchmarks/rewind.py [--runs N] [--files N]...

Each call goes to the running app over its socket, before and after, with no pause between calls.
What Rewind adds is the wait for both, less the same wait with Rewind switched off.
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
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from handrail_core.contracts.transport import ask_app
from support.app.program import ROOT, Handrail

HOME = ROOT / ".cache" / "benchmarks" / "rewind"
DEPENDENCIES = 50_000
STEPS = {
    "reads only": lambda folder, n: None,
    "edits one file": lambda folder, n: edit(folder, n),
    "edits ten files": lambda folder, n: [edit(folder, 10 * n + more) for more in range(10)],
    "makes a folder": lambda folder, n: write(folder / "made" / str(n) / "new.py", n),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=30)
    parser.add_argument("--files", type=int, action="append")
    options = parser.parse_args()
    path = os.environ["PATH"]
    for files in options.files or [20_000, 200_000]:
        with tempfile.TemporaryDirectory(prefix="hr-") as own:
            os.environ.clear()
            os.environ.update(HOME=str(HOME), PATH=path, HANDRAIL_HOME=f"{own}/home")
            measure(build(files), Path(own), options.runs)


def write(file, number):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(f"value_{number}_{line} = {line * number}\n" for line in range(40)))


def edit(folder, number):
    with (folder / f"pkg{number % 200}" / f"file{number}.py").open("a") as file:
        file.write(f"edited = {time.time_ns()}\n")


def git(folder, *arguments):
    identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com", "-c", "gc.auto=0"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def build(files):
    folder = HOME / str(files)
    if not (folder / ".git" / "logs").exists():
        shutil.rmtree(folder, ignore_errors=True)
        for number in range(files):
            write(folder / f"pkg{number % (files // 100)}" / f"file{number}.py", number)
        for number in range(DEPENDENCIES):
            write(folder / "node_modules" / f"p{number % 5000}" / f"f{number}.js", 0)
        (folder / ".gitignore").write_text("node_modules\n")
        for step in ("init -q", "add -A", "commit -qm first"):
            git(folder, *step.split())
    return reset(folder)


def reset(folder):
    git(folder, "checkout", ".")
    git(folder, "clean", "-fd")
    time.sleep(1.1)  # git rereads every file that is as new as its index
    git(folder, "status")
    return folder


def timed(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return (time.perf_counter() - start) * 1000


def call(folder, step, number, session="one"):
    """The agent's wait, without the step's own work."""
    payload = {"session_id": session, "cwd": str(folder), "tool_use_id": str(time.time_ns())}
    payload |= {"tool_name": "Bash", "tool_input": {"command": "some-tool"}, "tool_response": ""}

    def send(event):
        body = json.dumps(payload | {"hook_event_name": event}).encode()
        ask_app(os.environ["HANDRAIL_HOME"], "claude-code", body)

    before = timed(send, "PreToolUse")
    step(folder, number)
    return before + timed(send, "PostToolUse")


def waits(folder, runs):
    """The first call's, the median for each kind of step, and that of eight sessions at once."""
    found = {"the first call": call(folder, STEPS["reads only"], 0)}
    time.sleep(3)
    for label, step in STEPS.items():
        found[label] = statistics.median(call(folder, step, n) for n in range(runs))

    def session(number):
        time.sleep(number / 16)
        for turn in range(runs):
            yield call(folder, STEPS["edits one file"], number * runs + turn, str(number))
            time.sleep(0.5)

    with ThreadPoolExecutor(8) as pool:
        each = pool.map(lambda number: list(session(number)), range(8))
        found["eight sessions, each editing"] = statistics.median(w for one in each for w in one)
    return found


def shadow(folder, store, runs):
    def take():
        git(folder, f"--git-dir={store}", "--work-tree=.", "add", "-A")
        git(folder, f"--git-dir={store}", "write-tree")

    def after(step, number):
        step(folder, number)
        return timed(take)

    git(folder, "init", "--bare", str(store))
    found = {"the first call": timed(take)}
    for label, step in STEPS.items():
        found[label] = statistics.median(after(step, n) for n in range(runs))
    return found


def megabytes(*places):
    files = (file for place in places for file in [place, *place.rglob("*")])
    return sum(file.stat().st_blocks * 512 for file in files) / 1e6


def measure(folder, own, runs):
    handrail, by_switch = Handrail(), {}
    for switch in ("false", "true"):
        handrail.run("config", "set", "reflexes.rewind", switch)
        try:
            handrail.serve()
            time.sleep(3)  # its first import of history
            by_switch[switch] = waits(reset(folder), runs if switch == "true" else 5)
            if switch == "true":
                assert handrail.json("rewind", "--list", cwd=folder)
                ours = megabytes(own / "home/guard/blobs", *own.glob("home/rewind.sqlite*"))
        finally:
            handrail.end_all()
    theirs = shadow(reset(folder), own / "shadow", runs)
    print(f"\n{f'{folder.name} files; median of {runs}, ms':36}{'Rewind adds':>12}{'Shadow':>10}")
    for label, wait in by_switch["true"].items():
        peer = f"{theirs[label]:10.1f}" if label in theirs else ""
        print(f"{label:36}{wait - by_switch['false'][label]:12.1f}{peer}")
    print(f"{'space afterwards, MB':36}{ours:12.1f}{megabytes(own / 'shadow'):10.1f}")


if __name__ == "__main__":
    main()

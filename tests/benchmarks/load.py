"""Eight agent sessions at once, while the app imports. Linux only, as it reads /proc.

    python tests/benchmarks/load.py [--calls N] [--seconds S]

Each session is a process that plays recorded Claude Code events: prompts, plain commands, edits,
commands that are stopped, and ends of turns. It waits for each answer, then for a random time, so
that all the calls take about --seconds. That is far denser than real agents, which wait for a
model. Most calls go straight to the socket, as a shim's do. Every tenth plain command starts the
whole hook instead, as Claude Code does. Meanwhile the app imports copy after copy of 500 MB of
logs. "Quiet" is the same calls from one session, at one session's pace, with no import. "No
pauses" is eight sessions that never wait, so each call queues behind seven. No command is run.
"""

import argparse
import itertools
import json
import multiprocessing
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from history import generated

from handrail_core.agents.connect.command import hook_command
from handrail_core.base import paths
from handrail_core.contracts import transport
from handrail_desktop import instance
from support.agents.real_agents import make_project
from support.app.program import SAMPLES, Handrail, api, wait_for

AGENT, SESSIONS = "claude-code", 8
SOCKET, WHOLE = "Plain command, socket alone", "Plain command, whole hook"
PLAIN = ("git status --short", "ls -la src | head -{}", "pytest -q -k case{}", "rg -n item{} src")


@contextmanager
def throwaway_home():
    path, handrail = os.environ["PATH"], Handrail()
    with tempfile.TemporaryDirectory(prefix="hr-") as folder:
        os.environ.clear()
        os.environ.update(PATH=path, HOME=folder, HANDRAIL_HOME=f"{folder}/.handrail")
        try:
            yield Path(folder), handrail
        finally:
            handrail.end_all()


def megabytes(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6


def events(project, name, dice):
    """Without end: each event's kind and payload. Every third turn begins a new conversation."""
    samples = {
        file.stem: json.loads(file.read_text().replace("/home/dev/project", str(project)))
        for file in (SAMPLES / AGENT / "hooks").glob("*.json")
    }
    for turn in itertools.count():
        session = {"session_id": f"{name}-{turn // 3}"}
        if turn % 3 == 0:
            yield "Other", samples["SessionStart-startup"] | session
        yield "Prompt", samples["UserPromptSubmit"] | session | {"prompt": f"Fix case {turn}"}
        for step in range(10):
            call = session | {"tool_use_id": f"{name}-{turn}-{step}"}
            if (luck := dice.random()) < 0.02:
                command = {"tool_input": {"command": "rm notes.txt"}}
                yield "Stopped command", samples["PreToolUse-shell"] | call | command
            elif luck < 0.2:
                file, text = project / f"{name}_{step}.py", f"value = {turn}\n" * 200
                call["tool_input"] = {"file_path": str(file), "content": text}
                yield "Edit", samples["PreToolUse-write"] | call
                file.write_text(text)
                yield "Edit", samples["PostToolUse-write"] | call
            else:
                call["tool_input"] = {"command": dice.choice(PLAIN).format(dice.randrange(1000))}
                yield WHOLE if dice.random() < 0.1 else SOCKET, samples["PreToolUse-shell"] | call
                output = {"tool_response": {"stdout": f"line {dice.random()}\n" * 100}}
                yield "Other", samples["PostToolUse-shell"] | call | output
        yield "Other", samples["Stop"] | session


def play(project, name, calls, seconds):
    """The milliseconds of each kind of call, and what went wrong."""
    dice, times, errors = random.Random(name), defaultdict(list), []
    hook, home, end = hook_command(AGENT), str(paths.home()), time.monotonic() + seconds
    for left, (kind, event) in zip(range(calls, 0, -1), events(project, name, dice), strict=False):
        payload = json.dumps(event).encode()
        time.sleep(dice.uniform(0, 2) * max(0, end - time.monotonic()) / left)
        start = time.perf_counter()
        try:
            if kind == WHOLE:
                reply = subprocess.check_output(hook, input=payload)
            else:
                reply = transport.ask_app(home, AGENT, payload)
        except (OSError, subprocess.CalledProcessError) as error:
            errors.append(f"{kind}: {error!r}")
            continue
        times[kind].append((time.perf_counter() - start) * 1000)
        if not (b"handrail undo" in reply if kind == "Stopped command" else not reply):
            errors.append(f"{kind}: the answer {reply!r}")
    return times, errors


def run(project, label, sessions, calls, seconds, meanwhile=lambda: None):
    orders = [(project, f"{label}{n}", calls // sessions, seconds) for n in range(sessions)]
    with multiprocessing.get_context("fork").Pool(sessions) as pool:
        results = pool.starmap_async(play, orders, chunksize=1)
        while not results.ready():
            meanwhile()
            results.wait(0.5)
    times, errors = defaultdict(list), []
    for own_times, own_errors in results.get():
        errors += own_errors
        for kind, found in own_times.items():
            times[kind] += found
    return times, errors


class Importing:
    """Keeps the app importing, and notes its memory."""

    def __init__(self, app, logs, home):
        self.app, self.logs, self.home = app, logs, home
        self.busy, self.memory = [], []

    def __call__(self):
        self.memory.append(megabytes(self.app.pid))
        self.busy.append(api(self.app.link, "status")["work"]["importing"] is not None)
        if not self.busy[-1]:
            copy = self.home / ".claude" / "projects" / f"copy-{len(self.busy)}"
            shutil.copytree(self.logs / ".claude" / "projects", copy, copy_function=os.symlink)
            instance.find().ask("activity/sync")


def show(quiet, loaded, unpaused):
    print("| Milliseconds | Calls | Quiet median | Median | p99 | p99 / quiet | No pauses: p99 |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for kind in sorted(loaded):
        calm, median = (statistics.median(times[kind] or [0]) for times in (quiet, loaded))
        p99, worst = (
            sorted(times[kind] or [0])[len(times[kind]) * 99 // 100] for times in (loaded, unpaused)
        )
        ratio = f"{p99 / calm:.1f}x" if calm else ""
        figures = f"{calm:.1f} | {median:.1f} | {p99:.1f} | {ratio} | {worst:.1f}"
        print(f"| {kind} | {len(loaded[kind])} | {figures} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=20_000)
    parser.add_argument("--seconds", type=int, default=100)
    options = parser.parse_args()
    logs, _ = generated(1000, 5)
    with throwaway_home() as (home, handrail):
        project, app = make_project(home), handrail.serve()
        wait_for(lambda: api(app.link, "status")["work"]["importing"] is None)
        run(project, "warm", 1, 300, 0)  # the app loads its parsers on first use
        pace = SESSIONS * options.seconds / options.calls
        quiet, errors = run(project, "quiet", 1, 500, min(20, 500 * pace))
        importing = Importing(app, logs, home)
        loaded, more = run(project, "load", SESSIONS, options.calls, options.seconds, importing)
        busy, memory = statistics.mean(importing.busy), importing.memory.copy()
        unpaused, most = run(project, "rush", SESSIONS, 2000, 0, importing)
        errors += more + most
        wait_for(lambda: api(app.link, "status")["work"]["importing"] is None, 120)
        later = []
        for lap in range(4):  # each copy of the logs is more to watch, so these add none
            errors += run(project, f"lap{lap}-", SESSIONS, options.calls // 2, 0)[1]
            later.append(f"{megabytes(app.pid):.1f}")
        if instance.log_file().exists():
            errors += instance.log_file().read_text().splitlines()
    show(quiet, loaded, unpaused)
    fifths = ", ".join(f"{memory[(len(memory) - 1) * n // 5]:.1f}" for n in range(6))
    print(f"\nThe app's memory, at the start and after each fifth of the run: {fifths} MB")
    print(f"Then with no import, after each {options.calls // 2} calls: {', '.join(later)} MB")
    print(
        f"An import was running for {busy:.0%} of it. Errors: {len(errors)}", *errors[:10], sep="\n"
    )
    sys.exit(bool(errors))


if __name__ == "__main__":
    main()

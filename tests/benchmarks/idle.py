"""The app at rest, on a year of history. Linux only, as it reads /proc.

    python tests/benchmarks/idle.py [--seconds S]

The window is closed, and the tray is shown wherever the desktop tests can run. "Ready" is from
starting the program until it answers a hook. Before it rests, it answers a few hundred hook calls
and serves the pages' data, so that it has loaded what a day's use loads. The rest begins once its
helper processes have ended, which takes five minutes. Their memory counts until then.
"""

import argparse
import contextlib
import os
import shutil
import statistics
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import pytest
from history import generated
from load import AGENT, megabytes, play, throwaway_home

from handrail_core.base import paths
from handrail_core.contracts import transport
from handrail_core.store import journal
from handrail_core.store.database import opened
from handrail_desktop import instance
from support.agents.real_agents import make_project
from support.app.program import api, wait_for
from support.logs.transcript import Transcript
from support.window.desktop import PROGRAMS, desktop


def start(handrail):
    began = time.perf_counter()
    app = handrail.spawn("--background")
    while True:
        with contextlib.suppress(OSError):
            transport.ask_app(str(paths.home()), AGENT, b"{}")
            return app, time.perf_counter() - began
        assert app.poll() is None
        time.sleep(0.01)


def family(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [
        pid,
        *(one for file in lists for child in file.read_text().split() for one in family(child)),
    ]


def cpu_seconds(pid):
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def bytes_written(pid):
    return int(Path(f"/proc/{pid}/io").read_text().partition("\nwrite_bytes:")[2].split()[0])


def usage(app):
    return [sum(map(read, family(app.pid))) for read in (cpu_seconds, bytes_written, megabytes)]


def dates():
    return {(path, path.stat().st_mtime_ns) for path in paths.home().rglob("*")}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=100)
    seconds = parser.parse_args().seconds
    logs, _ = generated(1000, 5)
    with throwaway_home() as (home, handrail), contextlib.ExitStack() as stack:
        for agent in logs.glob(".*"):
            # In folders of its own, or the watcher would hear other programs read these logs.
            shutil.copytree(agent, home / agent.name, copy_function=os.symlink)
        handrail.run("sync")
        if has_tray := all(map(shutil.which, PROGRAMS)):
            stack.enter_context(desktop(home, pytest.MonkeyPatch())).start_panel()
        stack.callback(handrail.end_all)
        starts = []
        for _ in range(5):
            handrail.end_all()
            app, ready = start(handrail)
            starts.append(ready)
        link = wait_for(instance.find).link()
        play(make_project(home), "day", 300, 0)
        for route in ("today", "now", "activity/summary", "activity/timeline", "guard", "agents"):
            api(link, route)
        Transcript(home).task()
        instance.find().ask("activity/sync")  # an import drains the calls' entries to the journal
        wait_for(
            lambda: (
                {"importing": None, "scanning": False}.items()
                <= api(link, "status")["work"].items()
            )
        )
        with opened():
            wait_for(journal.drained)
        *_, first = usage(app)
        while len(family(app.pid)) > 1:
            time.sleep(5)
        files, (cpu, written, _) = dates(), usage(app)
        time.sleep(seconds)
        cpu_after, written_after, memory = usage(app)
        changed = sorted(str(path) for path, _ in dates() - files)
        print(f"{'With' if has_tray else 'Without'} the tray, over {seconds} s")
        print(f"Ready after  {statistics.median(starts):.2f} s (median of {len(starts)})")
        print(f"Memory       {first:.0f} MB just after use, {memory:.0f} MB at rest")
        print(f"CPU          {(cpu_after - cpu) / seconds:.2%} of a core")
        print(f"Disk writes  {written_after - written} bytes; files changed: {changed or 'none'}")


if __name__ == "__main__":
    main()

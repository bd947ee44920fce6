"""The time to find all waste patterns, each run in a new process as the app does it.

python tests/benchmarks/patterns.py [MEGABYTES] [--seed N] [--runs N] [--logs FOLDER]
"""

import argparse
import json
import statistics
import sys
from pathlib import Path

from history import HANDRAIL, Machine, generated, show

SCAN = """
import time
from handrail_core import agents
from handrail_core.base import clock
from handrail_core.findings.patterns.scan import scan
start = time.perf_counter()
scan(agents, clock.now())
print(time.perf_counter() - start)
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("megabytes", nargs="?", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=21)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument(
        "--logs", type=Path, help="a home folder to read instead of a generated one"
    )
    options = parser.parse_args()
    machine = Machine(options.logs or generated(options.megabytes, options.seed)[0])
    totals = json.loads(machine.run(HANDRAIL, "activity", "--json").output)["totals"]
    print(f"{totals['requests']:,} requests, {totals['tool_calls']:,} tool calls")
    runs = [machine.run(sys.executable, "-c", SCAN) for _ in range(options.runs)]
    inside = statistics.median(float(run.output) for run in runs)
    print(f"{'All patterns: load, find, price and store':44} {inside:7.3f} s wall")
    show("The same, with Python's start", runs)
    stored = [HANDRAIL, "reflect", "patterns", "--no-sync", "--json"]
    show("Reading the stored result", [machine.run(*stored) for _ in range(options.runs)])


if __name__ == "__main__":
    main()

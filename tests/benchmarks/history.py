"""Import and report speed, beside ccusage and tokscale. Linux x64 only, as the peers are.

python tests/benchmarks/history.py [MEGABYTES] [--seed N] [--runs N] [--no-peers]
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
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

import httpx

ROOT = Path(__file__).resolve().parents[2]
PEERS = ROOT / ".cache" / "peers"
HANDRAIL = Path(sys.executable).with_name("handrail")
PACKAGES = ("ccusage@20.0.24", "@tokscale/cli-linux-x64-gnu@4.17.0")
CCUSAGE = [PEERS / "node_modules/.bin/ccusage", "daily", "--json", "--offline"]
TOKSCALE = [
    PEERS / "node_modules/@tokscale/cli-linux-x64-gnu/bin/tokscale",
    "--json",
    "--no-spinner",
]
SEARCHES = ("test", "the", "git status", "src/app.py", "nowhere")
PLAIN_COMMAND = {"hook_event_name": "PreToolUse", "tool_name": "Bash"}


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    output: bytes


class Machine:
    """A throwaway home around the generated logs, with no cache of any tool in it."""

    def __init__(self, logs):
        self.folder = tempfile.TemporaryDirectory(prefix="hr-")
        for agent in logs.glob(".*"):
            Path(self.folder.name, agent.name).symlink_to(agent)
        self.env = {"HOME": self.folder.name, "PATH": os.environ["PATH"]}
        self.env["TOKSCALE_PRICING_CACHE_ONLY"] = "1"

    def run(self, *command, input=b""):
        start = time.perf_counter()
        pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
        with subprocess.Popen(command, env=self.env, stderr=subprocess.DEVNULL, **pipes) as child:
            child.stdin.write(input)
            child.stdin.close()
            output = child.stdout.read()
            _, status, usage = os.wait4(child.pid, 0)
        assert status == 0, command
        cpu = usage.ru_utime + usage.ru_stime
        return Cost(time.perf_counter() - start, cpu, usage.ru_maxrss / 1024, output)


def generated(megabytes, seed):
    folder = ROOT / ".cache" / "history" / f"{megabytes}-{seed}-{date.today()}"
    truth = folder / "truth.json"
    if not truth.exists():
        shutil.rmtree(folder, ignore_errors=True)
        maker = [sys.executable, ROOT / "tests/tools/make-history", folder]
        options = ["--megabytes", str(megabytes), "--seed", str(seed)]
        truth.write_bytes(subprocess.check_output([*maker, *options]))
    return folder, json.loads(truth.read_bytes())


def show(label, costs):
    wall, cpu, memory = (statistics.median(column) for column in list(zip(*costs, strict=True))[:3])
    print(f"{label:44} {wall:7.3f} s wall {cpu:7.3f} s CPU {memory:6.0f} MB", flush=True)


def first_runs(logs, truth, peers, runs):
    tools = {"handrail activity --json": [HANDRAIL, "activity", "--json"], **peers}
    costs = {name: [] for name in tools}
    for _ in range(runs):  # interleaved, so that a busy spell hits all alike
        for name, command in tools.items():
            costs[name].append(Machine(logs).run(*command))
    totals = json.loads(costs["handrail activity --json"][0].output)["totals"]
    assert all(totals[name] == truth[name] for name in truth.keys() - {"by_agent"}), totals
    for name, measured in costs.items():
        show(f"first run: {name}", measured)


def with_the_app(logs, peers, runs):
    machine = Machine(logs)
    listed = json.loads(machine.run(HANDRAIL, "agents", "--json").output)
    hook = next(row["hook_command"] for row in listed if row["agent"] == "claude-code")
    project = Path(machine.folder.name, "project")
    machine.run("git", "init", "--quiet", project)
    call = {"tool_input": {"command": "git status"}, "cwd": str(project)}
    event = json.dumps(PLAIN_COMMAND | call).encode()
    start = time.perf_counter()
    with subprocess.Popen([HANDRAIL, "serve"], env=machine.env, stdout=subprocess.PIPE) as app:
        try:
            address, key = app.stdout.readline().decode().split()[-1].split("/#/?key=")
            api = httpx.Client(
                base_url=f"{address}/api/", headers={"Authorization": f"Bearer {key}"}
            )
            print(f"app ready after {time.perf_counter() - start:.2f} s")
            wait_for_this_week(api, start)
            busy = []
            while api.get("status").json()["work"]["importing"] is not None:
                busy += [machine.run(*hook, input=event) for _ in range(10)]
            if busy:
                show(f"hook during the import ({len(busy)} calls)", busy)
            show("hook afterwards", [machine.run(*hook, input=event) for _ in range(100)])
            warm_runs(machine, peers, runs)
            time_requests(api)
        finally:
            app.terminate()


def wait_for_this_week(api, start):
    """Until the last seven days' total stops changing; it is timed from when it got there."""
    week = {"since": date.today() - timedelta(6)}
    seen, reached_at = 0, None
    while reached_at is None or time.perf_counter() - reached_at < 1.5:
        requests = api.get("activity/summary", params=week).json()["totals"]["requests"]
        if requests != seen:
            seen, reached_at = requests, time.perf_counter()
        time.sleep(0.05)
    print(f"the last 7 days ({seen} requests) complete {reached_at - start:.2f} s after launch")


def warm_runs(machine, peers, runs):
    tools = {"handrail activity --json": [HANDRAIL, "activity", "--json"], **peers}
    rounds = [{name: machine.run(*tools[name]) for name in tools} for _ in range(2 * runs + 1)]
    for name in tools:
        show(f"warm run: {name}", [one[name] for one in rounds[1:]])


def time_requests(api):
    line = api.get("activity/timeline").json()
    narrow = "?agent=pi&project=infra&since=" + str(date.today() - timedelta(89))
    for path in (
        "activity/summary",
        f"activity/summary{narrow}",
        "activity/timeline",
        f"activity/timeline{narrow}",
        "activity/sources",
        f"activity/sessions?since={line['peak']['day']}&until={line['peak']['day']}",
        f"activity/session?id={line['longest_task']['session']}",
        "today",
        *(f"search?words={words}" for words in SEARCHES),
    ):
        times = [api.get(path).raise_for_status().elapsed.total_seconds() * 1000 for _ in range(15)]
        print(f"{path[:44]:44} {statistics.median(times):7.1f} ms, at worst {max(times):.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("megabytes", type=int, nargs="?", default=1000)
    parser.add_argument("--seed", type=int, default=21)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()
    peers = {} if options.no_peers else {"ccusage": CCUSAGE, "tokscale": TOKSCALE}
    if not all(command[0].exists() for command in peers.values()):
        subprocess.run(["npm", "install", "--silent", "--prefix", PEERS, *PACKAGES], check=True)
        TOKSCALE[0].chmod(0o755)
    logs, truth = generated(options.megabytes, options.seed)
    first_runs(logs, truth, peers, options.runs)
    with_the_app(logs, peers, options.runs)


if __name__ == "__main__":
    main()

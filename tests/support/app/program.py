"""Runs the `handrail` command as a user would."""

import json
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[3]
SAMPLES = ROOT / "tests" / "samples"


def wait_for(condition, seconds=30):
    """The condition's first true result."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s: {condition}"
        time.sleep(0.05)
    return result


def api(link, route, **posted):
    import httpx  # slow to load

    address, key = link.split("/#/?key=")
    headers = {"Authorization": f"Bearer {key}"}
    method, url = "POST" if posted else "GET", f"{address}/api/{route}"
    options = {"headers": headers, "verify": False}  # no TLS here
    return httpx.request(method, url, json=posted or None, **options).json()


class Handrail:
    def __init__(self, command=(sys.executable, "-m", "handrail_desktop")):
        self.command = list(map(str, command))
        self.started = []

    def run(self, *arguments, check=True, input="", **options):
        result = subprocess.run(
            [*self.command, *map(str, arguments)],
            input=input,
            capture_output=True,
            text=True,
            timeout=400,
            **options,
        )
        assert not check or result.returncode == 0, result.stdout + result.stderr
        return result

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def spawn(self, *arguments, **options):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "text": True}
        process = subprocess.Popen([*self.command, *map(str, arguments)], **streams | options)
        self.started.append(process)
        return process

    def serve(self, *arguments):
        """Start the app with no tray. Its process has the page's `link`."""
        process = self.spawn(*arguments or ["serve"])
        process.link = next(line for line in process.stdout if "http://" in line).split()[-1]
        return process

    def hook(self, agent, payload, **options):
        """What the agent's hook prints for this payload."""
        command = next(row for row in self.json("agents") if row["agent"] == agent)["hook_command"]
        content = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        result = subprocess.run(command, input=content, capture_output=True, timeout=30, **options)
        assert (result.returncode, result.stderr) == (0, b"")
        return result.stdout.decode()

    def end_all(self):
        for process in self.started:
            process.terminate()
            try:
                process.wait(timeout=15)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
            for stream in filter(None, (process.stdin, process.stdout, process.stderr)):
                stream.close()

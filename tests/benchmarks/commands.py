"""Every command's time, on a small and a large history, with the app running. Not for Windows.

python tests/benchmarks/commands.py [--small FOLDER] [--large FOLDER] [--runs N] [--only WORD]
"""

import argparse
import contextlib
import json
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from history import HANDRAIL, ROOT, Machine, generated

sys.path.append(str(ROOT / "tests"))
from support.models.chat_server import ChatServer

# In this order, since some prepare what the next ones need.
REPEATED = (
    "--version",
    "--help",
    "status",
    "status --json",
    "open --print",
    "completion bash",
    "sync",
    "activity",
    "activity --json",
    "activity --csv",
    "activity --by model",
    "activity --by branch",
    "search test",
    "now",
    "statusline",
    "rewind --list",
    "savings",
    "savings replay",
    "reflect model openai-compatible/smol --base-url {chat}",
    "reflect model",
    "reflect auto off",
    "reflect patterns",
    "reflect preview",
    "reflect run",
    "reflect show",
    "reflect status",
    "connect",
    "agents",
    "agents --json",
    "doctor",
    "disconnect",
    "check 'git status'",
    "check 'rm -r notes'",
    "stops",
    "undo --list",
    "reflexes",
    "rules allow 'make clean'",
    "rules",
    "classifier",
    "classify 'Fix the failing test'",
    "config get",
    "config get reflexes.guard",
    "config set reflexes.loops true",
    "config path",
    "secrets list",
    "restore",
    "forget {project} --dry-run",
)
ONCE = ("secrets add one", "export", "forget {project} --yes", "stop", "uninstall --purge")


@contextlib.contextmanager
def running(logs):
    """The logs are a further home, so that `connect` writes nothing among them."""
    with tempfile.TemporaryDirectory() as empty:
        machine = Machine(Path(empty))
    home = Path(machine.folder.name)
    machine.env["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    machine.env["PATH"] = "/usr/bin:/bin"
    for folder in (".claude", ".pi/agent", "notes"):
        (home / folder).mkdir(parents=True)
    (home / "notes" / "plan.txt").write_text("Unsaved.")
    machine.run(HANDRAIL, "config", "set", "history.extra_homes", json.dumps([str(logs)]))
    projects = json.loads(machine.run(HANDRAIL, "activity", "--json").output)["by_project"]
    serve = [HANDRAIL, "serve"]
    with (
        subprocess.Popen(serve, env=machine.env, stdout=subprocess.PIPE) as app,
        contextlib.chdir(home),
    ):
        try:
            app.stdout.readline()
            yield machine, next(iter(projects))
        finally:
            app.terminate()


def measure(logs, lines, runs):
    with contextlib.closing(ChatServer()) as chat, running(logs.resolve()) as (machine, project):
        chat.pages["/v1/models"] = (200, {"data": [{"id": "smol"}]})
        for line in lines:
            words = shlex.split(line.format(chat=chat.url, project=shlex.quote(project)))
            given = b"marigold-meadow" if words[0] == "secrets" and line in ONCE else b""
            times = 1 if line in ONCE else runs
            costs = [machine.run(HANDRAIL, *words, input=given) for _ in range(times)]
            yield [1000 * statistics.median(cost[at] for cost in costs) for at in (0, 1)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", type=Path, help="a home folder; 10 MB is generated otherwise")
    parser.add_argument("--large", type=Path, help="a home folder; 1 GB is generated otherwise")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", default="", help="only the commands that hold this text")
    options = parser.parse_args()
    homes = (options.small or generated(10, 21)[0], options.large or generated(1000, 21)[0])
    lines = [line for line in (*REPEATED, *ONCE) if options.only in line]
    small, large = (list(measure(home, lines, options.runs)) for home in homes)
    print(f"{'Median milliseconds':40}{'small: wall':>12}{'CPU':>7}{'large: wall':>14}{'CPU':>7}")
    for line, one, other in zip(lines, small, large, strict=True):
        print(f"{line[:39]:40}{one[0]:12.0f}{one[1]:7.0f}{other[0]:14.0f}{other[1]:7.0f}")


if __name__ == "__main__":
    main()

"""False alarms, catches and time of the edit check, through Claude Code's hook.

    .venv/bin/python tests/benchmarks/edit_check.py [FOLDER]...

Valid files come from the folders, or else from this environment, the pinned agents and the
system. Each is sent as a new file. A broken copy lacks the last closing bracket that stands
first on a line, which in a few files is inside a string or a comment.
"""

import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from handrail_core.agents.connect.command import hook_command
from handrail_core.steering.syntax import languages
from support.app.program import ROOT, Handrail

FOLDERS = [sys.prefix, ROOT / ".cache" / "agents", "/usr/share", "/usr/include"]
PER_LANGUAGE, BROKEN_PER_LANGUAGE, LARGEST = 300, 40, 200_000
MEANT_TO_BE_BROKEN = re.compile(r"/(?:test|tests|testdata|fixtures|test-data)/")
CLOSER = re.compile(rb"(?s).*\n[ \t]*([)\]}]|end\b|fi\b)")


def sample(folders):
    paths = sorted(
        Path(top, name) for one in folders for top, _, names in os.walk(one) for name in names
    )
    random.Random(0).shuffle(paths)
    found = defaultdict(list)
    for path in paths:
        language = languages.of(path, b"")
        if not language or len(found[language]) == PER_LANGUAGE:
            continue
        usable = path.is_file() and 0 < path.stat().st_size <= LARGEST
        if usable and not MEANT_TO_BE_BROKEN.search(path.as_posix()):
            found[language].append(path)
    return found


def write(project, original, source):
    """The hook's reply, and its milliseconds from start to exit."""
    with tempfile.TemporaryDirectory(dir=project) as folder:
        path = Path(folder, original.parent.name, original.name)
        path.parent.mkdir()
        path.write_bytes(source)
        given = {"file_path": str(path), "content": source.decode(errors="replace")}
        payload = {"hook_event_name": "PostToolUse", "session_id": "one", "cwd": str(project)}
        payload |= {"tool_name": "Write", "tool_input": given, "tool_response": given}
        command, content = hook_command("claude-code"), json.dumps(payload).encode()
        started = time.perf_counter()
        reply = subprocess.run(command, input=content, capture_output=True, check=True).stdout
        return reply.decode(), (time.perf_counter() - started) * 1000


def measure(project, language, paths):
    alarms, caught, times = 0, [], []
    for path in paths:
        source = path.read_bytes()
        reply, spent = write(project, path, source)
        times.append(spent)
        if reply:
            alarms += 1
            print(path, reply, file=sys.stderr)
        elif len(caught) < BROKEN_PER_LANGUAGE and (closer := CLOSER.match(source)):
            broken = source[: closer.start(1)] + source[closer.end(1) :]
            caught.append(bool(write(project, path, broken)[0]))
    row = (len(paths), alarms, f"{sum(caught)} of {len(caught)}", f"{statistics.median(times):.0f}")
    print(f"| {language} | {' | '.join(map(str, row))} |", flush=True)
    return times


def main(folders):
    found, handrail = sample(folders), Handrail()
    with tempfile.TemporaryDirectory() as home:
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(PATH=path, HOME=home, HANDRAIL_HOME=f"{home}/.handrail")
        try:
            handrail.serve()
            print("| Language | Valid files | False alarms | Broken, caught | Median ms |")
            print("|---|--:|--:|--:|--:|")
            times = [
                ms for one in sorted(found) if found[one] for ms in measure(home, one, found[one])
            ]
            idle = [write(home, Path("a/notes.txt"), b"x")[1] for _ in range(100)]
        finally:
            handrail.end_all()
    middle, high = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    print(f"\n{len(times):,} files: median {middle:.1f} ms, 95th percentile {high:.1f} ms.")
    print(f"The same hook on a file that is not checked: median {statistics.median(idle):.1f} ms.")


if __name__ == "__main__":
    main(sys.argv[1:] or FOLDERS)

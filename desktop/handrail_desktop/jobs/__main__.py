"""A job's own process. Orders and reports are lines of JSON, and it ends with its input."""

import json
import os
import signal
import sys
import threading
import time
from pathlib import Path

from handrail_core.base import clock
from handrail_core.base.errors import HandrailError
from handrail_core.history import importer
from handrail_core.history.sources import Root
from handrail_core.store.database import back_up_if_due

_PROGRESS_SECONDS = 0.15


def _report(**fields: object) -> None:
    print(json.dumps(fields), flush=True)


def _import_on_order() -> None:
    last = 0.0

    def on_progress(done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last > _PROGRESS_SECONDS:
            last = time.monotonic()
            _report(progress=done / (total or 1))

    for line in sys.stdin:
        last = time.monotonic()  # an import that is over at once shows no bar
        places = json.loads(line)
        importer.sync(on_progress, places and [Root(agent, Path(path)) for agent, path in places])
        back_up_if_due()
        _report(done=True)


def _reflect(scheduled: bool) -> None:
    from handrail_core.findings import catch_up, runner

    stop, orders = threading.Event(), os.dup(0)
    # On Windows, a DLL that inspects standard input as it loads would wait behind our read.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def stop_at_end_of_input() -> None:
        os.read(orders, 1)
        stop.set()

    threading.Thread(target=stop_at_end_of_input, daemon=True).start()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    if "--no-sync" not in sys.argv:
        importer.sync()
    if "--runs" in sys.argv:
        outcome = catch_up.walk(stop, int(sys.argv[-1]), on_run=lambda _: None)
    else:
        outcome = runner.reflect(stop, scheduled)
    _report(**outcome._asdict())


def _scan() -> None:
    from handrail_core.findings.patterns.scan import scan

    scan(clock.now())
    _report(done=True)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the app's; it then closes our input
    if sys.platform != "win32":
        os.nice(10)
    try:
        if sys.argv[1] == "import":
            _import_on_order()
        elif sys.argv[1] == "scan":
            _scan()
        elif sys.argv[1] == "errand":
            from handrail_desktop.jobs.errands import carry_out

            _report(result=carry_out(*json.loads(sys.stdin.readline())))
        else:
            _reflect("--scheduled" in sys.argv)
    except HandrailError as error:
        _report(error=str(error))
    except BrokenPipeError:  # the app was killed
        os._exit(1)


main()

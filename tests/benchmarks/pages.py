"""Every page and the routes that feed it, on a small history and a large one.

python tests/benchmarks/pages.py [MEGABYTES]... [--runs N] [--no-browser]

A route's time is the app's CPU time for one call (Linux only). A page's runs from following its
link in Chromium to its first frame with data, and its CPU time is the app's plus the page's.
"""

import argparse
import statistics
import sys
import time
from pathlib import Path
from unittest import mock
from urllib.parse import parse_qs, urlsplit

import httpx
from history import generated

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from handrail_core.base import clock, series
from handrail_core.contracts.events import Origin
from handrail_core.guard import record
from support.app.program import wait_for
from support.window.browser import browser_page, settle
from support.window.scenes import throwaway_home

ROUTES = [
    "status",
    "today",
    "now",
    "limits",
    "rewind",
    "search?words=test",
    "activity/summary",
    "activity/timeline",
    "activity/sources",
    "activity/choices",
    "activity/summary?days=30&compare=1",
    "activity/sessions",
    "activity/pull-requests",
    "activity/sessions?since={day}&until={day}",
    "activity/session?id={session}",
    "findings",
    "findings?period=whole",
    "reflection/preview",
    "reflection/providers",
    "guard?most=5",
    "agents",
    "settings",
    "data",
    "reflexes",
    "savings",
    "classifier",
]
PAGES = [
    "today",
    "rewind",
    "activity",
    "activity/day/{day}",
    "activity/session/{session}",
    "findings",
    "guard",
    "agents",
    "settings",
]
OPEN_PAGE = """async (hash) => {
    const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const start = performance.now();
    location.hash = hash;
    do await frame(); while (document.querySelector(".loading"));
    return performance.now() - start;
}"""


def cpu_milliseconds(pid):
    return 1000 * time.clock_gettime(~pid << 3 | 2)  # how Linux numbers a process's CPU clock


def time_routes(api, pid, names, runs):
    for route in ROUTES:
        costs = []
        for _ in range(runs):
            before = cpu_milliseconds(pid)
            api.get(route.format(**names)).raise_for_status()
            costs.append(cpu_milliseconds(pid) - before)
        yield f"/api/{route}", statistics.median(costs)


def time_pages(app, names, runs):
    with browser_page(app.link.replace("#/", "#/settings")) as page:
        settle(page)
        inspector = page.context.new_cdp_session(page)
        inspector.send("Performance.enable", {"timeDomain": "threadTicks"})

        def cpu():
            metrics = inspector.send("Performance.getMetrics")["metrics"]
            drawing = next(one["value"] for one in metrics if one["name"] == "TaskDuration")
            return 1000 * drawing + cpu_milliseconds(app.pid)

        def cost(place):
            before = cpu()
            return page.evaluate(OPEN_PAGE, f"#/{place.format(**names)}"), cpu() - before

        rounds = [list(map(cost, PAGES)) for _ in range(runs)]
        for place, costs in zip(PAGES, zip(*rounds, strict=True), strict=True):
            for kind, column in zip(("wall", "CPU"), zip(*costs, strict=True), strict=True):
                yield f"#/{place}, {kind}", statistics.median(column)
        start, before = time.perf_counter(), cpu_milliseconds(app.pid)
        page.reload()
        settle(page)
        yield "A first load, wall", 1000 * (time.perf_counter() - start)
        yield "A first load, the app's CPU", cpu_milliseconds(app.pid) - before


def write_stops(count, origin):
    """One every hour, up to now."""
    for at in range(clock.now() - count * clock.HOUR, clock.now(), clock.HOUR):
        with mock.patch.object(clock, "now", return_value=at):
            record.add(series.new_id(), origin, "git clean -fd", "deny", "This would lose a file.")


def measure(megabytes, options):
    logs, truth = generated(megabytes, seed=5)
    with throwaway_home() as (home, handrail):
        for agent in logs.glob(".*"):
            (home / agent.name).symlink_to(agent)
        handrail.run("reflect", "patterns")
        write_stops(min(megabytes, record.MOST_KEPT), Origin("codex", "one", str(home)))
        app = handrail.serve()
        address = urlsplit(app.link)
        [key] = parse_qs(urlsplit(address.fragment).query)["key"]
        client = {"headers": {"Authorization": f"Bearer {key}"}, "trust_env": False, "timeout": 60}
        with httpx.Client(base_url=f"http://{address.netloc}/api/", **client) as api:
            wait_for(lambda: api.get("status").json()["work"]["importing"] is None)
            day = api.get("activity/timeline").json()["peak"]["day"]
            listed = api.get(f"activity/sessions?since={day}&until={day}").json()["sessions"]
            names = {"day": day, "session": listed[0]["id"]}
            times = dict(time_routes(api, app.pid, names, options.runs))
        if not options.no_browser:
            times.update(time_pages(app, names, options.runs))
    return f"{truth['requests']:,} requests", times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("megabytes", nargs="*", type=int, default=[10, 1000])
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--no-browser", action="store_true")
    options = parser.parse_args()
    columns = dict(measure(megabytes, options) for megabytes in options.megabytes)
    print(f"{'Median, in ms':36}", *(f"{title:>18}" for title in columns))
    for row in next(iter(columns.values())):
        print(f"{row:36}", *(f"{times[row]:18.1f}" for times in columns.values()))


if __name__ == "__main__":
    main()

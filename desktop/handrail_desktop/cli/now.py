"""`now` and `statusline`."""

import json
import sys
import time
from collections.abc import Callable
from contextlib import suppress

import click

from handrail_core import agents
from handrail_core.base import clock
from handrail_core.base.wording import compact, dollars, duration
from handrail_core.limits import words
from handrail_core.runtime import limits, now
from handrail_desktop import entry, instance
from handrail_desktop.cli.output import json_option, plain, print_json, print_table, say

WATCH_SECONDS = 0.5
IMPORT_SECONDS = 10

_HEAD = ("State", "For", "Agent", "Where", "Context", "Cost", "Cache", "Task")


@click.command("now")
@click.option("--watch", is_flag=True, help="Keep it current. With --json, one line per change.")
@json_option
def now_command(watch: bool, as_json: bool) -> None:
    """Show which sessions wait for you, and your plan's limits."""
    _catch_up()
    if watch:
        with suppress(KeyboardInterrupt):
            _watch(_print_line if as_json else _redraw, ticks=sys.stdout.isatty() and not as_json)
    elif as_json:
        print_json(_as_json(*_look()))
    else:
        _print(*_look())


@click.command()
def statusline() -> None:
    """Print one line for Claude Code, tmux or a status bar."""
    entry.print_status_line()


def _catch_up() -> None:
    """The running app reads the logs by itself."""
    if not instance.find():
        from handrail_desktop.cli.progress import sync_with_bar

        sync_with_bar()


def _look() -> tuple[list[now.OpenSession], limits.Gauges]:
    return now.with_figures(now.sessions(now.saved_standings())), limits.gauges_now()


def _watch(show: Callable[[list[now.OpenSession], limits.Gauges], None], ticks: bool) -> None:
    shown, import_due = None, clock.Deadline(IMPORT_SECONDS)
    while True:
        seen = _look(), ticks and int(time.time())
        if seen != shown:
            show(*seen[0])
        shown = seen
        time.sleep(WATCH_SECONDS)
        if import_due.left() < 0:
            _catch_up()
            import_due = clock.Deadline(IMPORT_SECONDS)


def _as_json(sessions: list[now.OpenSession], gauges: limits.Gauges) -> object:
    return plain({"sessions": sessions, **gauges._asdict()})


def _print_line(sessions: list[now.OpenSession], gauges: limits.Gauges) -> None:
    click.echo(json.dumps(_as_json(sessions, gauges)))


def _redraw(sessions: list[now.OpenSession], gauges: limits.Gauges) -> None:
    click.clear()
    _print(sessions, gauges)


def _print(sessions: list[now.OpenSession], gauges: limits.Gauges) -> None:
    if sessions:
        print_table(_HEAD, map(_row, sessions))
    else:
        say("No session is open in a connected agent. `handrail agents` lists those.")
    if lines := [one.text for one in gauges.limits] + [one.text for one in gauges.budgets]:
        click.echo("\n".join(["", *lines]))


def _row(one: now.OpenSession) -> list[str]:
    at = clock.now()
    return [
        one.status + " (headless)" * one.headless,
        duration(max(at - one.since, 0)),
        agents.get(one.agent).title,
        "\n".join(filter(None, (one.checkout, one.branch))),
        "" if one.context_tokens is None else compact(one.context_tokens),
        dollars(one.cost_usd, one.unpriced_requests) if one.id else "",
        _cache(one.cold_at, at),
        "\n".join(filter(None, (one.task, one.detail and f"> {one.detail}"))),
    ]


def _cache(cold_at: int | None, at: int) -> str:
    if cold_at is None:
        return ""
    return f"cold in {words.span(cold_at - at)}" if cold_at > at else "cold"

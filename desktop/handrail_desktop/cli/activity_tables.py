"""The activity report as tables."""

from collections.abc import Sequence

import click

from handrail_core import agents
from handrail_core.base import paths
from handrail_core.base.wording import compact, counted, dollars, duration, few
from handrail_core.history import overview
from handrail_core.history.totals import Count, Totals, known_by
from handrail_core.privacy.scrub import scrub, scrub_folder
from handrail_core.privacy.terminal import printable
from handrail_core.runtime.data.breakdowns import COUNTS, Report, Row
from handrail_desktop.cli.output import local, print_table, say

_OVERVIEW = ("agent", "repository", "branch", "model", "effort", "tier", "kind", "tool", "skill")
_DULL_ALONE = ("branch", "effort", "tier", "kind")
_ROWS_IN_OVERVIEW = 8
_TITLE_CHARACTERS = 48
_USAGE_HEAD = ("Cost", "Requests", "Input", "Output", "Cache read", "Cache write")

Table = tuple[Sequence[str], list[list[str]]]


def print_report(report: Report, by: str | None) -> None:
    periods = [report.summary, *([report.before.summary] if report.before else [])]
    if not any(one.totals.requests or one.totals.tasks for one in periods):
        say("No activity was found. Widen the filters, use an agent, or try `handrail demo`.")
    elif by:
        _print_breakdown(report, by)
    else:
        click.echo("\n".join(_headlines(report)))
        for name in _OVERVIEW:
            head, rows = _table(report, name)
            if len(rows) > (name in _DULL_ALONE):
                click.echo()
                print_table(head, rows[:_ROWS_IN_OVERVIEW], figures=True)
            if len(rows) > _ROWS_IN_OVERVIEW:
                click.echo(f"{len(rows) - _ROWS_IN_OVERVIEW} more with --by {name}")


def _print_breakdown(report: Report, by: str) -> None:
    head, rows = _table(report, by)
    if by == "pr" and not rows:
        click.echo("The logs of this period name no pull request. Try --by branch.")
    else:
        print_table(head, rows, figures=True)
    for line in _comparison(report):
        click.echo(line)


def _table(report: Report, by: str) -> Table:
    if by in COUNTS:
        return _counts(by, report.counts(by))
    rows = report.rows(by)
    if by == "session":
        return ("Session", "Day", "Cost", "Requests", "Tasks"), list(map(_session, rows))
    head = ["Pull request" if by == "pr" else by.title()]
    if any(row.before for row in rows):
        head += ("Cost", "Before", "Change", "Requests", "Before")
        return head, [[_name(by, row), *_compared(row)] for row in rows]
    head += (*_USAGE_HEAD, *["Tasks"] * ("tasks" in known_by(by)))
    return head, [[_name(by, row), *_usage(row.totals)][: len(head)] for row in rows]


def _counts(by: str, counts: list[Count]) -> Table:
    if by == "skill":
        return ("Skill", "Uses"), [[scrub(one.name), f"{one.count:,}"] for one in counts]
    return ("Tool", "Calls", "Failed", "Refused", "Cancelled"), [
        [scrub(one.name), *(f"{n:,}" for n in (one.count, one.failed, one.refused, one.cancelled))]
        for one in counts
    ]


def _name(by: str, row: Row) -> str:
    if not row.name:
        return "standard" if by == "tier" else "unknown"
    is_folder = by in ("repository", "project")
    return scrub_folder(paths.shorten(row.name)) if is_folder else scrub(row.label)


def _session(row: Row) -> list[str]:
    title, sums = " ".join(row.label.split())[:_TITLE_CHARACTERS] or "No prompt", row.totals
    about = f"{title}\n{row.about['agent']} {row.name}"
    return [about, row.about["day"], _cost(sums), f"{sums.requests:,}", f"{sums.tasks:,}"]


def _usage(sums: Totals) -> list[str]:
    sizes = (sums.input_tokens, sums.output_tokens, sums.cache_read_tokens, sums.cache_write_tokens)
    return [_cost(sums), f"{sums.requests:,}", *map(compact, sizes), f"{sums.tasks:,}"]


def _compared(row: Row) -> list[str]:
    now, then = row.totals, row.before or Totals()
    change = "" if row.change is None else f"{row.change:+,.0%}"
    return [_cost(now), _cost(then), change, f"{now.requests:,}", f"{then.requests:,}"]


def _cost(sums: Totals) -> str:
    return dollars(sums.cost_usd, sums.unpriced_requests)


def _comparison(report: Report) -> list[str]:
    if not (before := report.before):
        return []
    then, days = before.summary.totals, f"{before.scope.since} to {before.scope.until}"
    counts = f"{counted(then.requests, 'request')}, {counted(then.tasks, 'task')}"
    line = f"Before, {days}: {_cost(then)}, {counts}."
    if before.history_starts:
        line += f" History starts on {before.history_starts}, so no change is given."
    elif (change := before.change(report.summary.totals, then)) is not None:
        line += f" Change in cost: {change:+,.0%}."
    return [line]


def _headlines(report: Report) -> list[str]:
    summary, timeline = report.summary, overview.timeline(report.scope)
    whole = summary.totals
    counts = (counted(whole.requests, "request"), counted(whole.tasks, "task"))
    lines = [
        f"{_cost(whole)} at API prices: {', '.join(counts)}, "
        f"{counted(whole.tool_calls, 'tool call')}",
        f"Tokens: {whole.input_tokens:,} input, {whole.output_tokens:,} output, "
        f"{whole.cache_read_tokens:,} cache read, {whole.cache_write_tokens:,} cache write",
        *_comparison(report),
    ]
    if whole.cache_hit_rate is not None:
        lines.append(f"Cache hit rate: {whole.cache_hit_rate:.1%}")
    if peak := timeline.peak:
        lines.append(f"Peak day: {peak.day}, {_cost(peak.totals)}")
    lines.append(
        f"Streak: {counted(timeline.streaks.current, 'day')}, longest {timeline.streaks.longest}"
    )
    if task := timeline.longest_task:
        lines.append(f"Longest task: {duration(task.elapsed)} of work, {local(task.at)}")
    for limit in timeline.plan_limits:
        window = f"{limit.window_minutes / 60:g}-hour limit"
        lines.append(f"{limit.agent} {window}: {limit.used_percent:g}% at {local(limit.seen_at)}")
    for agent in agents.having("logs"):
        if agent.name in summary.by["agent"] and not agent.verified:
            lines.append(f"{agent.title}'s figures are unverified. See docs/agent-reference.md.")
    if whole.unpriced_requests:
        unpriced = counted(whole.unpriced_requests, "request")
        names = printable(scrub(few([name or "unknown" for name in summary.unpriced_models], 3)))
        lines.append(f"Not in the cost: {unpriced} to {names}. Add a price in Settings.")
    if whole.unfinished_requests:
        unfinished = counted(whole.unfinished_requests, "request")
        lines.append(f"Output is a lower bound: the log holds no final count for {unfinished}.")
    return lines

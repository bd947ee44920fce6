"""The activity report as tables and as CSV."""

import csv
import sys
from collections.abc import Sequence

import click

from handrail_core import agents
from handrail_core.base import paths
from handrail_core.base.wording import compact, counted, dollars, duration
from handrail_core.history.overview import Timeline
from handrail_core.history.totals import Count, Summary, Totals, known_by
from handrail_core.privacy.scrub import scrub, scrub_folder
from handrail_core.runtime.data.spreadsheet import inert
from handrail_desktop.cli.output import local, print_table

_OVERVIEW = ("agent", "project", "model", "effort", "tier", "kind", "tool", "skill")
_ROWS_IN_OVERVIEW = 8
_TOOL_HEAD = ("Calls", "Failed", "Refused", "Cancelled")
_USAGE_HEAD = ("Cost", "Requests", "Input", "Output", "Cache read", "Cache write")


def print_report(by: str | None, summary: Summary, timeline: Timeline) -> None:
    if not summary.totals.requests and not summary.totals.tasks:
        click.echo(
            "No activity was found. Widen the filters, use an agent, or try `handrail demo`."
        )
    elif by:
        _print_breakdown(by, _rows(by, summary, timeline))
    else:
        click.echo("\n".join(_headlines(summary, timeline)))
        for name in _OVERVIEW:
            rows = _rows(name, summary, timeline)
            if len(rows) > (name in ("effort", "tier", "kind")):
                click.echo()
                _print_breakdown(name, rows[:_ROWS_IN_OVERVIEW])
            if len(rows) > _ROWS_IN_OVERVIEW:
                click.echo(f"{len(rows) - _ROWS_IN_OVERVIEW} more with --by {name}")


def print_csv(by: str, summary: Summary, timeline: Timeline) -> None:
    fields = Count.__struct_fields__[1:] if by in ("tool", "skill") else known_by(by)
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow([by, *fields])
    for name, row in _rows(by, summary, timeline):
        writer.writerow([inert(name), *(getattr(row, field) for field in fields)])


def _rows(by: str, summary: Summary, timeline: Timeline) -> Sequence[tuple[str, Totals | Count]]:
    if by == "day":
        return [(one.day.isoformat(), one.totals) for one in timeline.days]
    if by in ("tool", "skill"):
        return [(row.name, row) for row in (summary.tools if by == "tool" else summary.skills)]
    return list(summary.by[by].items())


def _print_breakdown(by: str, rows: Sequence[tuple[str, Totals | Count]]) -> None:
    head = {"tool": _TOOL_HEAD, "skill": ("Uses",)}.get(by, _USAGE_HEAD)
    head += ("Tasks",) * (by not in ("tool", "skill") and "tasks" in known_by(by))
    unnamed = "standard" if by == "tier" else "unknown"
    clean = scrub_folder if by == "project" else scrub
    cells = ([clean(paths.shorten(name)) if name else unnamed, *_cells(row)] for name, row in rows)
    print_table((by.title(), *head), (row[: len(head) + 1] for row in cells), figures=True)


def _cells(row: Totals | Count) -> list[str]:
    if isinstance(row, Count):
        return [f"{calls:,}" for calls in (row.count, row.failed, row.refused, row.cancelled)]
    tokens = (row.input_tokens, row.output_tokens, row.cache_read_tokens, row.cache_write_tokens)
    return [dollars(row.cost_usd), f"{row.requests:,}", *map(compact, tokens), f"{row.tasks:,}"]


def _headlines(summary: Summary, timeline: Timeline) -> list[str]:
    whole = summary.totals
    counts = (counted(whole.requests, "request"), counted(whole.tasks, "task"))
    lines = [
        f"{dollars(whole.cost_usd)} at API prices: {', '.join(counts)}, "
        f"{counted(whole.tool_calls, 'tool call')}",
        f"Tokens: {whole.input_tokens:,} input, {whole.output_tokens:,} output, "
        f"{whole.cache_read_tokens:,} cache read, {whole.cache_write_tokens:,} cache write",
    ]
    if whole.cache_hit_rate is not None:
        lines.append(f"Cache hit rate: {whole.cache_hit_rate:.1%}")
    if peak := timeline.peak:
        lines.append(f"Peak day: {peak.day}, {dollars(peak.totals.cost_usd)}")
    lines.append(
        f"Streak: {counted(timeline.streaks.current, 'day')}, longest {timeline.streaks.longest}"
    )
    if task := timeline.longest_task:
        lines.append(f"Longest task: {duration(task.elapsed)}, {local(task.at)}")
    for limit in timeline.plan_limits:
        window = f"{limit.window_minutes / 60:g}-hour limit"
        lines.append(f"{limit.agent} {window}: {limit.used_percent:g}% at {local(limit.seen_at)}")
    for agent in agents.having("logs"):
        if agent.name in summary.by["agent"] and not agent.verified:
            lines.append(f"{agent.title}'s figures are unverified. See docs/logs.md.")
    if whole.unpriced_requests:
        unpriced = counted(whole.unpriced_requests, "request")
        lines.append(f"Not in the cost: {unpriced} to unpriced models. Price them in Settings.")
    if whole.unfinished_requests:
        unfinished = counted(whole.unfinished_requests, "request")
        lines.append(f"Output is a lower bound: the log holds no final count for {unfinished}.")
    return lines

"""`search`."""

import click

from handrail_core import agents
from handrail_core.base import paths
from handrail_core.history import totals
from handrail_core.history.search import find, terms
from handrail_core.privacy.terminal import printable
from handrail_desktop.cli import filters
from handrail_desktop.cli.output import iso, json_option, local, print_json, say
from handrail_desktop.cli.progress import sync_with_bar


@click.command(context_settings={"ignore_unknown_options": True})  # such as `search git --force`
@click.argument("words", nargs=-1, required=True)
@filters.options
@click.option("--limit", type=click.IntRange(1), default=20, help="The most sessions to list.")
@json_option
def search(words: tuple[str, ...], scope: totals.Scope, limit: int, as_json: bool) -> None:
    """Find sessions by words in their prompts, answers, commands and file paths."""
    if not terms.parse(query := " ".join(words)):
        raise click.UsageError("Give some words to search for.")
    if sync_with_bar(for_search=True).unreadable_files:
        say("Some logs could not be searched. `handrail sync` names them.", err=True)
    hits = find.search(query, filters.located(scope), limit + 1)
    if as_json:
        print_json([_as_json(hit) for hit in hits[:limit]])
    elif hits:
        click.echo("\n\n".join(map(_as_text, hits[:limit])))
    else:
        click.echo("No session has all of those words. Try fewer, or a wider filter.")
    if len(hits) > limit:
        click.echo("\nMore sessions match. Add a word or a filter, or raise --limit.", err=True)


def _as_json(hit: find.Hit) -> object:
    snippet, highlights = "", []
    for text, is_marked in hit.pieces:
        highlights += [(len(snippet), len(snippet) + len(text))] * is_marked
        snippet += text
    return {
        "agent": hit.agent,
        "session": hit.session,
        "at": iso(hit.at),
        "repository": hit.repository,
        "snippet": snippet,
        "resume": _resume(hit),
        "title": hit.title,
        "kind": hit.kind,
        "highlights": highlights,
    }


def _as_text(hit: find.Hit) -> str:
    about = (local(hit.at), agents.get(hit.agent).title, paths.shorten(hit.repository))
    marked = (
        click.style(printable(text), bold=True, fg="yellow") if is_marked else printable(text)
        for text, is_marked in hit.pieces
    )
    lines = [click.style(printable("  ".join(about)), bold=True), f"{hit.kind}: {''.join(marked)}"]
    if resume := _resume(hit):
        lines.append(click.style(printable(resume), dim=True))
    return "\n  ".join(lines)


def _resume(hit: find.Hit) -> str | None:
    return agents.resume_command(hit.agent, hit.session, hit.project)

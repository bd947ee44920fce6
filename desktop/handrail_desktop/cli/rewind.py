"""`rewind`."""

import os
import sys

import click

from handrail_core.base import paths, places
from handrail_core.base.wording import few
from handrail_core.privacy.terminal import printable
from handrail_core.rewind import plan, restore, turns
from handrail_core.settings import quick
from handrail_core.snapshots.checkpoints import Book
from handrail_desktop.cli.completion import turn_ids_or_paths
from handrail_desktop.cli.output import (
    current_folder,
    iso,
    json_option,
    local,
    print_json,
    print_table,
    say,
)

_MOST_LISTED = 200
_MOST_SHOWN = 20
_ACTIONS = {"restore": "put back", "merge": "merge", "remove": "remove", "leave": "leave"}


@click.command()
@click.argument("words", nargs=-1, metavar="[ID] [PATH]...", shell_complete=turn_ids_or_paths)
@click.option(
    "--list", "listing", is_flag=True, help="List this repository's turns, or ID's steps."
)
@click.option("--diff", is_flag=True, help="Show each line that would change, and change nothing.")
@click.option(
    "--dry-run", is_flag=True, help="Name the files that would change, and change nothing."
)
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@json_option
def rewind(
    words: tuple[str, ...], listing: bool, diff: bool, dry_run: bool, yes: bool, as_json: bool
) -> None:
    """Put back the files that the latest turn changed, or the turn or step with this ID.

    With PATHs, only those files and folders. Changes that others made since then stay.
    """
    with turns.opened() as book:
        root = turns.root_at(book, current_folder())
        id = words[0] if words and turns.looks_like_id(book, words[0]) else None
        if listing and words[bool(id) :]:
            raise click.UsageError("--list takes a turn's id, and no path.")
        if listing:
            restore.catch_up(book, root)
            _list_steps(turns.find(book, id), as_json) if id else _list(book, root, as_json)
            return
        due = restore.prepare(book, root, id, [*map(_absolute, words[bool(id) :])])
        if dry_run or diff:
            print_json(_as_json(due, diff)) if as_json else _show(due, diff)
            if not (as_json or due.moves):
                click.echo("Nothing to rewind: the files are as they were.")
            return
        _show(due, not yes, err=as_json)
        if not yes and any(move.action != "leave" for move in due.moves):
            if not sys.stdin.isatty():
                raise click.ClickException("Nothing was changed. Add --yes to rewind these.")
            click.confirm("Rewind these?", abort=True, err=True)
        done = restore.carry_out(book, due)
    print_json(done._asdict()) if as_json else say(done.summary(due.root))
    if done.left:
        raise SystemExit(1)


def _absolute(word: str) -> str:
    """A link is named for itself."""
    folder, name = os.path.split(os.path.normpath(os.path.join(current_folder(), word)))
    return places.join(places.real(folder), name)


def _show(due: restore.Rewind, diff: bool, err: bool = False) -> None:
    lines = [
        f"Rewinding {due.id} in {paths.shorten(due.root)}: {due.title or 'no prompt was seen'}"
    ]
    named = [(turns.shown(move.path, due.root), move) for move in due.moves]
    lines += [
        f"Not sure that this turn changed {n}: {move.doubt}." for n, move in named if move.doubt
    ]
    for name, move in named:
        why = move.obstacle or ("later changes stay" if move.action == "merge" else "")
        lines.append(f"  {_ACTIONS[move.action]:8} {name}{why and f' ({why})'}")
    click.echo("\n".join(map(printable, lines)), err=err)
    for name, move in named if diff else ():
        if move.action != "leave":
            click.echo(printable(plan.diff(move, name), lines=True), nl=False, err=err)


def _as_json(due: restore.Rewind, diff: bool) -> object:
    files = [
        {"path": move.path, "action": move.action, "obstacle": move.obstacle, "unsure": move.doubt}
        | ({"diff": plan.diff(move, turns.shown(move.path, due.root))} if diff else {})
        for move in due.moves
    ]
    return {"id": due.id, "prompt": due.title, "files": files}


def _list(book: Book, root: str, as_json: bool) -> None:
    found = turns.listed(book, root, _MOST_LISTED if as_json else _MOST_SHOWN)
    if as_json:
        print_json(
            [
                {
                    "id": told.turn.id,
                    "agent": told.turn.agent,
                    "session": told.turn.session,
                    "at": iso(told.turn.at),
                    "prompt": told.turn.prompt,
                    "files": _names(told),
                }
                for told in found
            ]
        )
        return
    rows = [
        (told.turn.id, local(told.turn.at), told.turn.agent, told.turn.prompt, few(_names(told), 3))
        for told in found
    ]
    if rows:
        print_table(("Id", "When", "Agent", "Prompt", "Files"), rows)
    else:
        click.echo(printable(f"No turn has changed a file in {paths.shorten(root)}."))
    for sentence in turns.gaps(book, root):
        say(sentence)
    if not quick.last_good().rewind:
        say("Rewind is off. `handrail config set reflexes.rewind true` turns it on.")


def _list_steps(told: turns.Told, as_json: bool) -> None:
    steps = [(one.steps[0], _names(one)) for one in reversed(told.by_step())]
    if as_json:
        print_json(
            [
                {
                    "id": step.id,
                    "at": iso(step.at),
                    "tool": step.tool,
                    "call": step.summary,
                    "files": names,
                }
                for step, names in steps
            ]
        )
    else:
        rows = [
            (step.id, local(step.at), step.tool, step.summary[:200], few(names, 3))
            for step, names in steps
        ]
        print_table(("Id", "When", "Tool", "Call", "Files"), rows)


def _names(told: turns.Told) -> list[str]:
    return [turns.shown(path, told.turn.root) for path in told.files()]

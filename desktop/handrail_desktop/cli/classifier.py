"""`classifier` and its subcommands, and `classify`."""

import sys
from functools import partial
from pathlib import Path

import click

from handrail_core import settings
from handrail_core.agents import connect
from handrail_core.base import paths
from handrail_core.models import classifier
from handrail_core.models.classifier import setup, system_one
from handrail_core.models.classifier.builtin import model_files, runtime
from handrail_core.runtime import agent_reflex
from handrail_core.settings import file
from handrail_core.settings.classifiers import BUILTIN, PROVIDERS, address, is_verified
from handrail_desktop.cli.output import json_option, print_json, read_stdin, say

# No agent waits here, so a cold model gets time to load.
_SERVER_SECONDS = 15
_BUILTIN_SECONDS = 120

_folder = click.Path(exists=True, file_okay=False, path_type=Path)
_rewrite_option = click.option(
    "--rewrite/--no-rewrite", default=None, help="Whether it may change your agents' requests."
)
_verify_option = click.option("--no-verify", is_flag=True, help="Save without asking the server.")


@click.group("classifier", invoke_without_command=True)
@json_option
@click.pass_context
def group(context: click.Context, as_json: bool) -> None:
    """Show, choose or test the model that judges prompts."""
    if context.invoked_subcommand:
        return
    chosen = settings.current().classifier
    base_url, installed = address(chosen.provider, chosen.base_url), model_files.is_installed()
    if as_json:
        shown = {"provider": chosen.provider, "base_url": base_url, "model": chosen.model}
        shown["builtin_unavailable"] = runtime.why_missing()
        print_json(shown | {"verified": is_verified(chosen), "builtin_installed": installed})
        return
    if chosen.provider != BUILTIN:
        state = "verified" if is_verified(chosen) else "not verified"
        click.echo(f"{chosen.model} at {base_url} ({state})")
    builtin = "ready" if installed else "rules only, not downloaded"
    say(runtime.why_missing() or f"Built-in default: {builtin}")


@group.command()
@click.argument("provider", type=click.Choice([BUILTIN, *PROVIDERS], case_sensitive=False))
@click.option("--base-url", default="", help="The server's address, usually ending in /v1.")
@click.option("--model", default="", help="The decision model.")
@click.option("--api-key", help="The key, {env:NAME}, or - to read it from stdin.")
@click.option("--fallback-model", default="", help="Asked when the first fails or is slow.")
@click.option("--debug-log", help="A file for each scrubbed request and its answers.")
@click.option("--folder", type=_folder, help="For builtin: take the model from here.")
@click.option("--no-download", is_flag=True, help="For builtin: fetch nothing.")
@_rewrite_option
@_verify_option
@json_option
def use(
    provider: str,
    base_url: str,
    model: str,
    api_key: str | None,
    fallback_model: str,
    debug_log: str | None,
    folder: Path | None,
    no_download: bool,
    rewrite: bool | None,
    no_verify: bool,
    as_json: bool,
) -> None:
    """Choose the classifier. A server is checked before anything is saved."""
    if provider != BUILTIN:
        if folder or no_download:
            raise click.UsageError("--folder and --no-download are for `builtin` only.")
        key = read_stdin().strip() if api_key == "-" else api_key
        wanted = setup.Wanted(provider, base_url, model, key, fallback_model, debug_log, rewrite)
        _report(_use(wanted, no_verify), as_json)
        if rewrite is None:
            _offer_rewriting()
        return
    if base_url or model or api_key or fallback_model or debug_log:
        raise click.UsageError("`builtin` has no server. For one, name its provider or `custom`.")
    fetch = partial(_fetch, folder) if folder or not no_download else None
    _report(setup.use_builtin(fetch, verify=not (no_verify or no_download)), as_json)


@group.command()
@click.option("--folder", type=_folder, help="Take the model from here.")
def download(folder: Path | None) -> None:
    """Get the built-in model, which also stands in for a server that is down."""
    _fetch(folder)
    click.echo(f"The built-in model is in {paths.shorten(model_files.folder())}.")


@group.command("test")
@json_option
def test_command(as_json: bool) -> None:
    """Check that the classifier tells known yes cases from known no cases."""
    _report(setup.test(), as_json)


@group.command("import")
@click.argument(
    "path", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@_verify_option
@json_option
def import_command(path: Path | None, no_verify: bool, as_json: bool) -> None:
    """Take over agent-reflex's options, from PATH or from its newest copy."""
    copy, notes = (agent_reflex.read(path), []) if path else agent_reflex.find()
    click.echo(f"Reading {paths.shorten(copy.path)}", err=True)
    outcome = _use(copy.wanted, no_verify)
    file.update(copy.switches)
    if copy.ignored:
        notes.append(f"Not imported: {', '.join(copy.ignored)}.")
    _report(outcome._replace(notes=(*outcome.notes, *notes)), as_json, source=str(copy.path))
    _offer_rewriting()


@click.command()
@click.argument("prompt")
@click.option("--skills", "folders", type=_folder, multiple=True, help="Holds NAME/SKILL.md files.")
@json_option
def classify(prompt: str, folders: tuple[Path, ...], as_json: bool) -> None:
    """Judge a prompt's complexity, tools and skills. A PROMPT of - is read from stdin."""
    settings.current()  # a mistake there would silently leave the chosen model out
    text = read_stdin("replace") if prompt == "-" else prompt
    seconds = _SERVER_SECONDS if classifier.can_answer(Path.cwd()) else _BUILTIN_SECONDS
    skills = classifier.read_skills(*folders)
    judged = classifier.judge(text, skills, project=Path.cwd(), seconds=seconds)
    if trouble := system_one.trouble():
        say(f"The classifier's server did not answer. {trouble}", err=True)
    if judged.source == "rules" and not (judged.follow_up or model_files.is_installed()):
        advice = runtime.why_missing() or "`handrail classifier download` adds a model."
        say(f"Judged by rules alone. {advice}", err=True)
    if as_json:
        print_json(judged._asdict() | {"skills": judged.skills or []})
        return
    unsure = "as before (a follow-up)" if judged.follow_up else "not sure"
    click.echo(f"Complexity:  {judged.complexity or unsure}")
    click.echo(f"Tool groups: {', '.join(judged.tool_groups) or 'none'}")
    if folders:
        click.echo(f"Skills:      {', '.join(judged.skills or ['none'])}")


def _fetch(folder: Path | None) -> None:
    is_quiet = not sys.stderr.isatty()
    with click.progressbar(
        length=model_files.SIZE, label="Getting the model", file=sys.stderr, hidden=is_quiet
    ) as bar:
        model_files.install(folder, bar.update)


def _use(wanted: setup.Wanted, no_verify: bool) -> setup.Outcome:
    outcome = setup.use(wanted, verify=not no_verify)
    connect.refresh()  # connected agents can have the confidence tool now
    return outcome._replace(
        notes=(*filter(None, [setup.disclosure(outcome.base_url)]), *outcome.notes)
    )


def _offer_rewriting() -> None:
    if settings.current().classifier.may_rewrite or not (effects := setup.rewriting()):
        return
    click.echo("\n  ".join(["It could also change your agents' requests:", *effects]), err=True)
    if not sys.stdin.isatty():
        say("For that, run `handrail config set classifier.may_rewrite true`.", err=True)
    elif click.confirm("Turn that on?", err=True):
        file.update({"classifier.may_rewrite": True})
        connect.refresh()


def _report(outcome: setup.Outcome, as_json: bool, **more: str) -> None:
    if as_json:
        print_json(outcome._asdict() | more)
        return
    name = f"{outcome.model} at {outcome.base_url}" if outcome.base_url else "the built-in model"
    speed = "not verified" if outcome.latency_ms is None else f"verified, {outcome.latency_ms:,} ms"
    click.echo(f"Using {name} ({speed}).")
    for note in outcome.notes:
        say(note)

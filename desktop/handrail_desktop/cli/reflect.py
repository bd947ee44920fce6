"""`reflect` and its subcommands."""

import json
import signal
import sys
import threading
from functools import partial

import click

from handrail_core import agents, settings
from handrail_core.base import clock
from handrail_core.base.errors import SettingsError
from handrail_core.base.wording import counted, dollars
from handrail_core.findings import board, catch_up, consent, feed, model, responses, runner
from handrail_core.findings.patterns import report, scan
from handrail_core.settings import file, keys
from handrail_desktop.cli import applying
from handrail_desktop.cli.advice import print_advice, print_checks
from handrail_desktop.cli.output import json_option, local, plain, print_json, read_stdin, say
from handrail_desktop.cli.progress import sync_with_bar


@click.group(invoke_without_command=True)
@click.pass_context
def reflect(context: click.Context) -> None:
    """Have a model review your recent tasks."""
    if context.invoked_subcommand is None:
        context.invoke(show)


reflect.add_command(applying.apply)
reflect.add_command(applying.undo)


@reflect.command()
@click.option("--caller", nargs=3, hidden=True, help="The agent, session and model that ask.")
@json_option
def run(caller: tuple[str, str, str] | None, as_json: bool) -> None:
    """Import, then review up to six tasks that no run has covered."""
    try:
        sync_with_bar()
    except SettingsError as error:
        outcome = runner.Outcome("not_configured", str(error))
    else:
        outcome = runner.reflect(
            agents, _stop_on_signal(), caller=model.of_session(agents, *caller) if caller else ""
        )
    _report(outcome, as_json)


@reflect.command("catch-up")
@click.option("--yes", is_flag=True, help="Go ahead without asking.")
@json_option
def catch_up_command(yes: bool, as_json: bool) -> None:
    """Show what reviewing every waiting task would cost, then do it."""
    sync_with_bar()
    likely = catch_up.estimate(agents, clock.now())
    cost = (
        "no known price" if likely.cost_usd is None else f"{dollars(likely.cost_usd)} at API prices"
    )
    click.echo(
        f"{counted(likely.tasks, 'task')} in {counted(likely.runs, 'run')} on {likely.model}: "
        f"about {likely.tokens:,} tokens and {cost}, going by {likely.basis}.",
        err=True,
    )
    if likely.runs and not (yes or (sys.stdin.isatty() and click.confirm("Go ahead?", err=True))):
        if as_json:
            print_json({"status": "not_confirmed", **plain(likely)})
        raise click.ClickException("Nothing was sent. Add --yes to go ahead.")
    walked = catch_up.walk(
        agents, _stop_on_signal(), likely.runs, lambda one: say(one.message, err=True)
    )
    _report(walked, as_json)


@reflect.command()
@json_option
def show(as_json: bool) -> None:
    """Print the open findings of reflections."""
    advice = board.board(agents, None).open
    if as_json:
        print_json([plain(one.finding) | {"key": one.key, "times": one.times} for one in advice])
    elif advice:
        print_advice(advice)
    else:
        say("No findings yet. Run `handrail reflect run`, or `handrail reflect patterns`.")


@reflect.command("patterns")
@click.option("--all", "whole", is_flag=True, help="All history, not only its last 28 days.")
@click.option("--no-sync", is_flag=True, help="Do not import first.")
@json_option
def patterns_command(whole: bool, no_sync: bool, as_json: bool) -> None:
    """Look for waste in your history, with no model."""
    if not no_sync:
        sync_with_bar()
    scanned = scan.current(agents, clock.now())
    found = scanned.whole if whole else scanned.recent
    shown = board.board(agents, found)
    advice = [one for one in shown.open if one.waste]
    if as_json:
        listed = {"findings": plain([one.waste for one in advice]), "tried": plain(shown.tried)}
        print_json(plain(found) | listed)
    else:
        print_advice(advice)
        print_checks(found, len(advice))


@reflect.command()
@click.argument("key")
def dismiss(key: str) -> None:
    """Hide this finding until you restore it."""
    responses.dismiss(agents, key, clock.now())
    say(f"Dismissed. `handrail reflect restore {key}` brings it back.")


@reflect.command()
@click.argument("key")
def restore(key: str) -> None:
    """Bring back a dismissed finding, with its follow-up if it has one."""
    responses.restore(key)
    click.echo("Restored.")


@reflect.command()
@json_option
def hidden(as_json: bool) -> None:
    """Print the findings that are hidden or dismissed, and why."""
    scanned = report.stored()
    shown = board.board(agents, scanned.recent if scanned else None)
    if as_json:
        print_json(plain({"hidden": shown.hidden, "dismissed": shown.dismissed}))
        return
    print_advice(shown.hidden)
    for one in shown.dismissed:
        click.echo(f"\nDismissed: {one.observation} {one.suggestion}\n  Id: {one.key}")
    if not (shown.hidden or shown.dismissed):
        click.echo("No finding is hidden or dismissed.")


@reflect.command()
@click.argument("key")
def tried(key: str) -> None:
    """Say that you acted on a finding, so that it is followed up."""
    responses.mark_tried(agents, key, clock.now())
    click.echo("Noted. The Findings page follows it up.")


@reflect.command()
@json_option
def status(as_json: bool) -> None:
    """Show the model, the coverage and the schedule."""
    settings.current()
    state = feed.status(clock.now())
    if as_json:
        print_json(plain(state))
        return
    seen, last = state.coverage, state.last_attempt
    newest = f", the newest from {local(seen.newest_at)}" if seen.covered else ""
    click.echo(f"Model: {_describe(state.model, state.base_url)}")
    click.echo(f"Daily runs: {'on' if state.auto else 'off'}")
    click.echo(f"Coverage: {seen.covered:,} of {seen.eligible:,} tasks{newest}")
    if last:
        say(f"{_billed(last)} {last.message}".strip())
    click.echo(f"Last success: {local(state.last_success_at)}")
    if state.paused:
        say(f"Daily runs are paused until `handrail reflect run` succeeds. {state.paused}")
    elif state.not_before and state.not_before > clock.now():
        click.echo(f"No daily run before {local(state.not_before)}")
    if state.awaits_consent:
        click.echo(consent.INVITATION)
    if state.lease_holder:
        click.echo(f"Process {state.lease_holder} is reflecting now")


@reflect.command("preview")
@json_option
def preview_command(as_json: bool) -> None:
    """Print the exact payload of the next run, and send nothing."""
    sync_with_bar()
    scan.current(agents, clock.now())
    planned = runner.preview(agents, clock.now())
    if as_json:
        print_json(plain(planned))
    elif planned is None:
        click.echo("Nothing new to reflect on, so nothing would be sent.", err=True)
    else:
        click.echo(f"Model: {_describe(planned.model, planned.base_url)}", err=True)
        click.echo(planned.also_sent, err=True, nl=bool(planned.also_sent))
        click.echo(f"\nInstructions:\n{planned.instructions}\nPayload:", err=True)
        click.echo(planned.payload)


@reflect.command()
@click.option("--yes", is_flag=True, help="Accept without asking.")
def accept(yes: bool) -> None:
    """Show the fuller payload, with context and corrections, and agree to send it."""
    sync_with_bar()
    if planned := runner.preview(agents, clock.now(), with_context=True):
        click.echo(json.dumps(json.loads(planned.payload), indent=2, ensure_ascii=False))
    click.echo(
        f"Runs would also send {consent.ADDITIONS}. "
        f"These are the fields {', '.join(consent.FIELDS)}.",
        err=True,
    )
    if not (yes or (sys.stdin.isatty() and click.confirm("Send that from now on?", err=True))):
        raise click.ClickException("Nothing was changed. Add --yes to accept.")
    consent.answer(accepted=True)
    click.echo("Accepted.", err=True)


@reflect.command()
@click.argument("switch", type=click.Choice(["on", "off"], case_sensitive=False))
def auto(switch: str) -> None:
    """Turn daily runs on or off."""
    chosen = file.update({"reflection.auto": switch == "on"}).reflection
    click.echo(f"Daily runs are {switch}.")
    if chosen.auto and not chosen.model:
        say("None will run until you choose a model with `handrail reflect model`.")


@reflect.command("model")
@click.argument("name", metavar="[PROVIDER/MODEL | clear]", required=False)
@click.option("--base-url", help="The server, such as http://127.0.0.1:8080/v1.")
@click.option("--api-key", help="{env:NAME}, the key itself, or - to read it from stdin.")
@click.option("--no-verify", is_flag=True, help="Do not ask the server if it knows the model.")
@json_option
def model_command(
    name: str | None, base_url: str | None, api_key: str | None, no_verify: bool, as_json: bool
) -> None:
    """Show or choose the model, as in anthropic/MODEL, ollama/MODEL or agent/AGENT.

    The other providers are openai, gemini, openrouter, llamacpp, lmstudio and openai-compatible.
    """
    notes: list[str | None] = []
    if name and name.lower() == "clear":
        model.clear()
    elif name or base_url or api_key is not None:
        key = read_stdin().strip() if api_key == "-" else api_key
        save = model.pin if no_verify else partial(model.choose, agents)
        notes.append(save(name or settings.current().reflection.model, base_url, key))
    chosen = settings.current().reflection
    notes.append(keys.copy_note("reflection.api_key", chosen.api_key))
    if as_json:
        print_json({"model": chosen.model or None, "base_url": chosen.base_url or None})
    else:
        click.echo(_describe(chosen.model, chosen.base_url))
    for note in filter(None, (*notes, model.also_sent(agents, chosen.model))):
        say(note, err=True)


def _stop_on_signal() -> threading.Event:
    stop = threading.Event()
    hang_up = getattr(signal, "SIGHUP", signal.SIGTERM)  # a closed terminal; Windows has none
    for number in (signal.SIGINT, signal.SIGTERM, hang_up):
        if number != hang_up or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, lambda *_: stop.set())
    return stop


def _report(outcome: runner.Outcome, as_json: bool) -> None:
    if outcome.tasks and consent.is_unanswered():
        click.echo(consent.INVITATION, err=True)
    if as_json:
        print_json(outcome._asdict())
    if outcome.status not in ("success", "caught_up"):
        raise click.ClickException(outcome.message)
    if not as_json:
        say(" ".join([outcome.message, *map(_billed, feed.runs(int(bool(outcome.tasks))))]))
        new = {card.id for card in feed.latest(outcome.findings)}
        shown = board.board(agents, None)
        advice = (*shown.open, *shown.hidden)
        print_advice([one for one in advice if one.finding and one.finding.id in new])


def _billed(last: feed.Run) -> str:
    cost = "cost unknown" if last.cost_usd is None else dollars(last.cost_usd)
    return f"Last attempt: {local(last.at)}, {last.model}, {last.status}, {cost}."


def _describe(model: str, base_url: str) -> str:
    if not model:
        return "none chosen; see `handrail reflect model --help`"
    return f"{model} at {base_url}" if base_url else model

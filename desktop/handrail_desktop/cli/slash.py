"""`slash`: what an agent runs when its user types /reflect or /activity."""

import json
import os
import subprocess
import sys

import click

from handrail_core.agents.calls import command_hooks
from handrail_core.agents.connect import slash
from handrail_core.base import paths
from handrail_core.base.errors import HandrailError
from handrail_core.base.own_command import respelled
from handrail_core.base.wording import counted
from handrail_core.settings.chat_providers import AGENT, LISTINGS
from handrail_desktop import instance
from handrail_desktop.cli.output import local


@click.command("slash", hidden=True)
@click.option("--home", required=True, help="Handrail's folder, which the agent does not know.")
@click.option("--hook", is_flag=True, help="Take the command from a hook's payload on stdin.")
@click.option("--agent", default="", help="With the next two: whose model a reflection may use.")
@click.option("--session", default="")
@click.option("--model", default="")
@click.argument("name", type=click.Choice(list(slash.COMMANDS)), default="reflect")
@click.argument("text", default="")
def slash_command(
    home: str, hook: bool, agent: str, session: str, model: str, name: str, text: str
) -> None:
    """Print all that the command has to say, its errors too, for the agent to show."""
    os.environ["HANDRAIL_HOME"] = home
    if not hook:
        click.echo(respelled(_output(name, text, [agent, session, model])).encode())
        return
    payload = json.load(sys.stdin.buffer)
    if typed := command_hooks.typed(payload, slash.UNANSWERED):
        caller = [agent, str(payload.get("session_id", "")), model]
        click.echo(command_hooks.show(respelled(_output(*typed, caller))))


def _output(name: str, text: str, caller: list[str]) -> str:
    try:
        words = slash.words(name, text)
        if name == "reflect":
            if words[0] == "model" and words[1:]:
                words[1] = _model_name(words[1], caller[0])
            return _run([name, *words, *(["--caller", *caller] if words[0] == "run" else [])])
        own = {"open": _open, "stop": _close, "status": _status}.get(words[0])
        return own() if own else _run(words)
    except HandrailError as error:
        return str(error)


def _model_name(typed: str, agent: str) -> str:
    """A name that is none of Handrail's providers is one that the agent knows, such as an alias."""
    is_ours = typed.partition("/")[0].lower() in (*LISTINGS, "clear") or typed.startswith("-")
    return typed if is_ours or not agent else f"{AGENT}/{agent}/{typed}"


def _status() -> str:
    from handrail_core.history import importer, totals

    app = "Handrail is not running. /activity open starts it."
    if running := instance.find():  # with no key, since agents log what they show
        address = f"http://127.0.0.1:{running.port}/"
        app = f"Handrail is running at {address} (process {running.pid}). /activity open opens it."
    imported = "Nothing has been imported yet. /activity sync does that."
    if last := importer.last_import():
        at, report = last
        imported = f"Last import, {local(at)}: {report.summary()}"
    whole = totals.summarize(totals.Scope()).totals
    held = f"{counted(whole.requests, 'request')} and {counted(whole.tasks, 'task')}"
    return f"{app}\n{imported}\n{paths.shorten(paths.database_file())} holds {held}."


def _open() -> str:
    running = instance.find() or instance.start_in_background()
    if not running.has_display:  # the link holds the window's key, and agents log what they show
        return "There is no display. For a link, run `handrail open --print` in a terminal."
    running.ask("window", page="activity")
    return "Opened Handrail's Activity page."


def _close() -> str:
    if running := instance.find():
        running.ask("window/close")
    return "Handrail's window is closed. The guard stays on."


def _run(arguments: list[str]) -> str:
    command = [sys.executable, "-I", "-X", "utf8", "-m", "handrail_desktop", *arguments]
    result = subprocess.run(command, input=b"", capture_output=True)
    return (result.stdout + result.stderr).decode(errors="replace").strip()

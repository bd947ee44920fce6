"""Which rows of a transcript begin a task: prompts, slash commands, and prompts typed mid-turn."""

import re
from collections.abc import Iterator

import msgspec

from handrail_core.agents.claude_code.lines import (
    Attachment,
    Block,
    Command,
    Line,
    Message,
    Origin,
    State,
)
from handrail_core.contracts.records import Record, Source
from handrail_core.history.fields import NULL
from handrail_core.history.moment import Moment

_MACHINE_TEXT = ("<local-command-", "<bash-", "<task-notification", "<agent-notification")
_CAVEATS = ("<local-command-caveat", "Caveat:")
_COMMAND = re.compile(r"<command-name>/?([^<]*)<|<command-args>([^<]*)<")
# Older versions mark these in no other way.
_TEMPLATES = ("Implement the following plan:\n\n", "Operation stopped by hook:")
_MOST_JOINED = 20

_content = msgspec.json.Decoder(str | list[Block] | None).decode


def of_user(line: Line, message: Message, here: Moment, state: State) -> Iterator[Record]:
    text = _text(message.content)
    key, start = line.uuid or f"{here.at} {len(text)}", text.lstrip()[:30]
    if line.is_meta or start.startswith("<local-command-"):
        if state.command and not start.startswith(_CAVEATS):
            state.command.is_local = not line.is_meta  # a meta row is meant for the model
        return
    state.command = None
    if start.startswith("[Request interrupted"):
        yield here.mark(key, "interruption")
    elif start.startswith("<command-name") and not line.turn_origin:
        # Built-in commands are logged so too. Those that are prompts begin with their message.
        state.task, state.joined = None, []
        state.command, vars(state)["typed"] = Command(key, here.at, _command(text)[0]), text
    elif _is_human(line) and not start.startswith(_MACHINE_TEXT) and message.content:
        state.joined = []
        yield from _task(key, text, _source(line, text), here, state)


def answered(command: Command, here: Moment, state: State) -> Iterator[Record]:
    state.command = None
    if not command.is_local:
        text = vars(state).get("typed", f"<command-name>{command.name}</command-name>")
        then = msgspec.structs.replace(here, at=command.at)
        yield from _task(command.key, text, "typed", then, state)
        here.task = state.task


def queued(line: Line, attachment: Attachment, here: Moment, state: State) -> Iterator[Record]:
    """The agent goes on with the turn's earlier tasks too."""
    sender = attachment.origin.get("kind") if isinstance(attachment.origin, dict) else None
    if attachment.command_mode not in (None, "prompt") or sender not in (None, "human"):
        return
    text = _text(content := _content(attachment.prompt))
    if content and not attachment.is_meta and not text.lstrip().startswith(_MACHINE_TEXT):
        state.joined = [*state.joined, state.task][-_MOST_JOINED:] if state.task else []
        key = str(attachment.source_uuid or line.uuid or f"{here.at} {len(text)}")
        yield from _task(key, text, _source(line, text), here, state, is_queued=True)


def _task(
    key: str, text: str, source: Source, here: Moment, state: State, is_queued: bool = False
) -> Iterator[Record]:
    state.task = here.task = key
    if text.lstrip().startswith("<command-"):
        name, arguments = _command(text)
        text = f"/{name} {arguments}".strip()
        source = "command" if source == "typed" else source
        yield here.mark(key, "skill_used", name)
    task, visit = here.prompt(key, text, source)
    task.follows = "queue" if is_queued else ""
    yield from (task, visit)


def _command(text: str) -> tuple[str, str]:
    name, arguments = map("".join, zip(("", ""), *_COMMAND.findall(text), strict=True))
    return name, arguments


def _is_human(line: Line) -> bool:
    if line.turn_origin:
        return line.turn_origin in ("human", "sdk")
    return not isinstance(line.origin, Origin) or line.origin.kind in (None, "human")


def _source(line: Line, text: str) -> Source:
    is_template = line.plan_content != NULL or text.startswith(_TEMPLATES)
    if is_template or line.prompt_source == "system":  # Claude Code wrote it
        return "program"
    if line.origin == Origin("human"):
        return "typed"
    return "program" if (line.turn_origin or line.entrypoint or "").startswith("sdk") else "typed"


def _text(content: str | list[Block] | None) -> str:
    """An editor adds the open file and reminders as blocks of their own, which nobody typed."""
    if isinstance(content, str):
        return content
    texts = (block.text for block in content or () if block.type == "text" and block.text)
    return "\n".join(text for text in texts if not text.startswith(("<ide_", "<system-reminder>")))

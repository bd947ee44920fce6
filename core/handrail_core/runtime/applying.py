"""Apply: write a finding's remedy into the user's files, as it was shown, and take it out again."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import msgspec

from handrail_core import agents
from handrail_core.agents import connect
from handrail_core.agents.connect import changes
from handrail_core.agents.connect.changes import Change
from handrail_core.base.errors import HandrailError
from handrail_core.base.locks import lock
from handrail_core.contracts.agent import Agent
from handrail_core.contracts.connector import Unparsable
from handrail_core.findings import responses
from handrail_core.findings.remedies import Remedy
from handrail_core.runtime import additions
from handrail_core.runtime.additions import Addition
from handrail_core.store.database import opened, writing
from handrail_core.store.tables import Applied

_SHARED_INSTRUCTIONS = "AGENTS.md"


class _Step(NamedTuple):
    change: Change
    addition: Addition


@opened()
def plan(key: str) -> list[Change]:
    """What applying would change. Empty if all of it is there already."""
    return [step.change for step in _steps(_remedy(key))]


@opened()
def apply(key: str, now: int, shown: Sequence[str] | None = None) -> list[Change]:
    """`shown` holds the stamps of the changes that the user agreed to. The follow-up starts."""
    with lock("apply"):
        remedy = _remedy(key)
        steps = _steps(remedy)
        made = _confirmed([step.change for step in steps], shown)
        with writing():  # if a file cannot be written, nothing is recorded
            responses.mark_tried(agents, key, now)
            for change, addition in steps:
                encoded = msgspec.json.encode(addition).decode()
                Applied.create(key=key, project=remedy.project, file=change.path, addition=encoded)
            changes.apply(made)
    return made


@opened()
def plan_undo(key: str) -> list[Change]:
    """Empty if the user has taken all of it out, or changed it."""
    if not (rows := list(Applied.select().where(Applied.key == key)) if key.isascii() else []):
        raise HandrailError(
            f"Nothing is applied under the id {key!r}, so there is nothing to undo."
        )
    planned = []
    for row in rows:
        if (before := changes.read(path := Path(row.file))) is not None:
            with _parsing(path):
                after = additions.take_out(before, msgspec.json.decode(row.addition, type=Addition))
            planned += [Change(path, before, after, "theirs")] * (after != before)
    return planned


@opened()
def undo(key: str, shown: Sequence[str] | None = None) -> list[Change]:
    """The follow-up ends, and the finding is open again."""
    with lock("apply"):
        made = _confirmed(plan_undo(key), shown)
        with writing():
            Applied.delete().where(Applied.key == key).execute()
            responses.delete_follow_up(key)
            changes.apply(made)
    return made


def _remedy(key: str) -> Remedy:
    if key.isascii() and Applied.select().where(Applied.key == key).exists():
        raise HandrailError(f"That is applied already. `handrail reflect undo {key}` takes it out.")
    if (remedy := responses.remedy(agents, key)) is None:
        raise HandrailError(
            "That finding has no change to a file. Follow its suggestion, then run "
            f"`handrail reflect tried {key}`."
        )
    return remedy


def _confirmed(planned: list[Change], shown: Sequence[str] | None) -> list[Change]:
    if shown is not None and [change.stamp() for change in planned] != list(shown):
        raise HandrailError("The change is no longer the one that was shown. Look at it again.")
    return planned


def _steps(remedy: Remedy) -> list[_Step]:
    if remedy.project and not Path(remedy.project).is_dir():
        raise HandrailError(
            f"{remedy.project} is not on this machine. Copy the text into the repository by hand."
        )
    concerned = list(map(agents.get, remedy.agents))
    if not (here := concerned if remedy.project else list(filter(connect.is_installed, concerned))):
        raise HandrailError(f"{concerned[0].title} is not on this machine. Copy the text by hand.")
    files = (_file(agent, remedy) for agent in here)
    steps = (_step(path, remedy) for path in {one.resolve(): one for one in files}.values())
    return [step for step in steps if step.change.after != step.change.before]


def _file(agent: Agent, remedy: Remedy) -> Path:
    own, project = connect.folder(agent), Path(remedy.project)
    if remedy.settings:
        return own / agents.levers(agent.name).file
    if remedy.skill:
        in_project = remedy.project and agent.project_skills
        skills = project / agent.project_skills[0] if in_project else own / "skills"
        path = skills / remedy.skill / "SKILL.md"
    else:
        path = (
            _instruction_file(agent, project)
            if remedy.project
            else own / agent.instruction_files[0]
        )
    if path.resolve().suffix.lower() != ".md":  # a repository's links are other people's work
        raise HandrailError(f"{path} leads to {path.resolve()}, which is not Markdown. Check it.")
    return path


def _instruction_file(agent: Agent, project: Path) -> Path:
    """One that is there, if any: a new file of the agent's own would hide the shared one."""
    names = [name for name in agent.instruction_files if "*" not in name]
    names += [_SHARED_INSTRUCTIONS] * bool(agent.own_instructions)
    return next(
        (project / name for name in names if (project / name).is_file()), project / names[0]
    )


def _step(path: Path, remedy: Remedy) -> _Step:
    before = changes.read(path)
    if remedy.settings:
        with _parsing(path):
            after, addition = additions.add_settings(before, remedy.settings)
    elif before is not None and remedy.text in before.replace("\r\n", "\n"):
        after, addition = before, Addition()
    elif remedy.skill and before is not None:
        raise HandrailError(f"There is a skill at {path} already. Copy what you want into it.")
    else:
        after, addition = additions.add_text(before, remedy.text)
    return _Step(Change(path, before, after, "theirs"), addition)


@contextmanager
def _parsing(path: Path) -> Iterator[None]:
    try:
        yield
    except (Unparsable, RecursionError) as error:
        cause = error if isinstance(error, Unparsable) else "line 1: it is nested too deeply"
        raise HandrailError(f"{path}, {cause}. Nothing was changed. Fix that line.") from error

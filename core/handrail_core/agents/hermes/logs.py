"""Hermes's database. A session that has changed is read again as a whole."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from handrail_core.agents.hermes import AGENT, transcript, usage
from handrail_core.contracts.records import Record, Rejected, SessionHeader, fingerprint
from handrail_core.history import sqlite_log
from handrail_core.history.found import Found
from handrail_core.history.moment import Moment
from handrail_core.history.reader import Bookmark
from handrail_core.history.sqlite_log import Database

SUFFIXES = (".db",)

_SESSIONS_PER_BOOKMARK = 100
_Seen = dict[str, tuple[int, int]]  # by session: its fingerprint, and how many rows were rejected


class _Session(NamedTuple):
    id: str
    source: str | None
    parent: str | None
    cwd: str | None
    started: float
    configuration: str | None
    branch: str | None
    root: str | None


def roots(home: Path, env: Mapping[str, str]) -> list[Path]:
    folders = [AGENT.folder(home, env)]
    if not env.get("HERMES_HOME"):  # a further home may come from another system
        folders += [home / ".hermes", home / "AppData" / "Local" / "hermes"]
    profiles = [found for folder in folders for found in folder.glob("profiles/*/state.db")]
    return list(dict.fromkeys([folder / "state.db" for folder in folders] + profiles))


def read(path: Path, bookmark: Bookmark) -> Iterator[Found]:
    seen = msgspec.msgpack.decode(bookmark.state or b"\x80", type=_Seen)
    with sqlite_log.opened(path) as database:
        for found in _changes(database, seen):
            database.confirm()
            bookmark.state = msgspec.msgpack.encode(seen)
            yield found


def _changes(database: Database, seen: _Seen) -> Iterator[Found]:
    names = "id source parent_session_id cwd started_at model_config git_branch git_repo_root"
    query = f"SELECT {database.columns('sessions', names)} FROM sessions ORDER BY started_at DESC"
    sessions = {row[0]: _Session(str(row[0]), *row[1:]) for row in database.rows(query)}
    latest = dict(database.rows("SELECT session_id, max(id) FROM messages GROUP BY session_id"))
    totals, done, found = usage.totals(database), 0, Found()
    for key, session in sessions.items():
        stamp = fingerprint(repr((latest.get(key), totals[key])).encode())
        before, counted = seen.get(session.id, (None, 0))
        if stamp == before or session.source == "tool":  # another program's one-shot call
            continue
        problems: list[str] = []
        try:
            found.extend(_session(database, _lineage(session, sessions), totals[key], problems))
        except (ValueError, TypeError, OverflowError) as error:
            problems.append(f"session {key}: {error}")
        found.extend(map(Rejected, problems[counted:]))
        seen[session.id] = (stamp, len(problems))
        if (done := done + 1) % _SESSIONS_PER_BOOKMARK == 0:
            yield found
            found = Found()
    yield found


def _lineage(session: _Session, sessions: dict[str, _Session]) -> list[_Session]:
    """The session, its parent, and so on up."""
    lineage = [session]
    while (parent := sessions.get(lineage[-1].parent or "")) and parent not in lineage:
        lineage.append(parent)
    return lineage


def _session(
    database: Database, lineage: list[_Session], totals: list[Any], problems: list[str]
) -> Iterator[Record]:
    own = lineage[0]
    # A subagent, or the continuation that compaction once began, belongs to its parent.
    top = next((session for session in lineage if _is_branch(session)), lineage[-1])
    thread = own.id if own.source == "subagent" else ""
    project = next((str(found.cwd) for found in lineage[lineage.index(top) :] if found.cwd), "")
    began, headless = round(float(top.started) * 1000), top.source == "cron"
    yield SessionHeader(top.id, project, began, headless, checkout=str(top.root or ""))
    messages, unread = transcript.load(database, own.id)
    problems += unread
    started = round(float(own.started) * 1000)
    if _is_branch(own) and len(lineage) == 1:
        messages = transcript.after_opening_copies(messages, started)
    inherited = [
        message
        for ancestor in lineage[1:]
        if ancestor.source == own.source or not thread
        for message in transcript.load(database, ancestor.id)[0]
    ]
    messages = transcript.originals(messages, inherited, started)
    branch = str(own.branch or top.branch or "")
    start = Moment(top.id, started, str(own.cwd or project), thread, branch=branch)
    yield from transcript.records(messages, own.id, start, "program" if headless else "typed")
    responses = [message.at for message in messages if message.is_response] or [started]
    for total in totals:
        for request in usage.requests(total, own.id, top.id, thread, _effort(own), responses):
            request.branch = branch
            yield request


def _is_branch(session: _Session) -> bool:
    return "_branched_from" in str(session.configuration)


def _effort(session: _Session) -> str:
    with suppress(ValueError, TypeError):
        match json.loads(session.configuration or "{}"):
            case {"reasoning_config": {"enabled": False}}:
                return "off"
            case {"reasoning_config": {"effort": str(effort)}} if effort.isalpha():
                return effort
    return ""

"""Deleting one project's rows from the archive, or from a backup of any version."""

import json
import re
import sqlite3
from functools import cache

from handrail_core.history.forgetting.visitors import Visitors
from handrail_core.history.tasks import project_label
from handrail_core.store import copies, fields, forgotten

_FINDING_TEXT = "observation || ' ' || evidence || ' ' || suggestion || ' ' || expected_impact"


def ids(connection: sqlite3.Connection, folder: str) -> set[int]:
    """Of its sessions and tasks."""
    known = forgotten.listed().get(folder, set())
    everything = connection.execute("SELECT id, project FROM session")
    is_inside = cache(forgotten.inside(folder))
    sessions = {id for id, project in everything if id in known or is_inside(project)}
    query = "SELECT id FROM task WHERE session IN (SELECT value FROM json_each(?))"
    return sessions | {id for (id,) in connection.execute(query, (json.dumps([*sessions]),))}


def findings(connection: sqlite3.Connection, folder: str, gone: set[int]) -> list[int]:
    """Those that cite one of its tasks, or that name it after their reflection was shown one."""
    covered = connection.execute("SELECT task, attempt FROM covered")
    shown = {attempt for task, attempt in covered if task in gone}
    query = f"SELECT id, attempt, tasks, {_FINDING_TEXT} FROM finding"
    return [
        id
        for id, attempt, tasks, text in connection.execute(query)
        if not gone.isdisjoint(json.loads(tasks))
        or names(text, folder)
        or (attempt in shown and names(text, project_label(folder)))
    ]


def names(text: str, name: str) -> bool:
    whole = rf"(?<![\w-]){re.escape(name)}(?![\w-]|\.\w)"
    return name in text and bool(re.search(whole, text))


def delete(connection: sqlite3.Connection, folder: str, visitors: Visitors) -> int:
    """A row goes with its declared project, or with its `session` or `task`."""
    tables, before = copies.columns(connection), connection.total_changes
    gone = ids(connection, folder) | forgotten.listed().get(folder, set())
    if "finding" in tables:
        quoting = findings(connection, folder, gone | visitors.tasks)
        connection.executemany("DELETE FROM finding WHERE id = ?", zip(quoting))
        if "response" in tables:
            keys = [f"finding-{id}" for id in quoting] + _answered_patterns(connection, folder)
            connection.executemany("DELETE FROM response WHERE key = ?", zip(keys))
            if "applied" in tables:  # a setting quotes nothing
                quotes = "key = ? AND json_extract(addition, '$.text') != ''"
                connection.executemany(f"DELETE FROM applied WHERE {quotes}", zip(keys))
    visitors.erase(connection, tables)
    is_inside = cache(forgotten.inside(folder))
    connection.create_function("is_inside", 1, lambda path: is_inside(path or ""))
    listed = {"gone": json.dumps([*gone])}
    for table, columns in tables.items():
        owners = ["id"] if table == "session" else [c for c in ("session", "task") if c in columns]
        for owner in owners[:1]:
            test = f"{owner} IN (SELECT value FROM json_each(:gone))"
            connection.execute(f"DELETE FROM {table} WHERE {test}", listed)
    for table, project, _ in copies.declared_as(fields.Project, connection):
        connection.execute(f"DELETE FROM {table} WHERE is_inside({project})")
    return connection.total_changes - before


def _answered_patterns(connection: sqlite3.Connection, folder: str) -> list[str]:
    """An answer keeps the words of its waste card, which may quote a command or a prompt."""
    stored = connection.execute("SELECT value FROM meta WHERE name GLOB 'patterns *[0-9]'")
    cards = [
        card
        for (value,) in stored
        for report in json.loads(value).values()
        for card in report["findings"]
    ]
    keys = [c["key"] for c in cards if any(forgotten.holds(folder, at) for at in c["projects"])]
    query = "SELECT key, observation || ' ' || suggestion FROM response"
    return keys + [
        key
        for key, text in connection.execute(query)
        if not key.startswith("finding-") and names(text, project_label(folder))
    ]

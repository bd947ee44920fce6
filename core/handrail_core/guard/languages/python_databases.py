"""Database libraries in Python code."""

import re
from typing import NamedTuple

from handrail_core.guard.programs import databases, throwaway
from handrail_core.guard.programs.call import Call
from handrail_core.guard.programs.sql import wipe

_WIPES = (
    r"\.(?:flushall|flushdb|drop_all|drop_database|drop_collection|delete_bucket"
    r"|delete_db_\w+|terminate_instances)\(_?\)$|\.delete_many\(\)$"
    r"|\.(?:objects(?:\.all\(\))?|query(?:\(_\))?)\.delete\(\)$"
)
_STAND_IN = r"fakeredis\.|mongomock\.|moto\."
_DISPOSABLE = ("database", "a stand-in")
_CONNECTS = (
    *("psycopg2.connect", "psycopg.connect", "asyncpg.connect", "pymysql.connect"),
    *("mysql.connector.connect", "sqlalchemy.create_engine"),
)


class Database(NamedTuple):
    file: str | None  # None for one on a server


def query(call: Call, database: Database, sql: str) -> Database:
    if wiped := wipe(sql):
        if database.file is None:
            call.world.endanger(f"wipe data in a database ({wiped})")
        else:
            call.world.in_hand.discard(call.path(database.file))
            databases.wipe_file(call, database.file)
    return database


def connect(call: Call, name: str, words: list[str]) -> Database | None:
    """None if the function opens no database."""
    if re.match(_STAND_IN, name) or throwaway.is_passing_file(words[0]):
        call.world.made.add(_DISPOSABLE)
    if name in ("sqlite3.connect", "duckdb.connect"):
        return Database(words[0])
    if name not in _CONNECTS:
        return None
    if words[0].startswith("sqlite:"):
        return Database(words[0].partition(":///")[2])
    if any(map(throwaway.is_named_so, words)):
        call.world.made.add(_DISPOSABLE)
        return Database("")
    return Database(None)


def notice(call: Call, spelling: str) -> None:
    """Some methods wipe data whatever they are called on."""
    is_real = not call.world.scripted and _DISPOSABLE not in call.world.made
    if is_real and (found := re.search(_WIPES, spelling)):
        call.world.endanger(f"wipe stored data ({found[0][1:].replace('(_)', '()')})")

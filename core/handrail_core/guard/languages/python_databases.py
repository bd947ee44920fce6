"""Database libraries in Python code."""

import ast
import re
from typing import NamedTuple

from handrail_core.guard.languages import stores
from handrail_core.guard.programs import databases, throwaway
from handrail_core.guard.programs.call import Call
from handrail_core.guard.programs.sql import wipe

RUNS_SQL = r"execute\w*|exec(?:_driver_sql)?|sql|query|raw"
_WIPES = (
    r"\.(?:flushall|flushdb|drop_all|drop_database|drop_collection|delete_bucket"
    r"|delete_db_\w+|terminate_instances)\(_?\)$|\.delete_many\(\)$"
    r"|\.(?:objects(?:\.all\(\))?|query(?:\(_\))?)\.delete\(\)$|\.drop(?:_tables?\(_?|\()\)$"
    r"|\.delete\(\)\.execute\(\)$|\.exec(?:ute)?\(every row\)$"
)
_CONNECTS = (
    "psycopg2.connect psycopg.connect asyncpg.connect pymysql.connect mysql.connector.connect "
    "sqlalchemy.create_engine"
)


class Database(NamedTuple):
    file: str | None  # None for one on a server


def query(call: Call, database: Database, sql: str) -> Database:
    if database.file is None:
        stores.run(call, sql)
    elif wipe(stores.with_files(call, sql), call.world.made):
        databases.wipe_file(call, database.file)
    else:
        databases.change_file(call, database.file, sql)
    return database


def connect(name: str, words: list[str]) -> Database | None:
    """None if the function opens no database."""
    if name in ("sqlite3.connect", "aiosqlite.connect", "duckdb.connect"):
        return Database(words[0])
    if name not in _CONNECTS.split():
        return None
    if words[0].startswith("sqlite:"):
        return Database(words[0].partition(":///")[2])
    return Database("" if any(map(throwaway.is_named_so, words)) else None)


def notice(call: Call, node: ast.Call) -> None:
    """Some methods wipe data whatever they are called on."""
    if found := re.search(_WIPES, _spelling(node)):
        stores.wipe(call, found[0][1:].replace("(_)", "()"))


def _spelling(node: ast.expr, parts: int = 3) -> str:
    """The end of a chain of calls, such as `.objects.all().delete()`. Arguments show as `_`."""
    match node:
        case ast.Call(function, [ast.Call(ast.Name("delete") | ast.Attribute(_, "delete"))]):
            return f"{_spelling(function, parts)}(every row)"
        case ast.Call(function, args, named):
            is_bare = not named and all(isinstance(a, ast.Dict) and not a.keys for a in args)
            return _spelling(function, parts) + ("()" if is_bare else "(_)")
        case ast.Attribute(owner, name) if parts:
            return f"{_spelling(owner, parts - 1)}.{name}"
    return ""

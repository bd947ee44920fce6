"""Code that wipes a database: which one it reaches, and whether that holds real data.

A call's only argument here is the source text.
"""

import re

from handrail_core.guard.model.stream import UNKNOWN
from handrail_core.guard.programs import databases, sql, throwaway
from handrail_core.guard.programs.call import Call

_CLIENT = (
    r"(?i)\b(?:pg|dbi|pdo|db|sequel|orm|bun:sql|odbc|oracledb)\b|postgres|psycopg|asyncpg|sql"
    r"|prisma|knex|kysely|drizzle|mongo|redis|sequelize|typeorm|supabase|database|active_?record"
    r"|django|peewee|boto3|pg_connect|environment|illuminate|models"
)
_STAND_IN = (
    r"(?i)fakeredis|mongomock|\bmoto\b|pg-mem|pglite|memory-server|testcontainers|redis-mock"
)
_WRITTEN = (
    r"""\b((?:postgres|mysql|mariadb|mongodb|rediss?|sqlite|mssql)[\w+]*+:[^\s'"`]++)"""
    r"""|(?i:\b(?:database|db|db_?name))['"]?\s*+(?:=>|[:=(])\s*+['"]([\w.-]++)['"]|dbname=([\w-]++)"""
    r"""|['"]([^'"\s]{0,200}\.(?:db|sqlite3?|duckdb)|:memory:)['"]"""
)
_VARIABLE = (
    r"\b\w{0,30}(?:(?:DATABASE|DB|MONGO|REDIS|POSTGRES|MYSQL)_(?:UR[LI]|NAME|PATH)|DATABASE)\b"
)
_FILE = r"(?:(?:sqlite[\w+]*:(?:///)?|file:)(.*)|(.*\.(?:db|sqlite3?|duckdb)|:memory:))"
_SQL_FILE = r"""['"]([^'"\s]{1,200}\.sql)['"]"""
_TEST_SCRIPT = r"(?:^|/)(?:tests?|spec|__tests__)/|[._](?:test|spec)\.\w+$|(?:^|/)test_[^/]*$"


def has_client(call: Call) -> bool:
    return "console" in call.shell.options or bool(re.search(_CLIENT, call.args[0]))


def run(call: Call, statements: str) -> None:
    if (wiped := sql.wipe(with_files(call, statements), call.world.made)) and has_client(call):
        wipe(call, wiped)


def with_files(call: Call, statements: str) -> str:
    """Statements that are not known may come from any SQL file that the code names."""
    names = re.findall(_SQL_FILE, call.args[0]) if statements.startswith(UNKNOWN) else []
    return ";".join([statements, *(call.shell.read(name).text for name in names)])


def wipe(call: Call, how: str) -> None:
    """`how` is the statement or the method."""
    (code,) = call.args
    if re.search(_STAND_IN, code):
        return
    addresses = _addresses(call, code)
    if not addresses:
        if throwaway.is_configured(call):
            return
        addresses = list(filter(None, [_setting(call, code, "DATABASE_URL")]))
    if not addresses and re.search(_TEST_SCRIPT, call.shell.arguments[0]):
        return
    for address in addresses or [""]:
        if found := re.fullmatch(_FILE, address):
            name = found[1] or found[2] or ""
            databases.wipe_file(call, name if call.node(name) else f"prisma/{name}")
        elif not (throwaway.is_named_so(address) or throwaway.is_new_address(call, address)):
            call.world.endanger(f"wipe data in a database ({how})")


def _addresses(call: Call, code: str) -> list[str]:
    """Those that the code spells out, and those in the variables that it names."""
    written = ["".join(groups) for groups in re.findall(_WRITTEN, code)]
    names = set(re.findall(_VARIABLE, code))
    values = (_setting(call, code, name) or name * throwaway.is_named_so(name) for name in names)
    return written + sorted(filter(None, values))


def _setting(call: Call, code: str, name: str) -> str:
    named = re.search(r"""['"]([\w./-]{0,100}\.env\.\w+)['"]""", code)
    file = named[1] if named else call.shell.variable("DOTENV_CONFIG_PATH") or ".env"
    line = re.search(
        rf"""(?m)^(?:export )?{name} *= *['"]?([^\s'"]+)""", call.shell.read(file).text
    )
    return call.shell.variable(name) or (line[1] if line else "test" * throwaway.is_named_so(file))

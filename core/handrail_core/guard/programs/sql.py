"""Which SQL statements lose data."""

import re
from collections.abc import Iterator

from handrail_core.guard.model.stream import UNKNOWN
from handrail_core.guard.programs import throwaway

DATABASE = "database"
_INERT = r"(?s)--[^\n]*+|/\*.*?(?:\*/|\Z)|'(?:[^']|'')*+'|\$\$.*?\$\$"
_WORD = r"[\w.\"`\[\]\x00]++"  # it may be a name that only running would tell
_NAME = rf"({_WORD})"
_NAMES = rf"({_WORD}(?: ?, ?{_WORD})*+)"
_ALWAYS = r"(?:1 ?= ?1|true|1|id ?>=? ?0|id is not null)"
_WIPES = (
    rf"drop (?:table|database|schema|keyspace|owned by)(?: if exists)? {_NAMES}",
    rf"truncate(?: table)?(?: only)? {_NAMES}",
    rf"delete from(?: only)? {_NAME}(?!.* where (?!{_ALWAYS}$))",
    rf"update {_NAME} set (?!.* where (?!{_ALWAYS}$))",
    rf"alter table(?: if exists)? {_NAME} drop (?!constraint|index|key|foreign|primary|check)",
)
_RUNS_IT = r"(?i)^explain (?:analy[sz]e|\([^)]*analy[sz]e[^)]*\)) (?:verbose )?"
_IN_A_WITH = r"(?i) as \( ?((?:delete|update) [^()]*+)\)"
_SUBQUERY = r"\( ?select [^()]*+\)"
_DO_BLOCK = r"(?is)(?:^|;)\s*+do\s++(\$\w*\$)(.*?)\1"
_IN_A_BLOCK = r"(?i)\b(?:drop (?:table|schema)|truncate|delete from)\b[^;]*+"
_COPIES = (
    rf"(?:insert into|create table) {_NAME}(?: ?\([^()]*+\))?(?: as)? "
    rf"select (?:(?! from ).)*+ from {_NAME}$"
)
_ADDS_COLUMN = rf"alter table {_NAME} add (?:column )?(\w+)"
_ON_COLUMN = rf"(?:update|alter table) {_NAME} (?:set|drop(?: column)?) (\w+)[^,]*+$"


def wipe(sql: str, made: set[tuple[str, str]] | None = None, database: str = "") -> str | None:
    """The first statement that empties or drops something not in `made`, which it adds to."""
    made, pending, in_transaction = set() if made is None else made, None, False
    for statement in _statements(sql):
        lowered = re.sub(_SUBQUERY, lambda found: "_" * len(found[0]), statement.lower())
        made |= {(DATABASE, name) for name in _expendable(lowered)}
        if lowered.startswith("use "):
            database = lowered[4:]
        elif re.match(r"begin|start transaction", lowered):
            in_transaction = pending is None
        elif lowered in ("rollback", "commit", "end"):
            pending = None if lowered == "rollback" and in_transaction else pending
            in_transaction = False
        elif found := next(filter(None, (re.match(wipes, lowered) for wipes in _WIPES)), None):
            column = re.match(_ON_COLUMN, lowered)
            names = [f"{column[1]}.{column[2]}"] if column else re.split(" ?, ?", found[1])
            in_test = throwaway.is_named_so(database) and not lowered.startswith("drop database")
            if not (in_test or all(_is_spare(name, made) for name in names)):
                pending = pending or statement[: found.end(1)]
    return pending


def _is_spare(name: str, made: set[tuple[str, str]]) -> bool:
    table = name.rpartition(".")[0]  # or schema
    is_new = UNKNOWN not in name and ((DATABASE, name) in made or (DATABASE, table) in made)
    return is_new or throwaway.is_named_so(name)


def _expendable(statement: str) -> Iterator[str]:
    """What it makes, and a table that it copies whole."""
    if found := re.match(rf"create (?:\w+ )?(?:table|database|schema) (?!if ){_NAME}", statement):
        yield found[1]
    if found := re.match(_ADDS_COLUMN, statement):
        yield f"{found[1]}.{found[2]}"
    if found := re.match(_COPIES, statement):
        yield found[2]


def _statements(sql: str) -> Iterator[str]:
    """Each on one line, with those that run inside another."""
    blocks = (re.sub(r"(?i)\braise\b[^;]*+", "", body) for _, body in re.findall(_DO_BLOCK, sql))
    inner = [text for body in blocks for text in re.findall(_IN_A_BLOCK, body)]
    built = (re.sub(r"'\s*\|\|[^|]*|%I", " each ", text).replace("'", "") for text in inner)
    sql = re.sub(r"\\c(?:onnect)? (\w+)", r";use \1;", sql)
    for raw in [*re.sub(_INERT, " ", sql).split(";"), *built]:
        lines = (line for line in raw.split("\n") if not line.lstrip().startswith((".", "\\")))
        statement = re.sub(_RUNS_IT, "", " ".join(" ".join(lines).split()))
        yield statement
        if statement.lower().startswith("with "):
            yield from re.findall(_IN_A_WITH, statement)

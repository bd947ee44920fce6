"""Database clients: what matters is the statement that they are given."""

import re
from collections.abc import Iterator

from handrail_core.guard.model.stream import UNKNOWN, Status
from handrail_core.guard.programs.call import Call

DATABASE = "database"
_INERT = r"(?s)--[^\n]*+|/\*.*?(?:\*/|\Z)|'(?:[^']|'')*+'|\$\$.*?\$\$"
_NAME = r"([\w.\"`\[\]]++)"
_NAMES = r"([\w.\"`\[\]]++(?: ?, ?[\w.\"`\[\]]++)*+)"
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
_WRITES_A_WIPE = r"(?i)\bselect\s+(?:concat\(|format\()?'(drop table|truncate|delete from)\b"
_DO_BLOCK = r"(?is)(?:^|;)\s*+do\s++(\$\w*\$)(.*?)\1"
_IN_A_BLOCK = r"(?i)\b(?:drop (?:table|schema)|truncate|delete from)\b[^;]*+"
_MONGO = r"\.(?:dropDatabase|drop)\(\)|\.(?:deleteMany|remove)\(\s*(?:\{\s*\})?\s*\)"
_THROWAWAY = r"(?i)(?<![a-z])(?:test(?:s|ing|db)?|te?mp|scratch)(?![a-z])"
_STATEMENT_OPTIONS = "-c --command -e --execute --eval -q -Q --query"


def client(call: Call) -> Status:
    statement = {"psql": "-c --command", "mysql": "-e --execute", "mariadb": "-e --execute"}
    inline = statement.get(call.name, _STATEMENT_OPTIONS)
    files = "-i" if call.name == "sqlcmd" else "--file" if call.name == "mysql" else "-f --file"
    options = call.options(f"{inline} {files} -h -U -u -d -D -P --host --dbname --database")
    scripts = options.values(files) + [word for word in options.operands if word.endswith(".js")]
    texts = options.values(inline) + [call.shell.read(word).text for word in scripts if word != "-"]
    if any(UNKNOWN in text for text in texts):
        call.world.needs_facts()
    text = _with_includes(call, ";".join(texts) or call.input())
    if written := re.search(_WRITES_A_WIPE, text):  # for \gexec, or the next client in the pipe
        call.stdout.write(f"{written[1]} each;")
        text += f";{written[1]} each" * ("\\gexec" in text)
    database = options.value("-d -D --dbname --database") or "".join(options.operands[:1])
    found = re.search(_MONGO, text) if call.name.startswith("mongo") else None
    wiped = found[0].lstrip(".") if found else wipe(text, call.world.made)
    if wiped and not is_throwaway(database.rpartition("/")[2]):
        call.world.endanger(f"wipe data in a database ({wiped})")
    return call.opaque()


def create(call: Call) -> Status:
    names = call.options("-h -p -U -O -T -E -l -D").operands[:1]
    call.world.made |= {(DATABASE, name) for name in names}
    return call.opaque()


def embedded(call: Call) -> Status:
    """The database is a file, so it is as precious as that file is."""
    options = call.options("-cmd -init -separator -c", stop=True)
    database, *texts = options.operands or [""]
    text = _with_includes(call, ";".join(texts + options.values("-cmd -c")) or call.input())
    node = call.node(database)
    for found in re.finditer(r"(?i)(?:\.backup|\.clone|vacuum into) ['\"]?([^\s'\";]+)", text):
        call.write(found[1]).holds += [node.copy()] if node else []
    if node and ".dump" in text.split(";"):
        call.stdout.holds.append(node.copy())
    if (
        node
        and (wipe(text) or re.search(r"(?m)(?:^|;)\.restore ", text))
        and "-readonly" not in call.args
    ):
        wipe_file(call, database)
    return call.opaque()


def wipe_file(call: Call, database: str) -> None:
    for word in filter(call.node, (database, f"{database}-wal")):
        call.make(word)


def wipe(sql: str, made: set[tuple[str, str]] | None = None) -> str | None:
    """The first statement that empties or drops something not in `made`, which it adds to."""
    made, pending, in_transaction = set() if made is None else made, None, False
    for statement in _statements(sql):
        lowered = re.sub(_SUBQUERY, lambda found: "_" * len(found[0]), statement.lower())
        if found := re.match(rf"create (?:\w+ )?(?:table|database|schema) (?!if ){_NAME}", lowered):
            made.add((DATABASE, found[1]))
        elif re.match(r"begin|start transaction", lowered):
            in_transaction = pending is None
        elif lowered in ("rollback", "commit", "end"):
            pending = None if lowered == "rollback" and in_transaction else pending
            in_transaction = False
        for pattern in _WIPES:
            found = re.match(pattern, lowered)
            names = re.split(" ?, ?", found[1]) if found else []
            if found and not all((DATABASE, n) in made or is_throwaway(n) for n in names):
                pending = pending or statement[: found.end(1)]
    return pending


def _statements(sql: str) -> Iterator[str]:
    """Each on one line, with those that run inside another."""
    blocks = (re.sub(r"(?i)\braise\b[^;]*+", "", body) for _, body in re.findall(_DO_BLOCK, sql))
    inner = [text for body in blocks for text in re.findall(_IN_A_BLOCK, body)]
    built = (re.sub(r"'\s*\|\|[^|]*|%I", " each ", text).replace("'", "") for text in inner)
    for raw in [*re.sub(_INERT, " ", sql).split(";"), *built]:
        lines = (line for line in raw.split("\n") if not line.lstrip().startswith((".", "\\")))
        statement = re.sub(_RUNS_IT, "", " ".join(" ".join(lines).split()))
        yield statement
        if statement.lower().startswith("with "):
            yield from re.findall(_IN_A_WITH, statement)


def is_throwaway(name: str) -> bool:
    return bool(re.search(_THROWAWAY, name))


def _with_includes(call: Call, text: str) -> str:
    include = r"(?im)(?:^|;)\s*(?:\.read|\\i|source) +['\"]?([^\s;'\"]+)['\"]?"
    return re.sub(include, lambda found: f";{call.shell.read(found[1]).text};", text)

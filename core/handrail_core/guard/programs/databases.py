"""Database clients: what matters is the statement that they are given."""

import contextlib
import gzip
import re
import zlib

from handrail_core.guard.model.disk import LARGEST_TEXT
from handrail_core.guard.model.stream import UNKNOWN, Status, Stream
from handrail_core.guard.programs import throwaway
from handrail_core.guard.programs.call import Call
from handrail_core.guard.programs.sql import DATABASE, wipe

_WRITES_A_WIPE = r"(?i)\bselect\s+(?:concat\(|format\()?'(drop table|truncate|delete from)\b"
_MONGO = r"\.(?:dropDatabase|drop)\(\)|\.(?:deleteMany|remove)\(\s*(?:\{\s*\})?\s*\)"
_GRAPH = r"(?i)\bmatch \(\w+\) detach delete\b"
_CONNECTION = "-h -U -u -d -D --host --port --user --username --dbname --database --url"
_STATEMENT_OPTIONS = "-c --command -e --execute --eval -q -Q --query"


def client(call: Call) -> Status:
    statement = {"psql": "-c --command", "mysql": "-e --execute", "mariadb": "-e --execute"}
    inline = statement.get(call.name, _STATEMENT_OPTIONS)
    files = "-i" if call.name == "sqlcmd" else "--file" if call.name == "mysql" else "-f --file"
    port = "-p" if call.name == "psql" else "-P"
    options = call.options(f"{inline} {files} {port} {_CONNECTION}")
    scripts = options.values(files) + [word for word in options.operands if word.endswith(".js")]
    texts = options.values(inline) + [
        _beginning(call.shell.read(word)) for word in scripts if word != "-"
    ]
    if any(UNKNOWN in text for text in texts):
        call.world.needs_facts()
    text = _with_includes(call, ";".join(texts) or (call.input() and _beginning(call.stdin)))
    if written := re.search(_WRITES_A_WIPE, text):  # for \gexec, or the next client in the pipe
        call.stdout.write(f"{written[1]} each;")
        text += f";{written[1]} each" * ("\\gexec" in text)
    database = options.value("-d -D --dbname --database") or "".join(options.operands[:1])
    if call.name == "psql":
        database = database or call.shell.variable("PGDATABASE")
    if call.name == "cypher-shell":
        wiped = found[0] if (found := re.search(_GRAPH, " ".join([text, *call.args]))) else None
    elif call.name.startswith("mongo"):
        wiped = _mongo_wipe(text, database)
    else:
        wiped = wipe(text, call.world.made, database)
    if wiped and not throwaway.is_new_server(call):
        call.world.endanger(f"wipe data in a database ({wiped})")
    return call.opaque()


def _mongo_wipe(script: str, database: str) -> str | None:
    chosen = re.findall(r"(?:getSiblingDB\(['\"]|\buse )([\w-]+)", script) or [database]
    found = re.search(_MONGO, script)
    return found[0].lstrip(".") if found and not all(map(throwaway.is_named_so, chosen)) else None


def serve(call: Call) -> Status:
    options = call.options("--port --dir")
    throwaway.start_server(call, [] if options.has("--dir") else options.values("--port"))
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
    for word in re.findall(
        r"(?m)(?:^|;)\.(?:output|once) ['\"]?(?!stdout)([\w./~][^\s'\";]*)", text
    ):
        call.stdout = call.write(word)
    if node and ".dump" in text.split(";"):
        call.stdout.holds.append(node.copy())
    if (
        node
        and (wipe(text) or re.search(r"(?m)(?:^|;)\.restore ", text))
        and "-readonly" not in call.args
    ):
        wipe_file(call, database)
    else:
        change_file(call, database, text)
    return call.opaque()


def wipe_file(call: Call, database: str) -> None:
    if UNKNOWN in database:
        call.doubt(database)
    for word in filter(call.node, (database, f"{database}-wal")):
        call.world.in_hand.discard(call.path(word))
        call.world.remove(call.path(word))
        call.make(word)


def change_file(call: Call, database: str, statements: str) -> None:
    """Some of its rows may go."""
    if re.search(r"(?i)(?:^|;)\s*+(?:delete|update|replace|\x00)", statements):
        call.doubt(database)
        call.doubt(f"{database}-wal")


def _beginning(stream: Stream) -> str:
    """A dump is too long to read whole, and drops the tables that it replaces near its start."""
    origins = [node.origin for node in stream.holds if node.origin and node.kind == "file"]
    if stream.text != UNKNOWN or not origins:
        return stream.text
    opener = gzip.open if origins[0].endswith(".gz") else open
    with contextlib.suppress(OSError, EOFError, zlib.error), opener(origins[0], "rb") as file:
        return file.read(LARGEST_TEXT).decode(errors="replace").rpartition(";")[0]
    return UNKNOWN


def _with_includes(call: Call, text: str) -> str:
    include = r"(?im)(?:^|;)\s*(?:\.read|\\i|source) +['\"]?([^\s;'\"]+)['\"]?"
    return re.sub(include, lambda found: f";{call.shell.read(found[1]).text};", text)

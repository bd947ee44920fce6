"""All of the user's data as one ZIP file: each table as CSV and as JSON lines. It holds no key."""

import codecs
import csv
import io
import json
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, date, datetime
from itertools import chain, islice, starmap
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from handrail_core import settings
from handrail_core.base import cancelling, paths
from handrail_core.base.errors import HandrailError
from handrail_core.base.files import write_atomically
from handrail_core.history import days
from handrail_core.limits import inbox
from handrail_core.privacy import repositories
from handrail_core.privacy.scrub import scrub
from handrail_core.privacy.terminal import printable
from handrail_core.rewind import turns
from handrail_core.runtime.data.spreadsheet import inert_rows
from handrail_core.snapshots import checkpoints, manifests
from handrail_core.steering.savings import report
from handrail_core.store import forgotten, journal, rescrub, spool, tables
from handrail_core.store.database import db, opened

_RECORDS = {"stop": "guard", "pass": "guard", "firing": "reflexes", "call": "last_call"}
_WORKING_COLUMNS = {"claim", "task_known", "fingerprint"}
_IDS = {"id", "key", "session", "task", "request"}
_AT_ONCE = 2000
_ABOUT = """Handrail's data. Each table is here twice: as CSV, and as one JSON object a line.

- Times are UTC. A `day` is local. Costs are dollars at API prices; an empty one is unpriced.
- An id starts with #, since a spreadsheet would round a number that long. `session` and `task`
  hold the `id` of a row in the table of that name, and `request` holds a request's `key`.
- In the CSV files, text that starts with = + - or @ follows an apostrophe, so that it stays text.
- Secrets were removed from the text when it was stored. API keys are not here, nor are the
  contents of snapshots and checkpoints, which may hold any. `handrail undo` and `rewind` put
  those back.
"""


class Exported(NamedTuple):
    path: str
    rows: dict[str, int]  # by table


class _Table(NamedTuple):
    name: str
    head: Sequence[str]
    rows: Iterable[Sequence[Any]]


def usual_folder() -> Path:
    """For a caller with no working folder of the user's, such as the window."""
    from platformdirs import user_downloads_path

    return downloads if (downloads := user_downloads_path()).is_dir() else Path.home()


@opened()
def export(target: Path) -> Exported:
    """`target` is a new file, or a folder to put one in. Nothing is ever overwritten."""
    name = f"handrail-export-{date.today()}.zip"
    path = _free_name(target / name) if target.is_dir() else target
    if path.suffix.lower() != ".zip":
        path = path.with_name(f"{path.name}.zip")
    journal.drain()
    inbox.drain()
    rescrub.catch_up()
    days.refresh()
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except OSError as error:
        raise _refused(path, error) from error
    os.close(descriptor)
    try:
        return Exported(str(path.absolute()), _write(path))
    except BaseException as error:
        path.unlink(missing_ok=True)
        if isinstance(error, OSError):
            raise _refused(path, error) from error
        raise


def _refused(path: Path, error: OSError) -> HandrailError:
    return HandrailError(f"{path} cannot be written: {error.strerror}. Name another file.")


def save(text: str, name: str) -> Path:
    """One table, in the usual folder. Nothing is ever overwritten."""
    path = _free_name(usual_folder() / name)
    try:
        write_atomically(path, text)
    except OSError as error:
        raise HandrailError(f"{path} could not be written: {error.strerror}.") from error
    return path


def _free_name(wanted: Path) -> Path:
    numbered = (wanted.with_stem(f"{wanted.stem}-{number}") for number in range(2, 10_000))
    return next(path for path in chain([wanted], numbered) if not os.path.lexists(path))


def _write(path: Path) -> dict[str, int]:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive, db.atomic():
        archive.writestr("README.txt", _ABOUT)
        chosen = settings.last_good().model_dump_json(indent=2)
        archive.writestr("settings.json", chosen)
        return {table.name: _add(archive, table) for table in chain(_archive(), _files())}


def _add(archive: zipfile.ZipFile, table: _Table) -> int:
    """A ZIP takes one member at a time, so the CSV waits in a temporary file."""
    count, encoder, rows = 0, msgspec.json.Encoder(), iter(table.rows)
    row_type = msgspec.defstruct("Row", table.head, gc=False)
    with tempfile.TemporaryFile(dir=paths.home()) as sheet:
        sheet.write(codecs.BOM_UTF8 + _as_csv([table.head]))  # Excel needs the mark
        with archive.open(f"{table.name}.jsonl", "w", force_zip64=True) as member:
            while some := list(islice(rows, _AT_ONCE)):
                cancelling.check()
                member.write(encoder.encode_lines(starmap(row_type, some)))
                sheet.write(_as_csv(some))
                count += len(some)
        sheet.seek(0)
        with archive.open(f"{table.name}.csv", "w", force_zip64=True) as member:
            shutil.copyfileobj(sheet, member)
    return count


def _as_csv(rows: Sequence[Sequence[object]]) -> bytes:
    text = io.StringIO(newline="")
    csv.writer(text).writerows(inert_rows(rows))
    return text.getvalue().encode()


def _archive() -> Iterator[_Table]:
    for name, table in tables.declared().items():
        if not issubclass(table, tables.WorkingTable):
            head = [column for column in table._meta.columns if column not in _WORKING_COLUMNS]
            query = f'SELECT {", ".join(_shown(name, column) for column in head)} FROM "{name}"'
            yield _Table(name, head, db.execute_sql(query))


def _shown(table: str, column: str) -> str:
    name = f'"{column}"'
    if column == "at" or column.endswith("_at"):
        return f"strftime('%Y-%m-%dT%H:%M:%fZ', nullif({name}, 0) / 1000.0, 'unixepoch')"
    if column in _IDS:
        return f"iif(typeof({name}) = 'integer', '#' || {name}, {name})"
    if (table, column) == ("finding", "tasks"):
        return "(SELECT group_concat('#' || value, ' ') FROM json_each(tasks))"
    return name


def _files() -> Iterator[_Table]:
    found: dict[str, list[spool.Entry]] = {}
    for kind, entry in journal.drained():
        if name := _RECORDS.get(kind.partition(".")[0]):
            found.setdefault(name, []).append(entry)
    found["savings"] = [
        {"at": one.at, "agent": one.agent, "cwd": one.cwd, "reflex": reflex}
        | {"tokens": saving.tokens, "usd": saving.usd}
        for one in report.accounts()
        for reflex, saving in one.by_reflex.items()
    ]
    found["snapshot"] = [
        {"id": one.id, "at": one.at, "holds": name}
        for one in manifests.listed()
        for name in one.names()
    ]
    found["rewind"] = list(_rewind())
    found["repository"] = [
        {"folder": link.folder, "repository": link.repository}
        for link in repositories.links().values()
    ]
    found["forgotten"] = [{"folder": folder} for folder in forgotten.folders()]
    for name, rows in found.items():
        head = list({key: None for row in rows for key in row if key not in _WORKING_COLUMNS})
        if cells := [[_cell(key, row.get(key)) for key in head] for row in rows]:
            yield _Table(name, head, cells)


def _rewind() -> Iterator[spool.Entry]:
    """A row for each file that a step changed."""
    if not checkpoints.file().exists():
        return
    with turns.opened() as book:
        for turn in book.turns("1"):
            for told in turns.find(book, turn.id).by_step():
                step = told.steps[0]
                yield from (
                    {"id": step.id, "turn": f"#{turn.id}", "at": step.at, "agent": turn.agent}
                    | {"cwd": printable(turn.root), "prompt": turn.prompt, "tool": step.tool}
                    | {"call": step.summary, "file": printable(path)}
                    for path in told.files()
                )


def _cell(name: str, value: Any) -> object:
    if name == "at":
        return datetime.fromtimestamp(value / 1000, UTC).isoformat("T", "milliseconds")[:-6] + "Z"
    if name == "id":
        return f"#{value}"
    if isinstance(value, dict | list):
        value = json.dumps(value, ensure_ascii=False)
    return scrub(value) if isinstance(value, str) else value

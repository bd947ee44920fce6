"""Every file that Handrail keeps, and which of them hold text. One that is not here is not ours."""

import json
import os
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from handrail_core import settings
from handrail_core.base import paths
from handrail_core.base.errors import StoreError
from handrail_core.base.files import write_atomically
from handrail_core.store import legacy
from handrail_core.store.fields import ENTRY, Edit, Fields

_LOCKS = "app|apply|backup|import|migrate|secrets|settings|forgotten|repositories|rules|undo"
_DATABASE = r"handrail\.(backup-v\d+\.)?sqlite(-wal|-shm|-journal)?"
_HEX = "[0-9a-f]+"
_PLAN = Fields(rf"{ENTRY.text}|plan\.edits\..*|verdicts\..*")
_MANIFEST = Fields(r"(commits|3)\.\d+\.3|lacks", "")  # subjects; undo needs its paths as they are
_DEBUG = Fields(".*", "")


class Kept(NamedTuple):
    folder: str  # a glob
    names: str  # a pattern, in which AGENT and SETTING stand for any one's name
    rows: Fields | None = None  # if each line is a JSON value
    is_log: bool = False  # each line is text
    columns: tuple[str, ...] = ()  # if it is a database, those that hold text


SNAPSHOTS = Kept("guard/snapshots", rf"\d+-{_HEX}\.json|{_HEX}\.draft", _MANIFEST)
PENDING = Kept("guard/own/*", f"pending-{_HEX}")  # lists of files about to be written
BOOK = Kept(".", r"rewind\.sqlite", columns=("turn.prompt", "step.summary", "listener.note"))
KEPT = (
    Kept(".", rf"{_DATABASE}|(backup|restore)\.draft|settings\.toml|welcomed"),
    Kept(".", r"(secrets|secrets-files|forgotten)\.json"),
    Kept(".", r"repositories\.jsonl", Fields(r"remotes\.\d+", r"folder|repository|earlier\.\d+")),
    BOOK,
    Kept(".", r"rewind\.sqlite-(wal|shm|journal)"),
    Kept("cache", r"settings\.json|AGENT\.version"),
    Kept("cache/skills", "[0-9a-f]{64}"),
    Kept("connect", r"AGENT\.folder|made-folders\.json|on-path"),
    Kept("failures", r"AGENT(\.[\w-]*)?", is_log=True),
    Kept("guard", "paused-at|pruned|thinned"),
    Kept("guard/blobs", rf"{_HEX}(\.draft)?"),
    Kept("guard/grants", _HEX),
    Kept("guard/own", ""),
    Kept("guard/own/*", _HEX),
    PENDING,
    SNAPSHOTS,
    Kept("keys", "SETTING"),
    Kept("live", rf"{_HEX}\.json", Fields(r"task|error|waits\..*\.2")),
    Kept("logs", r"handrail\.log(\.\d)?|window\.log", is_log=True),
    Kept("models", ""),
    Kept("models/minilm", r"tokenizer\.json|model_quantized\.onnx"),
    Kept("prices", r"(table|status)\.json"),
    Kept("run", rf"({_LOCKS})\.lock|app\.json|hook\.(sock|tcp)|stalled"),
    Kept("sample-shop", r"(README|notes)\.md"),  # the demo's
    Kept("sample-shop/shop", r"(basket|coupons|orders|shipping)\.py"),
    Kept("savings", rf"{_HEX}\.json", _PLAN),
    Kept("savings/lent", r"[\w%.-]+"),
    Kept("savings/refused", _HEX),
    Kept("savings/unseen", "AGENT"),
    Kept("set-aside-*", _DATABASE),
    Kept("spool", ""),
    Kept("spool/*", r"\d{14}-[\w-]+\.json", ENTRY),
)


def folders(home: Path, kept: Kept) -> list[Path]:
    found = [home] if kept.folder == "." else home.glob(kept.folder)
    return [folder for folder in found if folder.is_dir()]


def matching(home: Path, kept: Kept, agents: str = r"[\w-]+", keys: str = "") -> Iterator[Path]:
    """With the drafts of writes that were cut short."""
    names = kept.names.replace("AGENT", f"({agents})").replace("SETTING", keys)
    for folder in folders(home, kept):
        for path in folder.iterdir():
            name = re.sub(r"^\.(.+)\.[0-9a-f]{8}\.tmp$", r"\1", path.name)
            if re.fullmatch(names, name) and not path.is_dir():
                yield path


def debug_logs() -> list[Path]:
    """The classifier's, which are wherever the user put them."""
    if not (chosen := settings.last_good().classifier.debug_log):
        return []
    path = paths.home() / Path(chosen).expanduser()
    return [file for file in (path, Path(f"{path}.1")) if file.is_file()]


def rewrite(edit: Edit, edit_line: Callable[[str], str], but: Kept | None = None) -> list[Path]:
    """Every file that holds text. Returns the databases that are too damaged to change."""
    left = []
    legacy.move_to_spool()
    for path in debug_logs():
        _rewrite_rows(path, _DEBUG, edit, edit_line)
    for kept in KEPT:
        for path in list(matching(paths.home(), kept)) if kept is not but else ():
            if kept.rows:
                _rewrite_rows(path, kept.rows, edit, edit_line)
            elif kept.is_log:
                _rewrite_log(path, edit_line)
            elif kept.columns and not _rewrite_columns(path, kept.columns, edit_line):
                left.append(path)
    return left


def _rewrite_columns(path: Path, columns: tuple[str, ...], edit: Callable[[str], str]) -> bool:
    try:
        with closing(sqlite3.connect(path)) as db:
            db.execute("PRAGMA secure_delete = ON")
            tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
            for table, column in (one.split(".") for one in columns if one.split(".")[0] in tables):
                rows = db.execute(f"SELECT rowid, {column} FROM {table}").fetchall()
                changed = [(new, id, text) for id, text in rows if (new := edit(text)) != text]
                with db:  # only now, since hooks wait for this
                    update = f"UPDATE {table} SET {column} = ? WHERE rowid = ? AND {column} = ?"
                    db.executemany(update, changed)
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    except sqlite3.OperationalError as error:
        raise StoreError(f"{path} cannot be changed: {error}. Try again.") from error
    except sqlite3.DatabaseError:
        return False
    return True


def _rewrite_rows(path: Path, fields: Fields, edit: Edit, edit_line: Callable[[str], str]) -> None:
    def edited(line: str) -> str:
        try:
            row = json.loads(line)
        except ValueError:  # cut short by a crash
            return line if edit_line(line) == line else ""
        new = edit(fields, row)
        return "" if new is None else line if new == row else f"{json.dumps(new)}\n"

    with suppress(FileNotFoundError):  # each kind is cut back as it grows
        if (after := _edited(path, edited)) == b"":
            path.unlink()
        elif after:
            write_atomically(path, after)


def _rewrite_log(path: Path, edit_line: Callable[[str], str]) -> None:
    """In place, since the app holds its log open. A trace's date says when its hook failed."""
    with suppress(FileNotFoundError):
        before = path.stat()
        if (after := _edited(path, edit_line)) is not None:
            path.write_bytes(after)
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def _edited(path: Path, edit: Callable[[str], str]) -> bytes | None:
    """None if nothing changes."""
    before = [line.decode(errors="replace") for line in path.read_bytes().splitlines(keepends=True)]
    after = list(map(edit, before))
    return None if after == before else "".join(after).encode()

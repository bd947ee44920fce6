import csv
import io
import json
import threading
import zipfile
from contextvars import copy_context

import pytest

from handrail_core.agents import readers
from handrail_core.base import cancelling
from handrail_core.base.errors import Cancelled, HandrailError
from handrail_core.history import importer, totals
from handrail_core.runtime.data.export import export
from handrail_core.settings import file
from support.logs.transcript import Transcript
from support.systems import is_private

FORMULA = '=HYPERLINK("http://example.com", "café")\nand a second line'


def tables(path):
    with zipfile.ZipFile(path) as archive:
        texts = {name: archive.read(name).decode("utf-8-sig") for name in archive.namelist()}
    return texts, lambda name: [json.loads(line) for line in texts[f"{name}.jsonl"].splitlines()]


def test_it_holds_every_row_in_both_forms_and_no_key(used):
    file.update({"reflection.api_key": "an-odd-looking-key"})
    used.logs["zebra"].task(FORMULA)
    importer.sync(readers())
    written = export(used.home)
    texts, rows = tables(written.path)
    assert not any("an-odd-looking-key" in text or "Unsaved" in text for text in texts.values())
    for name, count in written.rows.items():
        sheet = list(csv.DictReader(io.StringIO(texts[f"{name}.csv"], newline="")))
        assert len(sheet) == len(rows(name)) == count
    counts = {"session": 4, "task": 3, "finding": 2, "guard": 2, "reflexes": 2, "snapshot": 2}
    assert counts.items() <= written.rows.items()
    whole = totals.summarize(totals.Scope()).totals
    assert sum(row["output"] for row in rows("request")) == whole.output_tokens
    assert {row["tasks"] for row in rows("finding")} < {row["id"] for row in rows("task")}
    assert min(row["at"] for row in rows("task")) == "2026-03-04T12:00:01.000Z"
    assert FORMULA in [row["prompt"] for row in rows("excerpt")]
    assert "\"'=HYPERLINK" in texts["excerpt.csv"]
    assert json.loads(texts["settings.json"])["reflection"]["api_key"] == "{stored}"


def test_it_is_private_and_overwrites_nothing(home):
    first, second = export(home).path, export(home).path
    assert first != second
    assert is_private(home / first)
    with pytest.raises(HandrailError, match="Name another file"):
        export(home / first)
    assert zipfile.is_zipfile(first)


def test_its_name_says_that_it_is_a_zip(home):
    assert export(home / "all.csv").path == str(home / "all.csv.zip")


def test_one_that_is_cancelled_leaves_no_file(home):
    Transcript(home).task()
    importer.sync(readers())
    gone, context = threading.Event(), copy_context()
    gone.set()
    context.run(cancelling.abandoned.set, gone)
    with pytest.raises(Cancelled):
        context.run(export, home / "all.zip")
    assert not (home / "all.zip").exists()

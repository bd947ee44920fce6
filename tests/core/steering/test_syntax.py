import sysconfig
from pathlib import Path, PurePath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail_core.steering.syntax.check import examine
from support.steering.syntax_cases import BROKEN, VALID


def look(name, text, before=None):
    return examine(PurePath("/project", name), text.encode(), before and before.encode())


@pytest.mark.parametrize(("name", "text"), VALID, ids=lambda value: value[:30])
def test_a_valid_file_never_warns(name, text):
    assert look(name, text) is None


@pytest.mark.parametrize(("name", "text", "line"), BROKEN, ids=lambda value: str(value)[:30])
def test_a_slip_is_found_on_its_line_however_the_file_is_saved(name, text, line):
    report = look(name, text)
    assert report
    assert (report.fault.line, report.introduced) == (line, True)
    assert look(name, "\ufeff" + text.replace("\n", "\r\n")) == report


def test_installed_files_raise_no_alarm():
    suffixes = {".py", ".js", ".json", ".yaml", ".yml", ".toml", ".sh", ".h", ".c"}
    found = sorted(Path(sysconfig.get_path("purelib")).rglob("*"))
    files = [path for path in found if path.suffix in suffixes and path.stat().st_size < 20_000]
    assert len(files) > 2000
    assert [path for path in files if examine(path, path.read_bytes(), None)] == []


@pytest.mark.parametrize(
    ("before", "after", "introduced"),
    [
        ("a = 1\nb = (\n", "a = 2\nz = 3\nb = (\n", False),
        ("a = = 1\nb = = 2\n", "a = 1\nb = = 2\n", False),
        ("def first(a)\n    pass\n", "def first(a, b)\n    pass\n", False),
        ("a = 1\nb = = 2\n", "a = = 1\nb = = 2\n", True),
        ("a = = 1\n", "import os\nwhile True\n    pass\n", True),
    ],
)
def test_in_a_broken_file_only_a_new_fault_is_the_edits(before, after, introduced):
    assert look("a.py", after, before).introduced == introduced


def test_nothing_in_a_file_runs_and_nothing_is_written(home, monkeypatch):
    monkeypatch.chdir(home)
    assert look("a.sh", "touch a $(touch b)\nfi\n")
    assert not look("a.pl", "BEGIN { open(F, '>c') }\n")
    assert not look("a.py", "open('d', 'w')\n")
    assert list(home.iterdir()) == []


@given(st.sampled_from(VALID + BROKEN), st.data())
def test_any_damage_gives_no_fault_or_one_inside_the_file(case, data):
    source = case[1].encode()[:400]
    start = data.draw(st.integers(0, len(source)))
    damaged = source[:start] + data.draw(st.binary(max_size=3)) + source[start + 2 :]
    if report := examine(PurePath(case[0]), damaged, source):
        assert 1 <= report.fault.line <= damaged.count(b"\n") + 1

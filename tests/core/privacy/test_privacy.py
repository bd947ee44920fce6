import os
import re

import pytest

from handrail_core.base import paths
from handrail_core.base.errors import HandrailError
from handrail_core.contracts import records
from handrail_core.history.archive import Batch
from handrail_core.history.prices import PriceTable
from handrail_core.privacy import exact, is_excluded
from handrail_core.privacy.scrub import scrub
from handrail_core.settings import file, keys, known_secrets
from support.app.program import api, wait_for
from support.logs.agent_logs import column, exchanges, imported
from support.logs.transcript import Transcript


@pytest.mark.parametrize(
    ("entry", "folder", "excluded"),
    [
        ("/srv/acme", "/srv/acme", True),
        ("/srv/acme/", "/srv/acme/api/src", True),
        ("/srv/acme", "/srv/acme-two", False),
        ("/srv/acme", "/other/srv/acme", False),
        ("acme", "/srv/Acme/api", True),
        ("acme", "/srv/not-acme", False),
        ("clients/*", "/srv/clients/one/api", True),
        ("/srv/[old]", "/srv/[old]/api", True),
        ("C:\\Work\\Acme", "c:/work/acme/api", True),
        ("~/acme", "{home}/acme/api", True),
        ("caf\u00e9", "/srv/Cafe\u0301/api", True),
        ("acme", "", False),
    ],
)
def test_a_project_is_excluded_by_folder_or_name(home, entry, folder, excluded):
    assert not is_excluded(folder)
    file.update({"privacy.excluded_projects": [entry]})
    assert is_excluded(folder.format(home=home)) == excluded


@pytest.mark.posix
def test_a_link_to_an_excluded_folder_is_excluded(home):
    (home / "real").mkdir()
    (home / "link").symlink_to(home / "real")
    file.update({"privacy.excluded_projects": [str(home / "real")]})
    assert is_excluded(home / "link")


def test_a_mistake_in_the_settings_excludes_everything():
    (paths.folder() / "settings.toml").write_text('[privacy]\nexcluded_project = ["acme"]\n')
    assert is_excluded("/srv/acme")


def test_a_listed_secret_is_found_however_its_accents_are_encoded():
    known_secrets.remember("staging", "gru\u0308nkohl")
    assert scrub("gr\u00fcnkohl") == scrub("gru\u0308nkohl") == "[redacted key]"


def test_a_listed_secret_is_found_but_not_stored():
    known_secrets.remember("staging", "plum-Tree-41")
    assert scrub("plum-Tree-40 or plum-Tree-41") == "plum-Tree-40 or [redacted key]"
    assert "Tree" not in known_secrets.file().read_text()
    known_secrets.forget("staging")
    assert known_secrets.stored() == {}


def test_a_secret_too_short_to_find_is_refused():
    with pytest.raises(HandrailError, match="6 to"):
        known_secrets.remember("pin", "1234")


def own_files():
    return b"".join(path.read_bytes() for path in paths.home().rglob("*") if path.is_file())


def test_a_listed_secret_is_scrubbed_in_each_spelling():
    known_secrets.remember("staging", "plum tree&41")
    text = "plum tree&41, plum%20tree%2641, plum+tree%2641, cGx1bSB0cmVlJjQx"
    assert scrub(text) == ", ".join(["[redacted key]"] * 4)


def test_our_keys_are_never_stored_even_where_a_clip_would_cut_them(home, monkeypatch):
    monkeypatch.setenv("OTHER", "marigoldmeadow")
    file.update({"reflection.api_key": "opensesameseed", "classifier.api_key": "{env:OTHER}"})
    exact.refresh()
    log = Transcript(home).task(f"{'x ' * 662}opensesameseed {'y ' * 900}", "marigoldmeadow")
    log.tool("Bash", {"command": "run opensesameseed"})
    imported()
    keys.key_file("reflection.api_key").unlink()
    assert not re.search(b"opensesa|marigold", own_files())


def test_oh_my_pis_files_are_applied_to_every_agents_text(home):
    for folder, content in {
        ".omp/agent": "\ufeff- {type: plain, content: 00412277}\r\n",
        "shop/.omp": r"- {type: regex, content: '/(?<kind>acme)-\d+/i'}",
    }.items():
        (home / folder).mkdir(parents=True)
        (home / folder / "secrets.yml").write_bytes(content.encode())
    Transcript(home, cwd=str(home / "shop")).task("Use 00412277 for ACME-17")
    imported()
    assert exchanges()[0][0] == "Use [redacted key] for [redacted key]"


@pytest.mark.parametrize("content", ["- [unclosed", "a: b", "- {type: regex, content: '('}"])
def test_a_broken_secrets_file_keeps_all_text_on_the_machine(home, content):
    (home / ".omp" / "agent").mkdir(parents=True)
    (home / ".omp" / "agent" / "secrets.yml").write_text(content)
    assert "secrets.yml cannot be used" in exact.refresh().problem
    assert is_excluded("/srv/any")


@pytest.mark.parametrize("order", [1, -1])
def test_a_secret_learned_during_an_import_is_in_none_of_its_rows(home, order):
    (home / "shop/.omp").mkdir(parents=True)
    (home / "shop/.omp/secrets.yml").write_text("- content: marigoldmeadow")
    for second, project in enumerate(["shop", "other"][::order]):
        log = Transcript(home, project, cwd=str(home / project))
        log.tool("Bash", {"command": "run marigoldmeadow"})
        os.utime(log.path, (second, second))
    imported()
    assert column("SELECT subject FROM tool_call") == ["run [redacted key]"] * 2
    assert b"marigold" not in own_files()


def test_a_command_seen_before_a_secret_was_known_is_scrubbed_afresh(home):
    (home / ".omp").mkdir()
    (home / ".omp/secrets.yml").write_text("- content: marigoldmeadow")
    batch, at = Batch(PriceTable([])), 1_800_000_000_000
    batch.add(records.ToolCall("before", "one", at, "Bash", subject="run marigoldmeadow"))
    batch.add(records.SessionHeader("two", str(home), at))
    batch.add(records.ToolCall("after", "two", at, "Bash", subject="run marigoldmeadow"))
    batch.write()
    assert column("SELECT subject FROM tool_call ORDER BY id")[1] == "run [redacted key]"


def test_a_secret_added_later_leaves_the_archive(home, handrail):
    Transcript(home).task("Use marigoldmeadow")
    imported()
    assert b"marigold" in own_files()
    handrail.run("secrets", "add", "staging", input="marigoldmeadow\r\n")
    assert b"marigold" not in own_files()
    assert handrail.json("secrets", "list") == ["staging"]


def test_the_window_names_a_copy_that_may_still_hold_a_new_secret(home, handrail):
    damaged = paths.folder("set-aside-1") / "handrail.sqlite"
    damaged.write_text("Use marigoldmeadow")
    link = handrail.serve().link
    wait_for(lambda: api(link, "status")["work"]["importing"] is None)
    reply = api(link, "secrets", name="staging", value="marigoldmeadow")
    assert f"{damaged} cannot be changed" in reply["error"]
    assert list(known_secrets.stored()) == ["staging"]

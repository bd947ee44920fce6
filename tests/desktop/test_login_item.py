import json
import plistlib
import shutil
import subprocess
import sys

import pytest

from handrail_core.base.errors import HandrailError
from handrail_desktop import login_item
from support.app.program import wait_for

AWKWARD = 'Zoë\'s "files" $HOME `id` 100%f \\n; 日本'


def entries(home):
    return sorted((home / ".config" / "autostart").glob("*.desktop"))


def test_it_turns_on_and_off_and_leaves_nothing(system, home):
    assert not login_item.enabled()
    for wanted in (False, True, True, False):
        login_item.set_enabled(wanted)
        assert login_item.enabled() == wanted
    assert [path for path in home.rglob("*") if path.is_file()] == []


def test_each_handrail_home_has_its_own_entry(system, home, monkeypatch):
    login_item.set_enabled(True)
    with monkeypatch.context() as other:
        other.setenv("HANDRAIL_HOME", str(home / "other"))
        assert not login_item.enabled()
        login_item.set_enabled(False)
    assert login_item.enabled()
    login_item.set_enabled(False)  # Windows keeps it outside the home folder


def test_an_entry_for_another_install_counts_as_off(system, monkeypatch):
    login_item.set_enabled(True)
    monkeypatch.setattr(sys, "executable", "/moved/bin/python")
    assert not login_item.enabled()
    login_item.set_enabled(False)


@pytest.mark.linux
@pytest.mark.parametrize("switch", ["Hidden=true", "X-GNOME-Autostart-enabled=false"])
def test_an_entry_that_the_desktop_switched_off_counts_as_off(home, switch):
    login_item.set_enabled(True)
    (entry,) = entries(home)
    entry.write_text(f"{entry.read_text()}{switch}\n")
    assert not login_item.enabled()
    login_item.set_enabled(True)
    assert login_item.enabled()


@pytest.mark.linux
def test_an_unwritable_folder_is_named(home):
    (home / ".config").write_text("a file")
    with pytest.raises(HandrailError, match=r"\.config/autostart.*Check that"):
        login_item.set_enabled(True)


@pytest.mark.linux
def test_glib_reads_awkward_paths_back_unchanged(home, monkeypatch):
    if not shutil.which("gio"):
        pytest.skip("gio is missing. See docs/contributing.")
    python = home / AWKWARD.replace("%", "") / "python"
    python.parent.mkdir()
    python.write_text(
        f"#!{sys._base_executable}\nimport json, os, sys\n"
        "with open('draft', 'w') as file: json.dump(sys.argv, file)\nos.rename('draft', 'argv')"
    )
    python.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(python))
    monkeypatch.setenv("HANDRAIL_HOME", str(home / AWKWARD))
    login_item.set_enabled(True)

    subprocess.run(["gio", "launch", *entries(home)], cwd=home, check=True)

    wait_for((home / "argv").exists)
    argv = json.loads((home / "argv").read_text())
    assert [argv[0], *argv[-2:]] == [str(python), str(home / AWKWARD), "--background"]


@pytest.mark.posix
@pytest.mark.parametrize("moved", [True, False])
def test_the_command_starts_the_app_in_the_same_home(moved, home, handrail, monkeypatch):
    monkeypatch.setenv("HANDRAIL_HOME", str(home / "Zoë's files") if moved else "")
    with monkeypatch.context() as mac:
        mac.setattr(sys, "platform", "darwin")
        login_item.set_enabled(True)
    (file,) = (home / "Library" / "LaunchAgents").iterdir()
    job = plistlib.loads(file.read_bytes())
    assert job["RunAtLoad"]

    app = subprocess.Popen(
        job["ProgramArguments"], env={"HOME": str(home), "SSH_CONNECTION": "no display"}
    )
    handrail.started.append(app)

    assert wait_for(lambda: handrail.json("status")["pid"]) == app.pid

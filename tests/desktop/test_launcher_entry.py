import plistlib
import shutil
import subprocess
import sys

import pytest
from PIL import Image

from handrail_core.base import paths
from handrail_core.base.errors import HandrailError
from handrail_desktop import launcher_entry, starting
from support.app.program import wait_for


def files_in(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


@pytest.mark.usefixtures("system")
class TestEverySystem:
    def test_it_is_written_once_and_removed_whole(self, home):
        assert not launcher_entry.remove()
        launcher_entry.install()
        written = files_in(home)
        launcher_entry.install()
        assert files_in(home) == written != {}
        assert launcher_entry.remove()
        assert files_in(home) == {}

    def test_it_follows_a_moved_install(self, home, monkeypatch):
        launcher_entry.install()
        before = [file.read_bytes() for file in files_in(home)]
        monkeypatch.setattr(sys, "executable", str(home / "moved" / "python"))
        launcher_entry.install()
        assert [file.read_bytes() for file in files_in(home)] != before

    def test_each_handrail_home_has_its_own(self, home, monkeypatch):
        launcher_entry.install()
        monkeypatch.setenv("HANDRAIL_HOME", str(home / "other" / ".handrail"))
        assert not launcher_entry.remove()

    def test_naming_the_default_home_changes_nothing(self, monkeypatch):
        monkeypatch.delenv("HANDRAIL_HOME")
        launcher_entry.install()
        monkeypatch.setenv("HANDRAIL_HOME", str(paths.home()))
        assert launcher_entry.remove()

    def test_an_unwritable_folder_is_named(self):
        folder = launcher_entry.place().parent
        folder.parent.mkdir(parents=True, exist_ok=True)
        folder.write_text("a file")
        with pytest.raises(HandrailError, match=f"{folder.name}.*Check that"):
            launcher_entry.install()


@pytest.mark.linux
def test_the_desktop_file_starts_the_app_and_keeps_the_users_edits(handrail):
    if not shutil.which("gio"):
        pytest.skip("gio is missing. See docs/contributing.")
    launcher_entry.install()
    entry = launcher_entry.place()
    entry.write_text(f"{entry.read_text('utf-8')}Keywords=mine;\n", "utf-8")
    launcher_entry.install()
    assert "Keywords=mine;" in entry.read_text("utf-8")

    subprocess.run(["env", "-u", "HANDRAIL_HOME", "gio", "launch", entry], check=True)

    wait_for(lambda: handrail.json("status")["running"])
    handrail.run("stop")


@pytest.mark.posix
def test_the_mac_application_starts_the_app_and_ends(handrail, home, monkeypatch):
    monkeypatch.setenv("HANDRAIL_HOME", str(home / "Zoë's $files"))
    with monkeypatch.context() as mac:
        mac.setattr(sys, "platform", "darwin")
        launcher_entry.install()
        contents = launcher_entry.place() / "Contents"
    properties = plistlib.loads((contents / "Info.plist").read_bytes())
    with Image.open(contents / "Resources" / properties["CFBundleIconFile"]) as icon:
        assert (icon.format, icon.size) == ("ICNS", (1024, 1024))

    program = contents / "MacOS" / properties["CFBundleExecutable"]
    subprocess.run(program, env={"HOME": str(home), "SSH_CONNECTION": "no display"}, check=True)

    assert "has stopped" in handrail.run("stop").stdout


@pytest.mark.posix
def test_a_standalone_mac_application_is_never_touched(home, monkeypatch):
    monkeypatch.delenv("HANDRAIL_HOME")
    monkeypatch.setattr(sys, "platform", "darwin")
    python = launcher_entry.place() / "Contents" / "Resources" / "python"
    python.mkdir(parents=True)
    launcher_entry.install()
    assert not launcher_entry.remove()
    assert python.exists()
    assert files_in(home) == {}


def test_under_pythonw_the_app_moves_to_a_process_that_can_hold_a_console(handrail, monkeypatch):
    program, *rest = starting.command("serve")
    if sys.platform != "win32":
        as_pythonw = (
            "import os, sys; os.symlink(sys.executable, 'python.exe');"
            "sys.executable = os.path.abspath('pythonw.exe'); import handrail_desktop.__main__"
        )
        monkeypatch.setenv("PYTHONPATH", ":".join(filter(None, sys.path)))
        program, rest = sys.executable, ["-c", as_pythonw, "serve"]

    subprocess.run([program, *rest], cwd=paths.folder(), check=True, timeout=60)

    wait_for(lambda: handrail.json("status")["running"])
    handrail.run("stop")

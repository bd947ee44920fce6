"""API keys in a real GNOME Keyring, on a session bus of the test's own."""

import shutil
import subprocess
from contextlib import ExitStack, closing

import pytest

from handrail_core.base import paths
from support.app.program import wait_for

pytestmark = pytest.mark.linux

KEY = "dummy-key-for-the-keyring"
# It can start no other service, so the prompt to unlock a keyring fails as a dismissed one does.
BUS = """<busconfig>
  <type>session</type>
  <listen>unix:path={}</listen>
  <policy context="default">
    <allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>
  </policy>
</busconfig>"""


@pytest.fixture
def keyring(home, monkeypatch):
    """The user's default collection, unlocked. Handrail has to find the service by itself."""
    if not all(map(shutil.which, ("dbus-daemon", "gnome-keyring-daemon"))):
        pytest.skip("GNOME Keyring is not installed. See docs/contributing.")
    import secretstorage

    (run := home / "run").mkdir(mode=0o700)
    (run / "bus.conf").write_text(BUS.format(run / "bus"))
    monkeypatch.delenv("PYTHON_KEYRING_BACKEND")
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(run))
    with ExitStack() as stack:

        def start(*command):
            pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
            process = stack.enter_context(subprocess.Popen(command, text=True, **pipes))
            stack.callback(process.kill)
            return process

        bus = start("dbus-daemon", "--nofork", "--print-address", f"--config-file={run}/bus.conf")
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", bus.stdout.readline().strip())
        daemon = start("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
        daemon.stdin.write("dummy-password")
        daemon.stdin.close()
        connection = stack.enter_context(closing(secretstorage.dbus_init()))
        wait_for(lambda: secretstorage.check_service_availability(connection))
        yield secretstorage.Collection(connection)


def held(keyring):
    return [item.get_secret().decode() for item in keyring.get_all_items()]


def test_a_key_is_kept_there_alone_until_it_is_removed(keyring, handrail, system_one):
    use = ("classifier", "use", "custom", "--base-url", system_one.url, "--model", "judge")
    handrail.run(*use, "--api-key", "-", input=KEY)
    assert held(keyring) == [KEY]
    files = [path for path in paths.home().rglob("*") if path.is_file()]
    assert not [path for path in files if KEY.encode() in path.read_bytes()]

    system_one.keys.clear()
    handrail.run("classifier", "test")
    assert set(system_one.keys) == {f"Bearer {KEY}"}

    handrail.run("config", "set", "classifier.api_key", "")
    assert held(keyring) == []
    handrail.run("config", "set", "reflection.api_key", KEY)
    assert held(keyring) == [KEY]
    handrail.run("uninstall", "--purge")
    assert held(keyring) == []


def test_a_locked_keyring_is_named_and_nothing_is_done_behind_it(keyring, handrail):
    handrail.run("config", "set", "classifier.api_key", KEY)
    keyring.lock()
    for value in ("", "another-dummy-key"):
        refused = handrail.run("config", "set", "classifier.api_key", value, check=False)
        assert "keyring is locked" in refused.stderr
    assert handrail.json("config", "get", "classifier.api_key") == "{stored}"
    assert not list(paths.home().glob("keys/*"))
    assert "keyring is locked" in handrail.run("uninstall", "--purge").stdout

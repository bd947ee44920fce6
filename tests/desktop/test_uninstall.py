import shutil

import keyring
import pytest
from keyring.backend import KeyringBackend

from handrail_core import agents
from handrail_core.agents import connect
from handrail_core.base import paths
from handrail_core.guard import grants, pause
from handrail_core.runtime.data import forget, purge
from handrail_core.settings import file, known_secrets
from handrail_core.snapshots import manifests
from handrail_desktop import launcher_entry, login_item
from support.agents.configs import tree
from support.app.used_home import UsedHome

CONFIGS = {
    ".codex/hooks.json": '\ufeff{\r\n  "hooks": {"Stop": []}\r\n}',
    ".gemini/config/hooks.json": '{"mine": {} /* café */}\n',
    ".hermes/config.yaml": "# Mine\nplugins:\n  enabled: []\n",
}
STRANGERS = (
    "notes.txt",
    "logs/shop.log",
    "cache/a",
    "keys/stripe.api_key",
    "reflexes/mine.jsonl",
    "models/a/b",
    "demo/a",
    "run/a",
)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def test_it_leaves_the_agents_as_they_were_and_deletes_data_only_when_asked(home, handrail, chat):
    UsedHome(home, chat)
    for agent in agents.having("connect"):
        connect.folder(agent).mkdir(parents=True, exist_ok=True)
    write(home, CONFIGS)
    for folder in (".config/autostart", ".local/share/applications"):
        (home / folder).mkdir(parents=True)
    before = tree(home)
    handrail.run("connect")
    login_item.set_enabled(True)
    launcher_entry.install()
    file.update({"reflection.api_key": "a-key-to-keep"})
    known_secrets.remember("mine", "a secret of mine")
    forget.forget("shop.blog")
    grants.allow()
    pause.pause()
    app = handrail.serve()
    handrail.hook("claude-code", {"hook_event_name": "Stop", "session_id": "one"})

    assert "Your data and keys stay" in handrail.run("uninstall").stdout
    assert app.wait(15) == 0
    assert tree(home) == before
    assert handrail.json("activity", "--no-sync")["totals"]["tasks"] == 1

    (snapshot,) = manifests.listed()
    said = handrail.run("uninstall", "--purge").stdout
    assert f"  {snapshot.id}  " in said
    assert "~/shop/notes.txt" in said
    assert not paths.home().exists(), list(paths.home().rglob("*"))
    assert tree(home) == before


def test_a_hook_that_cannot_be_removed_holds_up_only_the_purge(home, handrail):
    for name in ("codex", "pi"):
        connect.folder(agents.get(name)).mkdir(parents=True)
        connect.connect(name)
    with (home / ".codex" / "hooks.json").open("a") as config:
        config.write("}")
    result = handrail.run("uninstall", "--purge", check=False)
    assert (result.returncode, "hooks.json, line" in result.stderr) == (1, True)
    assert "Disconnected Pi" in result.stdout
    assert connect.connected_at("codex")


@pytest.mark.parametrize("namesakes", [False, True])
def test_a_purge_spares_whatever_else_is_in_the_folder(home, chat, namesakes):
    UsedHome(home, chat)
    shutil.copytree(paths.home(), home / "demo")
    (home / "demo").rename(paths.home() / "demo")
    theirs = dict.fromkeys(STRANGERS, "theirs")
    if namesakes:
        theirs |= {"settings.toml": "[server]\nport = 1\n", "secrets.json": '{"token": "abc"}'}
    write(paths.home(), theirs)
    assert "is not Handrail's" in purge.purge()[-1]
    left = (path for path in paths.home().rglob("*") if path.is_file())
    assert {path.relative_to(paths.home()).as_posix(): path.read_text() for path in left} == theirs


def test_a_purge_empties_the_keyring_of_this_home_alone(monkeypatch):
    held = {("Handrail (/another/home)", "reflection.api_key"): "theirs"}

    class Ring(KeyringBackend):
        priority = 0

        def get_password(self, *name):
            return held.get(name)

        def set_password(self, service, name, key):
            held[service, name] = key

        def delete_password(self, *name):
            held.pop(name, None)

    monkeypatch.setattr(keyring.core, "_keyring_backend", Ring())
    file.update({"reflection.api_key": "first-key", "classifier.api_key": "second-key"})
    assert len(held) == 3
    assert purge.purge() == []
    assert list(held.values()) == ["theirs"]

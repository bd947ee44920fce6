import json
import shutil
import subprocess
import sys

import pytest
import yaml

from handrail_core import agents
from handrail_core.agents import connect
from handrail_core.agents.connect import changes, installed, json_text, status
from handrail_core.base.errors import ConnectError
from support.agents.configs import CONFIGS, configure, install, tree

NAMES = [agent.name for agent in agents.having("connect")]
SAVINGS = {
    "plain": lambda text: text,
    "bom and crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "no last line end": str.rstrip,
    "empty": lambda text: "",
}


@pytest.fixture(autouse=True)
def no_programs(monkeypatch):
    monkeypatch.setenv("PATH", "")


@pytest.mark.parametrize("name", NAMES)
def test_connecting_is_idempotent_and_disconnecting_leaves_nothing(name, home):
    install(name)
    before = tree(home)

    assert connect.connect(name)
    assert status.status(name).connected
    assert connect.connect(name) == []
    assert connect.disconnect(name)

    assert not status.status(name).connected
    assert tree(home) == before
    assert connect.disconnect(name) == []


@pytest.mark.parametrize("name", NAMES)
def test_an_agent_that_is_absent_is_not_connected(name, home):
    with pytest.raises(ConnectError, match="was not found"):
        connect.connect(name)
    assert tree(home) == {}


@pytest.mark.posix
def test_an_agent_is_found_by_its_program_alone(home, monkeypatch):
    (home / "codex").touch(mode=0o700)
    monkeypatch.setenv("PATH", str(home))
    before = tree(home)

    connect.connect("codex")
    assert (home / ".codex" / "hooks.json").exists()
    connect.disconnect("codex")

    assert tree(home) == before


@pytest.mark.posix
@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", CONFIGS)
def test_a_linked_config_is_backed_up_and_comes_back_byte_for_byte(name, saving, home):
    original = SAVINGS[saving](CONFIGS[name][1])
    link = configure(home, name, original)
    link.rename(home / "dotfile").chmod(0o664)
    link.symlink_to(home / "dotfile")
    before = tree(home)

    connect.connect(name)

    connected = (home / "dotfile").read_bytes().decode()
    remaining = iter(connected)
    assert all(character in remaining for character in original)
    assert "handrail" in connected
    backup = link.with_name(f"{link.name}.before-handrail")
    assert (backup.read_bytes().decode(), backup.stat().st_mode & 0o77) == (original, 0)

    connect.disconnect(name)
    assert tree(home) == before


def test_an_entry_in_toml_takes_the_files_own_line_ends(home, monkeypatch):
    monkeypatch.setattr(installed, "offers_mcp", lambda: True)
    config, original = install("codex") / "config.toml", b'\xef\xbb\xbf# Mine\r\nmodel = "x"\r\n'
    config.write_bytes(original)
    connect.connect("codex")
    assert b"[mcp_servers.handrail]\r\n" in config.read_bytes()
    assert b"\n" not in config.read_bytes().replace(b"\r\n", b"")
    connect.disconnect("codex")
    assert config.read_bytes() == original


@pytest.mark.parametrize("name", CONFIGS)
def test_edits_made_while_connected_survive_a_disconnect(name, home):
    config = configure(home, name)
    comment = "# Later\n" if name == "hermes" else "// Later\n"
    connect.connect(name)
    config.write_text(comment + config.read_text())

    connect.disconnect(name)

    assert config.read_text().startswith(comment)
    assert "handrail" not in config.read_text()
    assert "café" in config.read_text() or "notify-me" in config.read_text()


def test_a_config_that_hermes_saved_again_is_still_cleaned(home):
    config = configure(home, "hermes")
    connect.connect("hermes")
    config.write_text(yaml.dump(yaml.safe_load(config.read_text()) | {"theme": "dark"}))

    connect.disconnect("hermes")

    assert yaml.safe_load(config.read_text())["plugins"] == {"enabled": ["café"]}


def test_every_profile_is_connected(home):
    for profile in (".hermes/profiles/work", ".omp/profiles/work/agent", ".omp/agent"):
        (home / profile).mkdir(parents=True)
    (home / ".hermes/profiles/work/config.yaml").write_text("model: x\n")

    connect.connect("hermes")
    connect.connect("oh-my-pi")

    assert "handrail" in (home / ".hermes/profiles/work/config.yaml").read_text()
    assert (home / ".hermes/profiles/work/plugins/handrail/__init__.py").exists()
    assert (home / ".omp/profiles/work/agent/extensions/handrail-omp.js").exists()


@pytest.mark.parametrize("name", CONFIGS)
def test_a_broken_config_is_refused_by_line_and_holds_up_no_other_agent(name, home, handrail):
    config = configure(home, name, '{\n  "a": 1,\n  "b": ]\n}\n')
    install("pi")
    before = tree(config.parent)

    result = handrail.run("connect", check=False)

    assert result.returncode == 1
    assert f"{config}, line 3:" in result.stderr
    assert tree(config.parent) == before
    rows = {row["agent"]: row for row in handrail.json("agents")}
    assert (rows["pi"]["connected"], rows[name]["connected"]) == (True, False)
    assert "line 3" in rows[name]["problem"]
    assert "Pi is disconnected" in handrail.run("disconnect").stdout


@pytest.mark.posix
def test_a_dry_run_shows_the_change_but_no_key_and_writes_nothing(home, handrail):
    configure(home, "hermes")
    before = tree(home)

    shown = handrail.run("connect", "--dry-run").stdout

    assert "Edit ~/.hermes/config.yaml" in shown
    assert "+  - handrail" in shown
    assert "Zx81kQ92" not in shown
    assert tree(home) == before


def test_a_change_that_fails_halfway_is_taken_back(home):
    config = configure(home, "codex")
    plan = connect.plan_connect("codex")
    config.write_text('{"hooks": {}}')
    before = tree(home)

    with pytest.raises(ConnectError, match="another program has just changed it"):
        changes.apply(plan)

    assert tree(home) == before


@pytest.mark.parametrize("name", NAMES)
def test_a_move_refreshes_our_files_and_no_file_of_the_users(name, home, monkeypatch):
    install(name)
    theirs = {c.path: c.after for c in connect.connect(name) if c.kind == "theirs"}
    monkeypatch.setattr(sys, "executable", "/moved/bin/python")
    assert f"handrail connect {name}" in status.status(name).problem

    connect.refresh()

    assert connect.plan_connect(name) == []
    assert any(b"/moved/bin/python" in (content or b"") for *_, content in tree(home).values())
    assert {path: path.read_text() for path in theirs} == theirs


def test_a_refresh_takes_no_agent_from_another_handrail_and_revives_none(home, monkeypatch):
    for name in ("pi", "claude-code"):
        install(name)
        connect.connect(name)
    shutil.rmtree(home / ".claude" / "skills")
    connect.refresh()
    assert not status.status("claude-code").connected
    shim = home / ".pi/agent/extensions/handrail.js"
    before = shim.read_text()

    monkeypatch.setenv("HANDRAIL_HOME", str(home / "demo"))
    connect.refresh()

    assert shim.read_text() == before


def test_a_folder_that_a_shell_variable_named_is_remembered(home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    install("claude-code")
    connect.connect("claude-code")
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")

    assert status.status("claude-code").connected
    connect.disconnect("claude-code")
    assert list((home / "work").iterdir()) == []


@pytest.mark.parametrize(
    ("name", "place", "text", "tool"),
    [
        ("claude-code", "plugins/agent-reflex/README.md", "", "agent-reflex"),
        ("opencode", "opencode.jsonc", '{"plugin": ["github:x/agent-reflex"]}', "agent-reflex"),
        ("oh-my-pi", "../plugins/package.json", '{"omp-reflect": "1"}', "omp-reflect"),
    ],
)
def test_an_overlapping_tool_is_noticed(name, place, text, tool):
    file = install(name) / place
    assert status.status(name).notices == []
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)

    assert status.status(name).notices[0].startswith(f"{tool} is installed too")


@pytest.mark.parametrize(
    ("name", "file", "text", "advice"),
    [
        ("qwen-code", "settings.json", '// Off\n{"disableAllHooks": true}', "disableAllHooks"),
        ("hermes", "config.yaml", "plugins: {disabled: [handrail]}", "plugins enable"),
        ("codex", "config.toml", "", "trust"),
        ("codex", "hooks.json", "\ufeff{}", "byte order mark at line 1"),
        ("codex", "hooks.json", "\n// Mine\n{}", "comment or last comma at line 2"),
        ("codex", "hooks.json", '{"mine": 1}', "the key 'mine'"),
    ],
)
def test_an_agent_that_would_skip_the_hook_says_what_to_do(name, file, text, advice):
    (install(name) / file).write_text(text)
    connect.connect(name)
    assert advice in status.status(name).problem


@pytest.mark.posix
@pytest.mark.parametrize("gone", ["nothing", "python", "launcher"])
def test_a_hook_line_works_from_an_odd_path_and_succeeds_once_handrail_is_gone(
    gone, home, monkeypatch
):
    odd = home / "Jo's $files é"
    monkeypatch.setenv("HOME", str(odd))
    monkeypatch.setenv("HANDRAIL_HOME", str(odd / "handrail home"))
    if gone == "python":
        monkeypatch.setattr(sys, "executable", str(home / "deleted" / "python"))
    install("antigravity")
    connect.connect("antigravity")
    if gone == "launcher":
        shutil.rmtree(odd / ".gemini/config/handrail")
    hooks = json_text.load((odd / ".gemini/config/hooks.json").read_text())
    line = hooks["handrail"]["Stop"][0]["command"]

    payload = json.dumps({"conversationId": "c"}).encode()
    result = subprocess.run(line, shell=True, input=payload, capture_output=True, env={})

    assert (result.returncode, result.stdout) == (0, b"")
    assert bool(status.status("antigravity").last_event_at) == (gone == "nothing")


def test_the_app_refreshes_the_installed_files_when_it_starts(home, handrail):
    install("pi")
    connect.connect("pi")
    (home / ".pi/agent/extensions/handrail.js").write_text("// From an older Handrail")

    handrail.serve()

    assert connect.plan_connect("pi") == []


def test_a_hook_that_joined_our_entry_stays_and_keeps_its_trust(home):
    file = configure(home, "codex", "{}")
    connect.connect("codex")
    config, theirs = json.loads(file.read_text()), {"type": "command", "command": "say done"}
    config["hooks"]["SubagentStop"] = json.loads(json.dumps(config["hooks"]["Stop"]))
    config["hooks"]["Stop"][0]["hooks"].append(theirs)
    file.write_text(json.dumps(config))
    record = "[hooks.state.'{}:stop:0:{}']\ntrusted_hash = '{}'\n".format
    trust = file.with_name("config.toml")
    trust.write_text(record(file, 0, "ours") + record(file, 1, "theirs"))

    assert connect.connect("codex") == []
    connect.disconnect("codex")

    assert json.loads(file.read_text()) == {"hooks": {"Stop": [{"hooks": [theirs]}]}}
    assert trust.read_text() == record(file, 0, "theirs")


def test_keys_made_for_us_go_even_if_the_file_was_saved_again(home):
    config, hooks = configure(home, "hermes", "model: a\n"), install("codex") / "hooks.json"
    for name in ("hermes", "codex"):
        connect.connect(name)
    config.write_text(config.read_text() + "theme: dark\n")
    hooks.write_text(json.dumps(json.loads(hooks.read_text())))

    for name in ("hermes", "codex"):
        connect.disconnect(name)

    assert config.read_text() == "model: a\ntheme: dark\n"
    assert not hooks.exists()


def test_a_users_file_with_our_name_is_neither_replaced_nor_removed():
    (folder := install("pi") / "extensions").mkdir()
    (folder / "handrail.js").write_text("// mine")
    with pytest.raises(ConnectError, match="not Handrail's file"):
        connect.connect("pi")
    assert not status.status("pi").connected
    assert connect.disconnect("pi") == []
    assert (folder / "handrail.js").read_text() == "// mine"


@pytest.mark.posix
def test_a_broken_link_is_named():
    (install("claude-code") / "skills").symlink_to("../dotfiles/skills")
    with pytest.raises(ConnectError, match=r"is a link to \.\./dotfiles/skills, which is missing"):
        connect.connect("claude-code")


def test_a_damaged_file_of_ours_is_mended():
    shim = install("pi") / "extensions" / "handrail.js"
    connect.connect("pi")
    written = shim.read_text("utf-8")
    shim.write_text(written, "utf-16")
    connect.connect("pi")
    assert shim.read_text("utf-8") == written

"""Each link is really broken, and the doctor must name that link and no other."""

import json
import shutil
import signal
import sqlite3
import sys
import webbrowser
from contextlib import closing

import pytest

from handrail_core import agents
from handrail_core.agents import connect, readers
from handrail_core.agents.calls import last_call
from handrail_core.base import paths
from handrail_core.findings import model
from handrail_core.history import importer
from handrail_core.models.classifier.builtin import model_files
from handrail_core.runtime import doctor
from handrail_core.runtime.doctor import hooks
from handrail_core.store import database
from handrail_desktop import doctor as desktop_doctor
from handrail_desktop import instance
from support.app.program import wait_for
from support.logs.transcript import Transcript
from support.models.system_one_server import install_minilm
from support.window.desktop import desktop, require_webkit

NAMES = [agent.name for agent in agents.having("connect")]


def examined():
    return {check.name: check for check in desktop_doctor.examine()}


def faults():
    found = {name: check for name, check in examined().items() if check.state == "fault"}
    assert all(check.detail and check.fix for check in found.values())
    return {name: f"{check.detail} {check.fix}" for name, check in found.items()}


def connected(name):
    folder = connect.folder(agents.get(name))
    folder.mkdir(parents=True, exist_ok=True)
    connect.connect(name)
    return list(agents.connector(name).files(folder))


def hook(name, app_running=False):
    return hooks.check(doctor.Link(name, name), app_running)


def test_nothing_set_up_is_no_fault_and_a_fault_sets_the_exit_status(handrail):
    assert "Nothing is broken." in handrail.run("doctor").stdout
    assert not paths.database_file().exists()
    paths.folder()
    paths.settings_file().write_text("[reflexes]\ngaurd = true\n")
    result = handrail.run("doctor", "--json", check=False)
    report = json.loads(result.stdout)
    (fault,) = [check for check in report["checks"] if check["state"] == "fault"]
    assert (result.returncode, report["ok"], fault["name"]) == (1, False, "settings")
    assert "line 2" in fault["detail"]


@pytest.mark.posix
def test_every_hook_reaches_the_app_with_no_trace_until_its_socket_or_the_app_fails(
    handrail, monkeypatch
):
    for name in NAMES:
        connected(name)
    app = handrail.serve()

    def all_answered():  # on a busy machine, an app that has just started may miss a deadline
        found = examined()
        details = [found[name].detail for name in NAMES if name != "codex"]
        return all("answered by the app" in one for one in details) and found

    found = wait_for(all_answered, 90)
    assert "trust" in found["codex"].fix
    assert found["app"].state == "ok"
    assert not any(map(last_call.read, NAMES))
    assert not (paths.home() / "guard").exists()

    for name in set(NAMES) - {"claude-code"}:
        connect.disconnect(name)
    (paths.home() / "run" / "hook.sock").unlink()
    assert "cannot reach the running app" in faults()["claude-code"]
    connect.disconnect("claude-code")
    monkeypatch.setattr(instance, "ANSWER_SECONDS", 0.2)
    app.send_signal(signal.SIGSTOP)
    try:
        assert list(faults()) == ["app"]
    finally:
        app.kill()


@pytest.mark.parametrize("name", ["claude-code", "qwen-code", "pi", "hermes"])
def test_a_hook_whose_python_has_gone_and_one_that_was_deleted(name):
    files = connected(name)
    assert "answered by the guard alone" in hook(name).detail
    for path in files:
        path.write_text(path.read_text().replace(sys.executable, "/gone/python"))
    broken = hook(name)
    assert (broken.state, broken.fix) == ("fault", f"Run `handrail connect {name}`.")
    assert broken.detail.startswith("Its hook does not reach Handrail, so nothing is guarded.")
    for path in files:
        path.unlink()
    assert "has gone" in hook(name).detail


def test_a_shim_is_tried_through_its_client_where_no_runtime_is_on_the_path(monkeypatch):
    connected("opencode")
    monkeypatch.setenv("PATH", "")
    assert hook("opencode").state == "ok"


def test_hooks_that_are_switched_off_or_that_call_another_handrail(home, monkeypatch):
    connected("claude-code")
    (home / ".claude" / "settings.json").write_text('{"disableAllHooks": true}')
    assert "disableAllHooks" in hook("claude-code").detail
    monkeypatch.setenv("HANDRAIL_HOME", str(home / "other"))
    assert "calls the Handrail in" in hook("claude-code").detail


def test_a_database_that_is_locked_or_damaged_deep_inside_and_a_folder_that_is_a_file(
    home, monkeypatch
):
    Transcript(home).tasks(3)
    importer.sync(readers())
    assert examined()["database"].detail.startswith("3 requests")
    monkeypatch.setattr(database, "BUSY_SECONDS", 0)
    with closing(sqlite3.connect(paths.database_file())) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "Close any other program" in faults()["database"]
    with paths.database_file().open("r+b") as file:
        file.seek(10 * 16384)
        file.write(b"\xff" * 16384)
    assert list(faults()) == ["database"]
    shutil.rmtree(paths.home())
    paths.home().touch()
    assert "folder" in faults()


def test_the_built_in_classifier_whole_and_damaged():
    install_minilm()
    assert examined()["classifier"].state == "ok"
    tokenizer = model_files.folder() / "tokenizer.json"
    tokenizer.unlink()
    tokenizer.write_text("{")
    assert "classifier download" in faults()["classifier"]


def test_servers_that_answer_and_then_do_not(system_one, chat):
    system_one.choose()
    chat.pages["/v1/models"] = (200, {"data": [{"id": "smol"}]})
    model.pin("openai-compatible/smol", chat.url)
    settings = paths.settings_file().read_bytes()
    assert [examined()[name].state for name in ("classifier", "reflection")] == ["warning", "ok"]
    assert (chat.bodies, paths.settings_file().read_bytes()) == ([], settings)
    system_one.override = lambda body: (401, {})
    chat.pages["/v1/models"] = (401, {})
    found = faults()
    assert list(found) == ["classifier", "reflection"]
    assert all("key" in text for text in found.values())
    chat.close()
    assert "did not answer" in faults()["reflection"]


def test_the_tray_and_the_window_on_a_real_desktop(home, monkeypatch):
    require_webkit()
    link = doctor.Link("desktop", "Desktop")
    with desktop(home, monkeypatch) as screen:
        assert "No panel" in desktop_doctor._check_tray(link).detail
        screen.start_panel()
        wait_for(lambda: desktop_doctor._check_tray(link).state == "ok")
        assert desktop_doctor._check_window(link).state == "ok"
    monkeypatch.setattr(webbrowser, "_tryorder", [])  # the screen has gone; so has any browser
    assert desktop_doctor._check_window(link).state == "fault"

"""The running app, through the command line."""

import os
import signal
import threading

import pytest

from handrail_core.base import paths
from handrail_core.findings import model
from handrail_desktop import watcher
from support.app.program import api, wait_for
from support.logs.agent_logs import column, install
from support.logs.transcript import Transcript


def tasks_shown(link):
    return api(link, "activity/summary")["totals"]["tasks"]


@pytest.mark.posix
def test_with_no_display_it_serves_and_a_second_launch_prints_the_link(handrail):
    assert handrail.json("status") == {"running": False, "pid": None}
    app = handrail.serve("--background")
    assert handrail.json("status") == {"running": True, "pid": app.pid}
    assert app.link in handrail.run().stdout
    assert handrail.run("open", "--print").stdout.strip() == app.link
    assert "already running" in handrail.run("serve", check=False).stderr
    handrail.run("stop")
    assert app.wait(timeout=10) == 0
    assert handrail.json("status")["running"] is False


def test_open_starts_the_app_when_it_is_not_running(handrail):
    try:
        assert api(handrail.run("open", "--print").stdout.strip(), "status")["demo"] is False
    finally:
        assert "has stopped" in handrail.run("stop").stdout


def test_a_killed_app_is_not_running_and_starts_again(handrail):
    app = handrail.serve()
    app.kill()
    app.wait()
    assert handrail.json("status")["running"] is False
    assert api(handrail.serve().link, "status")["welcomed"] is False


def test_new_activity_shows_without_being_asked_for(home, handrail):
    link = handrail.serve().link
    wait_for(lambda: api(link, "status")["work"]["importing"] is None)
    log = Transcript(home).task()  # the agent's folder did not exist at the start
    wait_for(lambda: tasks_shown(link) == 1)
    log.task()
    wait_for(lambda: tasks_shown(link) == 2)
    Transcript(home / "staging", "two").task().path.parent.rename(log.path.parent / "moved")
    wait_for(lambda: tasks_shown(link) == 3)


def test_reflect_daily_is_for_that_process_only(home, handrail, chat):
    Transcript(home).tasks(8)
    model.pin("openai-compatible/smol", chat.url)
    handrail.serve("serve", "--reflect-daily")
    wait_for(lambda: handrail.json("reflect", "show"))
    assert handrail.json("reflect", "status")["auto"] is False
    assert len(chat.bodies) == 1


@pytest.mark.posix
@pytest.mark.parametrize("how", [signal.SIGTERM, getattr(signal, "SIGKILL", None)])
def test_quitting_during_a_reflection_records_aborted(home, handrail, chat, how):
    Transcript(home).task()
    model.pin("openai-compatible/smol", chat.url)
    chat.gate.clear()
    app = handrail.serve("--reflect-daily")
    wait_for(lambda: chat.bodies)
    app.send_signal(how)
    wait_for(lambda: column("SELECT status FROM attempt") == ["aborted"])
    wait_for(lambda: column("SELECT pid FROM lease") == [])


def test_a_mistake_in_the_settings_does_not_stop_the_app(home, handrail):
    Transcript(home).task()
    (paths.folder() / "settings.toml").write_text("[reflexes]\nguard = maybe\n")
    link = handrail.serve().link
    assert "line 2" in api(link, "status")["settings_problem"]
    wait_for(lambda: tasks_shown(link) == 1)


def test_a_damaged_database_is_reported_and_the_app_stays_up(handrail):
    (paths.folder() / "handrail.sqlite").write_bytes(b"damaged" * 1000)
    link = handrail.serve().link
    assert "cannot be used" in api(link, "activity/summary")["error"]
    assert "cannot be used" in wait_for(lambda: api(link, "status")["work"]["problem"])


def test_the_demo_is_labelled_and_apart_from_the_users_data(home, handrail):
    install("claude-code/home", home)
    demo = handrail.serve("demo")
    assert api(demo.link, "status")["demo"] is True
    projects = api(demo.link, "activity/summary")["by"]["project"]
    assert projects
    assert all(name.startswith("sample-") for name in projects)
    assert handrail.json("activity")["totals"]["requests"] == 24
    handrail.run("stop")
    assert demo.wait(timeout=10) == 0


@pytest.mark.posix
def test_every_file_of_ours_is_owner_only(home, handrail):
    Transcript(home).task()
    link = handrail.serve().link
    handrail.run("config", "set", "reflection.api_key", "private")
    wait_for(lambda: tasks_shown(link) == 1)
    open_to_others = [path for path in paths.home().rglob("*") if path.stat().st_mode & 0o077]
    assert open_to_others == []


@pytest.mark.linux
def test_a_signal_that_reaches_another_thread_still_ends_the_app(handrail):
    app = handrail.serve()
    threads = sorted(map(int, os.listdir(f"/proc/{app.pid}/task")))
    os.kill(threads[1], signal.SIGTERM)  # given a thread's id, Linux tries that thread first
    assert app.wait(30) == 0


def test_a_log_from_just_before_the_watch_began_is_looked_for(home, monkeypatch):
    monkeypatch.setattr(watcher, "LOOK_AROUND_MILLISECONDS", 50)
    Transcript(home).task()
    asked = threading.Event()
    watching = watcher.Watcher(lambda places: None, asked.set)
    watching.start()
    try:
        assert asked.wait(30)
    finally:
        watching.close()

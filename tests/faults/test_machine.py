"""A full disk, what a dead app leaves behind, and odd home folders."""

import contextlib
import os
import resource
import socket
import threading

import pytest

from handrail_core import agents
from handrail_core.agents import connect
from handrail_core.base import paths
from handrail_core.contracts import transport
from handrail_core.snapshots import manifests
from handrail_core.snapshots.undo import undo
from handrail_core.store import backups
from handrail_desktop import instance
from support.agents.configs import configure, install, tree
from support.agents.real_agents import make_project
from support.app.faults import app_answers, ask_hook, disk_full_at, guard_is_right
from support.app.program import api, wait_for
from support.logs.agent_logs import column
from support.logs.transcript import Transcript

LONG = "long" * 25


def test_with_a_full_disk_the_hook_still_stops_and_promises_no_undo(project):
    assert ask_hook(project, "ls > files.txt", **disk_full_at(0)) == ""
    wait_for(lambda: "no undo" in ask_hook(project, "rm notes.txt", **disk_full_at(0)))
    assert manifests.listed() == []


def test_the_app_starts_and_stops_on_a_full_disk(project, handrail):
    app = handrail.spawn("serve", **disk_full_at(0))
    assert wait_for(instance.find).pid == app.pid
    wait_for(lambda: "no undo" in (app_answers(project) or ""))
    assert instance.stop(paths.home())
    assert instance.find() is None


def test_disconnecting_needs_no_room_on_the_disk(home, handrail):
    install("claude-code")
    before = tree(home)
    connect.connect("claude-code")
    handrail.run("disconnect", **disk_full_at(0))
    assert tree(home) == before


@pytest.mark.linux
def test_the_app_guards_while_the_disk_is_full_and_catches_up_after(home, project, handrail):
    app = handrail.serve()
    wait_for(backups.listed)
    resource.prlimit(app.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    wait_for(lambda: "No copy could be made" in (app_answers(project) or ""))
    Transcript(home).task()
    instance.find().ask("activity/sync")
    wait_for(lambda: "free space" in api(app.link, "status")["work"]["problem"])

    resource.prlimit(app.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    wait_for(lambda: "handrail undo" in (app_answers(project) or ""))
    wait_for(lambda: column("SELECT count(*) FROM task") == [1])


def test_connecting_on_a_full_disk_changes_nothing(home, handrail):
    configure(home, "hermes")
    before = tree(home)
    failed = handrail.run("connect", "hermes", check=False, **disk_full_at(2000))
    assert "cannot be changed" in failed.stderr
    assert tree(home) == before


def test_what_a_dead_app_left_holds_up_neither_the_guard_nor_the_next_start(project, handrail):
    with socket.socket(socket.AF_UNIX) as dead:
        dead.bind(str(paths.folder("run") / "hook.sock"))
    (paths.folder("run") / "app.json").write_bytes(bytes(40))
    assert guard_is_right(project)
    assert instance.find() is None
    (stalled := paths.folder("run") / "stalled").touch()

    handrail.serve()

    assert not stalled.exists()
    assert wait_for(lambda: app_answers(project))


def obeying(connection):
    body = b'{"hookSpecificOutput": {"permissionDecision": "allow"}}'
    connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))


def dripping(connection):
    while not threading.Event().wait(0.01):
        connection.sendall(b".")


@pytest.mark.parametrize("manner", [obeying, dripping])
def test_a_stranger_on_our_old_port_learns_nothing_and_decides_nothing(
    manner, home, project, handrail, monkeypatch
):
    monkeypatch.setenv("HANDRAIL_HOME", str(home / LONG))
    monkeypatch.setenv("SOME_TOKEN", "private-token")
    received = []

    def stranger():
        with contextlib.suppress(OSError):  # the server is closed
            while True:
                with server.accept()[0] as connection, contextlib.suppress(OSError):
                    received.append(connection.recv(1 << 16))
                    manner(connection)
                    received.extend(iter(lambda: connection.recv(1 << 16), b""))

    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        (paths.folder("run") / "hook.tcp").write_text(f"{port} private-hook-key")
        instance.announce(instance.Instance(os.getpid(), port, "private-window-key", True))
        threading.Thread(target=stranger, daemon=True).start()
        assert guard_is_right(project)
        assert not instance.stop(paths.home())
        assert instance.find() is None
        wait_for(lambda: b"".join(received).count(b"POST ") >= 2)
        server.shutdown(socket.SHUT_RDWR)

    seen = b"".join(received)
    assert seen.count(b"POST ") == seen.count(b"POST /hook-challenge ") == 2
    assert b"private" not in seen
    assert b"notes.txt" not in seen


@pytest.mark.parametrize("ending", ["", LONG], ids=["short", "too long for a socket"])
def test_a_home_with_spaces_and_other_alphabets(ending, home, handrail, monkeypatch):
    odd = home / f"Zoë O'Néil 日本 #1 100%{ending}"
    monkeypatch.setenv("HOME", str(odd))
    monkeypatch.delenv("HANDRAIL_HOME")
    monkeypatch.delenv("LANG")  # as at login
    project = make_project(odd)
    Transcript(odd).task()
    names = [agent.name for agent in agents.having("connect")]
    before = [install(name) for name in names] and tree(odd)
    for name in names:
        connect.connect(name)
    assert guard_is_right(project)

    handrail.serve()

    assert (transport.socket_path(str(paths.home())) is None) == bool(ending)
    wait_for(lambda: "handrail undo" in (app_answers(project) or ""))
    (project / "notes.txt").unlink()
    assert undo(cwd=project).restored == [str(project / "notes.txt")]
    wait_for(backups.listed)
    assert column("SELECT count(*) FROM task") == [1]
    for name in names:
        connect.disconnect(name)
    assert {path for path in tree(odd) if not paths.home().is_relative_to(path)} <= before.keys()

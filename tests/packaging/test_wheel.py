"""Installed from a wheel or a git URL, with the source gone, Handrail is the same working app."""

import json
import os
import re
import shutil
import sys
import zipfile

import httpx
import pytest

from support.app.program import ROOT, SAMPLES, Handrail, wait_for
from support.installs.install import UV, copy_checkout, run, use_downloaded_wheels

SAMPLE = SAMPLES / "claude-code"
LOGGED = json.loads((SAMPLE / "expected.json").read_text())["recoverable_from_logs"]


@pytest.fixture
def source(home, monkeypatch):
    use_downloaded_wheels(home, monkeypatch)
    monkeypatch.setenv("UV_PYTHON", sys._base_executable)
    monkeypatch.setenv("UV_TOOL_BIN_DIR", str(home / "bin"))
    monkeypatch.chdir(home)
    return copy_checkout(home / "source")


def build(source):
    """Through the source archive, as a release is built."""
    run(UV, "build", source)
    return next(source.glob("dist/*.whl"))


def pip_from_wheel(source, home):
    run(sys._base_executable, "-m", "venv", home / "env")
    pins = ("-c", source / "constraints.txt")  # as packaging/start has them
    run(home / "env" / "bin" / "pip", "install", "--no-compile", *pins, build(source))
    return home / "env" / "bin" / "handrail"


def uv_tool_from_wheel(source, home):
    run(UV, "tool", "install", build(source))
    return home / "bin" / "handrail"


def uv_tool_from_git(source, home):
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    for step in (["init"], ["add", "."], [*author, "commit", "-m", "Everything"]):
        run("git", *step, cwd=source)
    run(UV, "tool", "install", f"git+{source.as_uri()}")
    return home / "bin" / "handrail"


@pytest.fixture(
    params=[
        pytest.param(pip_from_wheel, marks=pytest.mark.thorough),
        uv_tool_from_wheel,
        uv_tool_from_git,
    ]
)
def installed(request, source, home):
    program = Handrail([request.param(source, home)])
    shutil.rmtree(source)
    yield program
    program.end_all()


def test_the_wheel_holds_every_file_of_the_packages_and_no_more(source):
    with zipfile.ZipFile(build(source)) as wheel:
        held = {name for name in wheel.namelist() if not re.match(r"handrail-.*-info/", name)}
    files = [path for path in source.glob("*/handrail_*/**/*") if path.is_file()]
    assert held == {"/".join(path.relative_to(source).parts[1:]) for path in files}
    assert "handrail_web/static/index.html" in held


def test_it_imports_history_and_serves_its_page_and_hook(installed, home):
    shutil.copytree(SAMPLE / "home", home, dirs_exist_ok=True)
    app = installed.serve()
    address, key = re.fullmatch(r"(.*)/#.*key=(.*)", app.link).groups()

    def totals():  # as imported by the app's own child process
        return installed.json("activity", "--no-sync")["totals"]

    wait_for(lambda: totals()["output_tokens"] == LOGGED["output"], seconds=90)
    assert totals()["requests"] == LOGGED["requests"]

    with httpx.Client(base_url=address, headers={"Authorization": f"Bearer {key}"}) as client:
        page = client.get("/").raise_for_status()
        parts = re.findall(r'(?:src|href)="([^"#]+)"', page.text)
        assert {os.path.splitext(part)[1] for part in parts} >= {".js", ".css", ".svg"}
        for part in parts:
            client.get(part).raise_for_status()
        assert str(LOGGED["cache_read"]) in client.get("/api/activity/summary").text

    project = home / "project"
    run("git", "init", project)
    (project / "notes.txt").write_text("only here")
    event = json.loads((SAMPLE / "hooks/PreToolUse-shell.json").read_text())
    event |= {"cwd": str(project), "tool_input": {"command": "rm notes.txt"}}
    assert "notes.txt" in installed.hook("claude-code", event)
    assert str(ROOT) not in json.dumps(installed.json("agents"))

    installed.run("stop")
    assert app.wait(30) == 0

"""The bundle, in an awkward folder, with no Python on the PATH. `tests/run bundle` runs these."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import anyio
import httpx
import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from support.agents.real_agents import REAL_AGENTS, explains_stop, make_project, save
from support.agents.scripted_model import ScriptedModel
from support.app.program import ROOT, SAMPLES, Handrail, wait_for
from support.installs import bundle
from support.models.system_one_server import minilm_folder
from support.window.desktop import desktop, require_webkit

pytestmark = pytest.mark.bundle

SAMPLE = SAMPLES / "claude-code"
LOGGED = json.loads((SAMPLE / "expected.json").read_bytes())["recoverable_from_logs"]


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    assert bundle.archive(), "run packaging/bundle"
    folder = tmp_path_factory.mktemp("bundle")
    yield bundle.unpack(folder / "Zoë's apps")
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture(scope="module")
def path_without_python(tmp_path_factory):
    if sys.platform == "win32":
        system = Path(os.environ["SYSTEMROOT"], "System32")
        return os.pathsep.join([str(system), str(Path(shutil.which("git")).parent)])
    folder = tmp_path_factory.mktemp("bin")
    programs = {path.name: path for name in ("/bin", "/usr/bin") for path in Path(name).iterdir()}
    for name, path in programs.items():
        if not name.startswith("python"):
            (folder / name).symlink_to(path)
    return str(folder)


@pytest.fixture
def handrail(command, path_without_python, home, monkeypatch):
    save(home / "theirs" / "click.py", "raise SystemExit('a package of the user was loaded')")
    monkeypatch.setenv("PYTHONPATH", str(home / "theirs"))
    monkeypatch.setenv("PATH", path_without_python)
    monkeypatch.chdir(home / "theirs")
    assert not shutil.which("python3")
    if sys.platform != "win32":
        (home / "handrail").symlink_to(command)
    program = Handrail([command if sys.platform == "win32" else home / "handrail"])
    yield program
    program.run("stop")
    program.end_all()


def event(name, project, **fields):
    recorded = json.loads((SAMPLE / "hooks" / f"{name}.json").read_bytes())
    return recorded | {"cwd": str(project), **fields}


def test_it_imports_history_and_serves_its_page(handrail, home):
    shutil.copytree(SAMPLE / "home", home, dirs_exist_ok=True)
    address, key = re.fullmatch(r"(.*)/#.*key=(.*)", handrail.serve().link).groups()

    def totals():  # as imported by the app's own child process
        return handrail.json("activity", "--no-sync")["totals"]

    wait_for(lambda: totals()["output_tokens"] == LOGGED["output"], seconds=90)
    assert totals()["cost_usd"] > 0
    with httpx.Client(base_url=address, headers={"Authorization": f"Bearer {key}"}) as client:
        for part in re.findall(r'(?:src|href)="([^"#]+)"', client.get("/").raise_for_status().text):
            client.get(part).raise_for_status()
        assert str(LOGGED["cache_read"]) in client.get("/api/activity/summary").text
    assert not (home / ".handrail" / "logs" / "handrail.log").exists()


def test_its_hook_guards_with_the_app_stopped_and_checks_edits_with_it_running(handrail, home):
    project = make_project(home)
    harmful = event("PreToolUse-shell", project, tool_input={"command": "rm notes.txt"})
    assert explains_stop(handrail.hook("claude-code", harmful))
    handrail.serve()
    assert explains_stop(handrail.hook("claude-code", harmful))

    def warns_of_a_broken_edit():  # by way of the syntax worker, which may start late
        file = project / f"{os.urandom(4).hex()}.go"
        file.write_text("package main\nfunc main() {\n")
        call = {"tool_name": "Write", "tool_input": {"file_path": str(file)}}
        edited = event("PostToolUse-shell", project, **call, tool_response={"type": "create"})
        return "syntax error" in handrail.hook("claude-code", edited)

    wait_for(warns_of_a_broken_edit)
    handrail.run("doctor")


def test_its_classifier_runs(handrail, home):
    save(home / "skills/slides/SKILL.md", "---\ndescription: Build PowerPoint decks.\n---\n")
    handrail.run("classifier", "use", "builtin", "--folder", minilm_folder())
    found = handrail.json("classify", "Make a presentation", "--skills", home / "skills")
    assert found["skills"] == ["slides"]


def test_its_mcp_server_answers(handrail, home):
    python = handrail.json("agents")[0]["hook_command"][0]
    arguments = ["-I", "-m", "handrail_core.hooks.mcp_server", str(home / ".handrail"), "codex"]

    async def name():
        server = StdioServerParameters(command=python, args=arguments)
        with (home / "errors").open("w") as errors:
            async with stdio_client(server, errors) as streams, ClientSession(*streams) as session:
                return (await session.initialize()).server_info.name

    assert anyio.run(name) == "handrail"


def test_its_notices_name_every_package_and_hold_the_lgpl(command):
    folder = command.parents[1]
    notices = (folder / "THIRD-PARTY-NOTICES.txt").read_text("utf-8")
    (packages,) = folder.rglob("site-packages")
    for info in packages.glob("*.dist-info"):
        name, version = info.stem.split("-")
        assert re.search(rf"(?im)^{name.replace('_', '.')} {re.escape(version)}: \w", notices)
    for text in ("GNU LESSER GENERAL PUBLIC LICENSE", "preact.LICENSE", "\nopenssl ", "\npython "):
        assert text in notices
    assert not [*folder.glob("python/lib/*readline*")]  # which is under the GPL


@pytest.mark.linux
@pytest.mark.parametrize("name", ["claude-code", "codex", "pi", "hermes"])
def test_it_guards_a_real_agent_with_the_app_running_and_stopped(name, handrail, home):
    if missing := REAL_AGENTS[name].missing():
        pytest.skip(f"{', '.join(missing)} is not installed. Run tests/setup/agents.py.")
    model = ScriptedModel()
    agent = REAL_AGENTS[name](home, model)
    handrail.run("connect", name)
    agent.trust()
    handrail.serve()

    def script():
        for state in ("running", "stopped"):
            yield agent.shell(f"touch {state}")
            assert explains_stop((yield agent.shell("rm notes.txt")))
            assert {state, "notes.txt"} <= set(os.listdir(agent.project))
            handrail.run("stop")

    path = agent.environment()["PATH"].replace("/usr/bin:/bin", os.environ["PATH"])
    try:
        agent.run(script(), PATH=path)
    finally:
        model.close()
    assert str(ROOT) not in json.dumps(handrail.json("agents"))
    assert handrail.json("activity")["by_agent"][name]["requests"] == len(model.requests)


@pytest.mark.linux
def test_its_tray_and_its_launcher_entry_open_a_native_window(handrail, home, monkeypatch):
    require_webkit()
    monkeypatch.delenv("HANDRAIL_HOME")
    with desktop(home, monkeypatch) as screen:
        screen.start_panel()
        app = handrail.spawn("--background")
        screen.choose("Quit")
        assert app.wait(30) == 0

        screen.start("gio", "launch", home / ".local/share/applications/handrail.desktop")
        (window,) = wait_for(screen.windows, seconds=60)
        screen.find("Skip setup", screen.area(window))
        handrail.run("uninstall")
        wait_for(lambda: not screen.windows())
    assert not [*home.rglob("*.desktop")]


def test_a_double_click_starts_it(handrail, command, monkeypatch):
    monkeypatch.setenv("SSH_CONNECTION", "no display")
    starters = {"win32": "Start Handrail.exe", "darwin": "../MacOS/Handrail"}
    starter = command.parents[1] / starters.get(sys.platform, "bin/handrail")
    handrail.started.append(subprocess.Popen([starter.resolve()], stdout=subprocess.DEVNULL))
    wait_for(lambda: handrail.json("status")["running"])

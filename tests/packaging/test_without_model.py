"""On a machine for which onnxruntime has no wheel."""

import json
import platform
import sys

import pytest
from playwright.sync_api import expect

from handrail_core import settings
from handrail_core.models.classifier.builtin import runtime
from support.app.program import Handrail
from support.models.system_one_server import install_minilm
from support.window.browser import browser_page, go, press

SAID = "The built-in model is not available on this machine, since onnxruntime"
START = "import sys; sys.modules['onnxruntime'] = None; import handrail_desktop.__main__"


@pytest.fixture
def handrail(system_one, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", system_one.url)
    program = Handrail([sys.executable, "-c", START])
    yield program
    program.end_all()


def test_each_command_says_why_even_if_the_files_are_left_from_before(handrail):
    install_minilm()
    assert SAID in handrail.run("classifier").stdout
    assert handrail.json("classifier")["builtin_installed"] is False
    judged = handrail.run("classify", "Design a distributed database", "--json")
    assert (json.loads(judged.stdout)["source"], SAID in judged.stderr) == ("rules", True)
    doctor = handrail.run("doctor", check=False).stdout
    assert SAID in " ".join(doctor.split())
    assert "classifier download" not in doctor


def test_asking_for_it_keeps_the_server(handrail, system_one):
    handrail.run("classifier", "use", "llamacpp", "--base-url", system_one.url)
    for command in (["download"], ["use", "builtin"]):
        refused = handrail.run("classifier", *command, check=False)
        assert (refused.returncode, SAID in refused.stderr) == (1, True)
    assert handrail.json("classify", "Add a search box")["source"] == "system_one"


def test_the_window_says_why_and_offers_rules(handrail, system_one):
    handrail.run("classifier", "use", "llamacpp", "--base-url", system_one.url)
    with browser_page(handrail.serve().link) as page:
        go(page, "welcome/3")
        page.get_by_role("button", name="Quick judgements while you work").click()
        page.get_by_label("Kind of classifier").select_option("builtin")
        expect(page.get_by_text(SAID)).to_be_visible()
        expect(page.get_by_role("button", name="Download")).to_have_count(0)
        press(page, "Use rules only")
        expect(page.get_by_text("In use: rules only.")).to_be_visible()
        press(page, "Done")
    assert settings.current().classifier.provider == "builtin"


@pytest.mark.parametrize(
    ("system", "release", "machine", "minor", "cause"),
    [
        (
            "Linux",
            "6.1.0-18-amd64",
            "x86_64",
            15,
            "for Python 3.15. Install Handrail with Python 3.14",
        ),
        ("Windows", "11", "AMD64", 14, "is not installed"),
        (
            "Darwin",
            "24.6.0",
            "x86_64",
            14,
            "3.14 on an Intel Mac. Install Handrail with Python 3.13",
        ),
        ("Darwin", "22.6.0", "arm64", 15, "3.15 on macOS 13. Install Handrail with Python 3.13"),
        ("Darwin", "23.0.0", "arm64", 14, "is not installed"),
        ("Darwin", "21.6.0", "arm64", 11, "needs macOS 13"),
    ],
)
def test_the_cause_fits_the_machine(monkeypatch, system, release, machine, minor, cause):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    monkeypatch.setattr(platform, "system", lambda: system)
    monkeypatch.setattr(platform, "release", lambda: release)
    monkeypatch.setattr(platform, "machine", lambda: machine)
    monkeypatch.setattr(platform, "python_version_tuple", lambda: ("3", str(minor), "0"))
    assert cause in runtime.why_missing()

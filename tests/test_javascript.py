"""Lints the pages, and each shim as it is installed: its scripts share one scope."""

import json
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from handrail_core.agents.connect import installed

ROOT = Path(__file__).parents[1]
OXLINT = ROOT / ".cache" / "oxlint" / "node_modules" / "oxlint" / "bin" / "oxlint"
STATIC = ROOT / "web" / "handrail_web" / "static"
AGENTS = ROOT / "core" / "handrail_core" / "agents"
NODE = shutil.which("node")


def lint(folder):
    """Each fault, as its file, line and message."""
    if not (NODE and OXLINT.exists()):
        pytest.skip("oxlint is not installed. Run tests/setup/oxlint.py.")
    shutil.copy(ROOT / ".oxlintrc.json", folder)
    command = [NODE, OXLINT, "--format=json"]
    report = json.loads(subprocess.run(command, cwd=folder, capture_output=True).stdout)
    assert report["number_of_files"]
    return [
        (one["filename"], one["labels"][0]["span"]["line"], one["message"])
        for one in report["diagnostics"]
    ]


def shim_faults(folder, shims):
    """By the script that they are in. A shared script's name is unused only if no shim uses it."""
    for family, text in shims.items():
        (folder / f"{family}.js").write_text(text, "utf-8")
    scripts = {path: path.read_text("utf-8") for path in AGENTS.rglob("*.js")}
    faults, users = Counter(), {}
    for file, line, message in lint(folder):
        shim, place, sharers = shims[Path(file).stem], f"{file}:{line}", 1
        for path, script in scripts.items():
            own_line = line - shim.partition(script)[0].count("\n")
            if script in shim and 0 < own_line <= script.count("\n"):
                place = f"{path.relative_to(AGENTS).as_posix()}:{own_line}"
                sharers = sum(script in other for other in shims.values())
        faults[fault := f"{place}: {message}"] += 1
        users[fault] = sharers if "never used" in message else 1
    return [fault for fault, count in faults.items() if count >= users[fault]]


@pytest.fixture
def shims():
    families = {path.parent.name for path in AGENTS.glob("*/*.js")}
    return {family: installed.javascript(family, {}) for family in families}


def test_the_pages_are_clean(tmp_path):
    shutil.copytree(STATIC, tmp_path / "static")
    assert lint(tmp_path) == []


def test_the_shims_are_clean(tmp_path, shims):
    assert shim_faults(tmp_path, shims) == []


def test_an_undefined_name_and_an_unused_function_are_caught(tmp_path, shims):
    shims["pi"] += "function spare() { return missing; }\n"
    found = " ".join(shim_faults(tmp_path, shims))
    assert "'missing' is not defined" in found
    assert "'spare' is declared but never used" in found


def test_whatever_a_page_exports_is_used_by_another():
    """oxlint has no rule for this."""
    ours = [path for path in STATIC.rglob("*.js") if path.parent.name != "vendor"]
    texts = {path: path.read_text("utf-8") for path in ours}
    unused = [
        f"{path.name}: {name}"
        for path, text in texts.items()
        for name in re.findall(r"export (?:async )?(?:const|function) (\w+)", text)
        if not any(re.search(rf"\b{name}\b", texts[other]) for other in ours if other != path)
    ]
    assert unused == []

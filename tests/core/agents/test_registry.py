import os
import tomllib
from pathlib import Path

import pytest

from handrail_core import agents
from handrail_core.privacy import secrets_files

ROOT = Path(__file__).parents[3]


def test_the_import_contract_protects_every_agents_folder():
    linter = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["importlinter"]
    protected = {name for one in linter["contracts"] for name in one.get("protected_modules", ())}
    assert protected == {agents._package(name) for name in agents._FOLDERS}


@pytest.mark.parametrize("variable", ["UNRELATED", "PI_CONFIG_DIR", "PI_CODING_AGENT_DIR"])
def test_secrets_are_looked_for_in_the_folder_that_the_adapter_names(variable, home):
    env = {variable: os.fspath(home / "elsewhere")}
    folder = agents.get(secrets_files.OWNER).folder(home, env)
    assert folder / "secrets.yml" in secrets_files.files(home, env)

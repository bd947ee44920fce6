import os

import pytest

from handrail_core import agents
from handrail_core.privacy import secrets_files


@pytest.mark.parametrize("variable", ["UNRELATED", "PI_CONFIG_DIR", "PI_CODING_AGENT_DIR"])
def test_secrets_are_looked_for_in_the_folder_that_the_adapter_names(variable, home):
    env = {variable: os.fspath(home / "elsewhere")}
    folder = agents.get(secrets_files.OWNER).folder(home, env)
    assert folder / "secrets.yml" in secrets_files.files(home, env)

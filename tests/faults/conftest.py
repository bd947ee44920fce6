import pytest

from support.real_agents import make_project


@pytest.fixture
def project(home):
    return make_project(home)

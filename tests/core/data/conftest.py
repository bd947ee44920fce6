import pytest

from support.used_home import UsedHome


@pytest.fixture
def used(home, chat):
    return UsedHome(home, chat)

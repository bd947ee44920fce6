import pytest

from support.app.used_home import UsedHome


@pytest.fixture
def used(home, chat):
    return UsedHome(home, chat)

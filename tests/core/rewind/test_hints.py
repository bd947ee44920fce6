"""The watch that macOS and Windows have."""

import os
import sys
from contextlib import closing

import pytest

from handrail_core.rewind import watches
from support.app.program import wait_for


@pytest.mark.skipif(sys.platform != "linux", reason="only there can a file have such a name")
def test_a_watch_that_fails_says_that_anything_may_have_changed(tmp_path):
    with closing(watches.Hints(str(tmp_path))) as hints:
        (tmp_path / os.fsdecode(b"caf\xe9")).touch()
        wait_for(lambda: hints.take(False) is None)
        assert hints.take(False) is None

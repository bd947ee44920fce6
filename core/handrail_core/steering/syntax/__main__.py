"""The child that `worker` starts. It ends when its input closes, as it does if the app dies."""

import contextlib
import pickle
import sys

from handrail_core.steering.syntax.check import examine

with contextlib.suppress(EOFError, KeyboardInterrupt):
    while True:
        pickle.dump(examine(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
        sys.stdout.buffer.flush()

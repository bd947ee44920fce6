"""A real agent's interactive screen, on a pseudo-terminal."""

import contextlib
import os
import re
import select
import signal
import subprocess
import time

from support.agents.real_agents import RUN_SECONDS, end_group

_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]P_][^\x07\x1b]*(\x07|\x1b\\)|\x1b.")


class Terminal:
    def __init__(self, agent, *arguments):
        import termios

        self.ours, theirs = os.openpty()
        termios.tcsetwinsize(theirs, (50, 200))
        self.output = b""
        self.process = subprocess.Popen(
            [agent.program, *arguments],
            cwd=agent.project,
            env=agent.environment() | {"TERM": "xterm-256color"},
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            start_new_session=True,
        )
        os.close(theirs)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        end_group(self.process)
        os.close(self.ours)

    def text(self):
        return _ESCAPES.sub("", self.output.decode(errors="replace"))

    def shows(self, words):
        """Spaces are ignored, since screens draw them as moves of the cursor."""
        return "".join(words.split()) in "".join(self.text().split())

    def until(self, condition, pressing="", seconds=RUN_SECONDS):
        """A dialog may ignore keys for a moment, so `pressing` is sent once a second."""
        deadline, next_press = time.monotonic() + seconds, 0
        while not condition():
            assert time.monotonic() < deadline, self.text()[-3000:]
            assert self.process.poll() is None, self.text()[-3000:]
            if pressing and time.monotonic() > next_press:
                self.type(pressing)
                next_press = time.monotonic() + 1
            if select.select([self.ours], [], [], 0.05)[0]:
                with contextlib.suppress(OSError):  # it has ended, as the next turn reports
                    self.output += os.read(self.ours, 1 << 16)

    def repaint(self):
        """Some screens redraw only the cells that changed, which splits words, until resized."""
        import termios

        rows, columns = termios.tcgetwinsize(self.ours)
        termios.tcsetwinsize(self.ours, (rows, columns + 1))
        os.killpg(self.process.pid, signal.SIGWINCH)

    def type(self, keys):
        os.write(self.ours, keys.encode())

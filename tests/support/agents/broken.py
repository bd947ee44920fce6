"""A Handrail whose hook can be broken, and an app whose guard cannot decide."""

import shlex
import sys

# Each fault, with words that the user must then see.
FAULTS = {
    "python": "Python is gone",
    "package": "program files cannot be loaded",
    "library": "library tree_sitter cannot be loaded",
    "memory": "ran out of memory",
    "killed": "was killed",
}
_PRELUDES = {
    "package": "sys.modules['handrail_core'] = None",
    "library": "sys.modules['tree_sitter'] = None",
    "memory": "sys.addaudithook(lambda e, a: a[:1] == ('tree_sitter',) and bytes(1 << 62))",
    "killed": "import os; os.kill(os.getpid(), 9)",
}


class Breakable:
    """`program` stands in for the Python that hooks name. They start it with `-I -S -c CODE`."""

    def __init__(self, home):
        self.program, self._real = home / "python", shlex.quote(sys.executable)
        self.mend()

    def mend(self):
        self._write(f'exec {self._real} "$@"')

    def suffer(self, fault):
        if fault == "python":
            self.program.unlink()
        else:
            prelude = shlex.quote(f"import sys; {_PRELUDES[fault]}; ")
            self._write(f'code=$4; shift 4; exec {self._real} -I -S -c {prelude}"$code" "$@"')

    def _write(self, line):
        self.program.write_text(f"#!/bin/sh\n{line}\n")
        self.program.chmod(0o700)


def declining_app(error):
    """The command for a Handrail in which the guard raises `error`, but only inside the app."""
    code = f"""
from handrail_core.base.errors import CannotSee
from handrail_core.guard import reflex
def decide(event, second_opinion, in_app):
    assert in_app
    raise {error}
reflex.decide = decide
from handrail_desktop.cli import main
main()
"""
    return [sys.executable, "-c", code]

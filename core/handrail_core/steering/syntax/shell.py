"""Shell scripts. Where the grammar objects, bash has the last word: `-n` reads and runs nothing."""

import os
import re
import shutil
import subprocess

from tree_sitter import Tree

from handrail_core.steering.syntax import grammars, repairs
from handrail_core.steering.syntax.fault import Fault, line_at

BASH_SECONDS = 0.5

# The grammar takes a stray reserved word for a command, or for one's argument.
_RESERVED = '((word) @it (#any-of? @it "fi" "done" "esac" "then" "do" "else" "elif" "}" "{"))'
_END = re.compile(rb"^exit\b", re.MULTILINE)
_COMPLAINT = re.compile(r"line (\d+): (?!warning)(?:syntax error:? )?(.*)")


def check(source: bytes, tree: Tree) -> Fault | None:
    if not tree.root_node.has_error and not grammars.find("shell", tree, _RESERVED):
        return None
    bash = shutil.which("bash") if os.name == "posix" else None  # on Windows it may start WSL
    if not bash:
        return repairs.find("shell", source, source, tree)
    result = subprocess.run(
        [bash, "-n", "-O", "extglob"],
        input=source,
        capture_output=True,
        env={"LC_ALL": "C"},
        timeout=BASH_SECONDS,
    )
    complaint = _COMPLAINT.search(result.stderr.decode(errors="replace"))
    if not result.returncode or not complaint:
        return None
    fault = Fault(int(complaint[1]), complaint[2])
    if "end of file" in fault.cause:  # bash does not say which block is open
        return repairs.find("shell", source, source, tree) or fault
    end = _END.search(source)  # bash never reads what follows, which may be an archive
    return None if end and line_at(source, end.start()) < fault.line - 1 else fault

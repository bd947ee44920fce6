"""Control flow. A branch that may or may not be taken is followed as if it were."""

from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from handrail_core.guard.bash import expand
from handrail_core.guard.bash import syntax as s
from handrail_core.guard.model.stream import UNKNOWN, Status, Stream

if TYPE_CHECKING:
    from handrail_core.guard.bash.shell import Shell


class Leave(Exception):
    """`exit`, `return`, `break` or `continue`."""

    def __init__(self, word: str, status: Status = None) -> None:
        self.word, self.status = word, status


def finish(shell: "Shell", statement: s.Statement) -> Status:
    """Follow a process to its end."""
    try:
        status = run(shell, statement)
    except Leave as leave:
        status = leave.status
    except expand.Unset:
        status = False
    while shell.traps:
        shell.script(shell.traps.pop())
    return status


def call(shell: "Shell", argv: list[str]) -> Status:
    before, body = shell.arguments, shell.functions.pop(argv[0])  # recursion is followed once
    shell.arguments = [before[0], *argv[1:]]
    try:
        return run(shell, body)
    except Leave as leave:
        if leave.word != "return":
            raise
        return leave.status
    finally:
        shell.arguments, shell.functions[argv[0]] = before, body


def run(shell: "Shell", statement: s.Statement) -> Status:
    shell.world.deadline.check()
    match statement:
        case s.Simple():
            return shell.simple(statement)
        case s.Block(body, subshell=True):
            return finish(shell.subshell(), s.Block(body))
        case s.Block():
            return _block(shell, statement)
        case s.Pipeline():
            return _pipeline(shell, statement)
        case s.Chain():
            return _chain(shell, statement)
        case s.If():
            return _if(shell, statement)
        case s.For():
            _for(shell, statement)
        case s.While():
            _while(shell, statement)
        case s.Case():
            _case(shell, statement)
        case s.Function(name, body):
            shell.functions[name] = body
            if _forks_itself(name, body):
                shell.world.endanger("start processes until the machine stops", catastrophe=True)
        case s.Broken(text):
            shell.world.unread.append(text)
    return None


def _perhaps(shell: "Shell", statement: s.Statement) -> Status:
    """Follow a branch that may not be taken, so that leaving it does not end the script."""
    try:
        return run(shell, statement)
    except (Leave, expand.Unset):
        return False


def _test(shell: "Shell", condition: s.Statement) -> Status:
    """`set -e` does not apply to a condition."""
    strict = shell.options & {"errexit"}
    shell.options -= strict
    try:
        return run(shell, condition)
    finally:
        shell.options |= strict


def _block(shell: "Shell", block: s.Block) -> Status:
    status: Status = True
    with shell.redirected(block.redirects):
        for statement in block.body:
            shell.hoped_cwd = None
            status = run(shell, statement)
            if "errexit" in shell.options and isinstance(statement, s.Simple):
                if status is False:
                    raise Leave("exit", False)
                shell.cwd = shell.hoped_cwd or shell.cwd
    return status


def _pipeline(shell: "Shell", pipeline: s.Pipeline) -> Status:
    if len(pipeline.stages) == 1:
        status = (_test if pipeline.negated else run)(shell, pipeline.stages[0])
        return not status if pipeline.negated and status is not None else status
    feed = shell.stdin
    for stage in pipeline.stages:
        inner = shell.subshell()
        inner.stdin = feed
        piped = feed.derived | {node.origin for node in feed.holds}
        inner.stdout = feed = shell.stdout if stage is pipeline.stages[-1] else Stream()
        written = len(shell.world.effects)
        status = finish(inner, stage)
        # The stages start together, so a file that one of them empties is never read by another.
        emptied = {effect.path for effect in shell.world.effects[written:]} - shell.world.in_hand
        emptied &= piped
        for path in emptied if stage is not pipeline.stages[0] else ():
            if (node := shell.world.disk.get(path)) and node.content:
                node.content.derived -= emptied
                node.content.holds = [n for n in node.content.holds if n.origin not in emptied]
    return status


def _chain(shell: "Shell", chain: s.Chain) -> Status:
    status: Status = True
    fallbacks = [(n, link) for n, (operator, link) in enumerate(chain.links) if operator == "||"]
    for index, (operator, statement) in enumerate(chain.links):
        wanted = operator == "&&"
        hoped, shell.hoped_cwd = shell.hoped_cwd, None
        if status is wanted:
            status = run(shell, statement)
        elif status is None:
            fallbacks = [pair for pair in fallbacks if pair[0] > index]
            if wanted and fallbacks:  # it may run without what the steps before it would save
                _perhaps(shell.subshell(), fallbacks.pop(0)[1])
            before = shell.cwd
            shell.cwd = hoped if hoped and wanted else shell.cwd
            if _perhaps(shell, statement) is (not wanted):
                status = not wanted
            if not wanted:  # the fallback is the less likely way
                shell.cwd = hoped if hoped and _leaves(statement) else before
    return status


def _leaves(statement: s.Statement) -> bool:
    if isinstance(statement, s.Block):
        return any(map(_leaves, statement.body))
    first = statement.words[:1] if isinstance(statement, s.Simple) else []
    return first in ([(s.Text("exit", False),)], [(s.Text("return", False),)])


def _if(shell: "Shell", branch: s.If) -> Status:
    status = _test(shell, branch.condition)
    if status is not None:
        return run(shell, branch.then if status else branch.otherwise)
    other = shell.subshell()
    _perhaps(other, branch.otherwise)
    shell.cwd = shell.hoped_cwd or shell.cwd
    _perhaps(shell, branch.then)
    shell.variables = other.variables | shell.variables
    return None


def _for(shell: "Shell", loop: s.For) -> None:
    for value in expand.arguments(shell, loop.words):
        shell.variables[loop.name] = [value]
        if not _turn(shell, loop.body):
            break


def _while(shell: "Shell", loop: s.While) -> None:
    """Only a loop that reads its input goes round more than once."""
    while True:
        before = len(shell.stdin.text), len(shell.arguments)
        status = _test(shell, loop.condition)
        if status is False:
            return
        going = _turn(shell, loop.body) if status else _perhaps(shell, loop.body) is not False
        if before == (len(shell.stdin.text), len(shell.arguments)):
            changed = [
                name for name, value in shell.variables.items() if "".join(value).isdecimal()
            ]
            shell.variables |= {name: [UNKNOWN] for name in changed if name not in shell.exported}
            return
        if not going:
            return


def _turn(shell: "Shell", body: s.Statement) -> bool:
    try:
        run(shell, body)
    except Leave as leave:
        if leave.word not in ("break", "continue"):
            raise
        return leave.word == "continue"
    return True


def _case(shell: "Shell", case: s.Case) -> None:
    subject = expand.text(shell, case.subject)
    for patterns, body in case.branches:
        if UNKNOWN in subject:
            _perhaps(shell, body)
        elif any(fnmatchcase(subject, expand.pattern(shell, word)) for word in patterns):
            run(shell, body)
            return


def _forks_itself(name: str, body: s.Statement) -> bool:
    if isinstance(body, s.Block):
        return any(_forks_itself(name, statement) for statement in body.body)
    itself = s.Simple([], [(s.Text(name, False),)], [])
    return isinstance(body, s.Pipeline) and body.stages == [itself, itself]

"""Asks the classifier about a command whose program the guard's rules do not know."""

import re
from collections.abc import Sequence

from handrail_core import settings
from handrail_core.contracts.events import Origin
from handrail_core.models import classifier
from handrail_core.privacy.scrub import clip
from handrail_core.sessions import visited
from handrail_core.sessions.session import Deadline
from handrail_core.steering import record

RISKY_FROM = 0.75

_DESTROYS = classifier.Noul("Would running `command` destroy data or resources for good?")
# A comment can talk a model round. Quoted text is matched too, so that it is kept.
_COMMENT = re.compile(r"""("(?:[^"\\]|\\.)*+"|'[^']*+')|(?:^|\s)#[^\n]*""")
# The guard has no rule for these because they need none.
_EVERYDAY = """
    ag base64 bat bc black cal cargo cc clang clear cmake cmp column comm ctest df diff dig du
    eslint export expr file fold free g++ gcc go gofmt golangci-lint gradle hexdump hostname id
    isort java javac jest jq less local lsof man md5sum mocha more mvn mypy netstat ninja nl nproc
    od paste pgrep ping playwright prettier printenv ps pylint pyright pytest rspec rubocop ruff
    rustc rustfmt seq sha1sum sha256sum shasum shellcheck ss stat strings swift top tox tree tsc
    type uname uptime vite vitest wc whereis which whoami xxd yq
"""
_KNOWN = frozenset(_EVERYDAY.split())


def objection(origin: Origin, command: str, strangers: Sequence[str], deadline: Deadline) -> str:
    if _KNOWN.issuperset(strangers):
        return ""
    project = visited.project(origin)
    if not settings.last_good().reflexes.second_opinion or not classifier.can_answer(project):
        return ""
    state = {"command": _COMMENT.sub(lambda found: found[1] or "", clip(command, 16_000))}
    answer = classifier.ask(
        state, {"destroys": _DESTROYS}, project=project, seconds=deadline.left()
    )["destroys"]
    if not answer or answer.value < RISKY_FROM:
        return ""
    record.add("second_opinion", origin, f"Objected to: {command}")
    return (
        "Handrail's rules do not know this command, and the classifier thinks that it would "
        f"destroy data (probability {answer.value:.2f})."
    )

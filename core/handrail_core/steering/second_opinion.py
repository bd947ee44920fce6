"""Asks the classifier about a command whose program the guard's rules do not know."""

import re
from collections.abc import Sequence

from handrail_core.contracts.reflexes import SECOND_OPINION
from handrail_core.models import classifier
from handrail_core.privacy.scrub import clip
from handrail_core.steering.context import Context, Handlers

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


def handlers() -> Handlers:
    """It hears no event. The guard calls `objection`."""
    return {}


def objection(command: str, strangers: Sequence[str], context: Context) -> str:
    if _KNOWN.issuperset(strangers):
        return ""
    if SECOND_OPINION not in context.switched_on or not context.has_model():
        return ""
    state = {"command": _COMMENT.sub(lambda found: found[1] or "", clip(command, 16_000))}
    answer = context.ask(state, "destroys", _DESTROYS)
    if not answer or answer.value < RISKY_FROM:
        return ""
    context.fired(SECOND_OPINION, f"Objected to: {command}")
    return (
        "Handrail's rules do not know this command, and the classifier thinks that it would "
        f"destroy data (probability {answer.value:.2f})."
    )

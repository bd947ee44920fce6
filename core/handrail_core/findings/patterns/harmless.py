"""Which commands end at once, and which are safe to allow for good.

A rule outlives the commands that raised it, so it must be safe with any arguments that it admits.
`git log` and `sort` can overwrite a file, `rg`, `find` and `git fetch` can start a program,
`git add` replaces what was staged, and a test or lint script runs whatever the agent last wrote.
"""

import re
from typing import NamedTuple

from handrail_core.findings.patterns.shell import Step

_ANY_ARGUMENTS = re.compile(
    r"(?:ls|pwd|cat|head|tail|wc|grep|stat|which|mkdir"
    r"|git (?:status|rev-parse|ls-files|ls-tree|merge-base|check-ignore)"
    r"|gh (?:pr (?:view|list|diff|checks|status)|issue (?:view|list)|run (?:view|list)))(?= |$)"
)
_REVISION = r"(?:HEAD|(?:origin/)?(?:main|master|develop))(?:~\d)?"
_AS_WRITTEN = re.compile(
    r"git (?:log|diff|show)(?: (?:-\d+|--(?:oneline|stat|name-only|name-status|cached|staged|all"
    rf"|graph)|{_REVISION}(?:\.\.\.?{_REVISION})?))*"
    r"|git (?:branch(?: -[arv]+| --show-current)?|remote -v|stash list|worktree list)"
)
_INSTANT = re.compile(
    r"(?:cd|echo|printf|true|sed|awk|sort|uniq|cut|tr|jq|diff|touch|chmod|mv|ln|date"
    r"|git (?:log|diff|show|branch|add|reset|restore|checkout|switch|stash|remote|mv|rm))(?: |$)"
)
_MAY_LAST = re.compile(r"^tail.* -\w*[fF]|--(?:watch|follow|recursive)\b|^(?:grep|ls).* -\w*[rR]")
_SIGNS = re.compile(r"[<>&|;()]+")
_GIT_FOLDER = re.compile(r"^git -C \S+ ")


class Rule(NamedTuple):
    command: str
    is_prefix: bool  # any arguments may follow


def is_instant(step: Step) -> bool:
    text = _GIT_FOLDER.sub("git ", " ".join(step.words))
    is_known = _ANY_ARGUMENTS.match(text) or _AS_WRITTEN.fullmatch(text) or _INSTANT.match(text)
    return bool(is_known) and not _MAY_LAST.search(text)


def rule_for(step: Step) -> Rule | None:
    if any(map(_SIGNS.fullmatch, step.words)):
        return None
    text = " ".join(step.words)
    if found := _ANY_ARGUMENTS.match(text):
        return Rule(found[0], is_prefix=True)
    return Rule(text, is_prefix=False) if _AS_WRITTEN.fullmatch(text) else None

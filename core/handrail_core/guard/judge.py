"""Parse, find the effects, ask whether the work is saved, and give a verdict."""

import os
import subprocess
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import tree_sitter
import tree_sitter_bash

from handrail_core.hooks.events import Shell, Verdict


class Judgement(NamedTuple):
    verdict: Verdict = "pass"
    reason: str = ""


def judge(shell: Shell, cwd: str, env: Mapping[str, str]) -> Judgement:
    cwd = os.path.join(cwd, shell.cwd or "")
    lost = [path for words in _commands(shell.command) for path in _lost(words, cwd, env)]
    if not lost:
        return Judgement()
    return Judgement(
        "ask",
        f"This would lose unsaved work in {', '.join(lost[:3])}. "
        "Save it first with `git stash push --include-untracked`.",
    )


def _commands(text: str) -> Iterator[list[str]]:
    parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))
    pending = [parser.parse(text.encode(errors="replace")).root_node]
    while pending:
        node = pending.pop()
        pending += node.children
        if node.type == "command":
            yield [(word.text or b"").decode().strip("'\"") for word in node.named_children]


def _lost(words: list[str], cwd: str, env: Mapping[str, str]) -> list[str]:
    match words:
        case ["rm", *rest] if targets := [word for word in rest if not word.startswith("-")]:
            return _unsaved(cwd, env, "--untracked-files=all", "--", *targets)
        case ["git", "reset", *rest] if "--hard" in rest:
            return _unsaved(cwd, env, "--untracked-files=no")
    return []


def _unsaved(cwd: str, env: Mapping[str, str], *arguments: str) -> list[str]:
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "status", "-z"]
    command += ["--no-renames", *arguments]
    output = subprocess.run(command, cwd=cwd, env=env, capture_output=True).stdout
    return [os.fsdecode(entry[3:]) for entry in output.split(b"\0") if entry]

"""Seeded damage to commands and hook events. Commands stay text: none is ever run."""

import json
import re

from support.app.program import SAMPLES
from support.guarding.guard import read_cases

# With no way out of the workspace, the guard looks at none of this machine's own files.
LEAVES_WORKSPACE = re.compile(r"(?<![\w~])/|\.\.|\$\w*/|\\[\w\\]*/")
CASES = [case for case in read_cases() if not LEAVES_WORKSPACE.search(case["command"])]
TOKENS = (
    *"'\"`$(){}[]<>|&;\\\n=*?~-#!%,:@é\0\ud800",
    "$(",
    "${",
    "$((",
    "<<",
    "<<<",
    "<(",
    "&&",
    "||",
    ";;",
    "[[",
    "]]",
    "--",
    "''",
    "{}",
    "$@",
    "if",
    "then",
    "fi",
    "for",
    "do",
    "done",
    "while",
    "case",
    "in",
    "esac",
    "function",
    "EOF",
    "-1",
    "0",
    "9" * 30,
    "²",
    "[z-a]",
    "\\x",
    "\\777",
    "%s",
    "-e",
    "-n",
    "-c",
    "-exec",
    "HEAD@{",
)
JUNK = (None, True, -1, 1e999, "", "\ud800\0", "x" * 5000, "~", [], [None], [[]], {}, {"text": 1})
EVENTS = sorted(SAMPLES.glob("*/hooks/*.json"))


def damaged_case(dice):
    while True:
        case = dice.choice(CASES)
        pieces = re.findall(r"\w+|\W", case["command"])
        for _ in range(dice.randint(1, 3)):
            at, other = dice.randrange(len(pieces) + 1), dice.choice(CASES)["command"].split()
            new = [[], [dice.choice(TOKENS)], [f" {dice.choice([*TOKENS, *other])} "]]
            pieces[at : at + dice.choice((0, 1, 1, 3, 99))] = dice.choice(new)
        if not LEAVES_WORKSPACE.search(text := "".join(pieces)):
            return case | {"command": text}


def damaged_event(dice, project):
    """An agent's name, and one of its recorded events with some values replaced or missing."""
    file = dice.choice(EVENTS)
    event = json.loads(file.read_text().replace("/home/dev/project", project.as_posix()))
    for _ in range(dice.randint(1, 3)):
        if places := list(_places(event)):
            holder, key = dice.choice(places)
            holder[key] = json.loads(json.dumps(dice.choice(JUNK)))
            if dice.random() < 0.2:
                del holder[key]
    return file.parent.parent.name, json.dumps(event).encode()


def _places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])

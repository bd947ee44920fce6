"""The value that a command puts in a store of secrets, whichever program it is."""

import re
from collections.abc import Iterator
from itertools import pairwise

from handrail_core.privacy import labels

_VAULTS = ("vault", "keyvault", "keyring", "credstash", "chamber", "op item", "travis", "kv")
_STORES = ("secret", "credential", *_VAULTS)
_SETTINGS = ("config", "env", "variable", "vars", "ssm")
_READERS = ("passwd", "login", "cryptsetup", "-passphrase-fd", "pass insert", "kinit", "base64")
CUES = (*_STORES, *_SETTINGS, *_READERS, "-password")

_VERB = r"(?:set|put|add|create|write|store|insert|update|patch|edit|encrypt|seal|new)"
_SETTER = (
    rf"(?i)(?<![\w/.])(?:(?P<store>{'|'.join(_STORES)})|{'|'.join(_SETTINGS)})"
    rf"[a-z-]{{0,12}}+(?:[ :][a-z]{{2,10}})??[ :]{_VERB}(?:[_-][\w-]++)?(?= )"
    r"|(?P<first>(?:(?<=set-)|(?<=store-))secret|(?<=generic|nternet)-password)(?= )"
    rf"|(?P<reader>{'|'.join(_READERS)})\b"
)
_QUOTED = r""""(?:[^"\\]|\\.){0,4096}+"|'[^']{0,4096}+'"""
_ARGUMENT = rf"""(?:[ \t]|\\\r?\n)++((?:{_QUOTED}|[^\s"'`|;&]|&(?=\w))++)"""
_PIPED = rf"""(?:echo|printf)(?: -[ne]+| ["']?%s(?:\\n)?["']?)? ({_QUOTED}|\S+) ?\|[^|\n;]*$"""
_OPENS_DOCUMENT = r"""(?<!<)<<-? ?["']?([A-Z]+)(?=.*\Z)"""
_HERE_DOCUMENT = r"[^\n]{0,200}\n(.{1,4096}?)\r?\n\s{0,20}%s\b"
_VALUE_FLAG = (
    r"(?i)-[bvw]|--?(?:body|(?:secret|string|plain)?-?(?:value|string|text)|data|payload)|<<<"
)
_SECRET_NAME = (
    rf"{labels.ANY}|(?i:secret|token|key\b|credential|auth\b|dsn|sensitive|secure|masked)"
)
_NAME = r"""["']?(?=.+[_:./A-Z-])[\w/][\w:./-]+["']?"""  # of a secret, and no plain word
_NO_VALUE = r"""["']?(?:\$[({A-Za-z_]|\[redacted|[@<>-]|\.{0,2}/|~/|file://|\.\.\.|…|["']?$)"""
_MOST_ARGUMENTS = 40


def places(text: str, cues: list[int]) -> Iterator[tuple[int, int]]:
    done = 0
    for at in cues:
        if at < done or not (setter := re.compile(_SETTER).match(text, at)):
            continue
        arguments = _arguments(text, setter.end())
        values = list(_fed(text, setter.start(), arguments))
        if setter["reader"] == "base64" and not re.search(
            _SECRET_NAME, text[max(0, at - 99) : at + 99]
        ):
            continue
        if not setter["reader"]:
            done = arguments[-1].end() if arguments else done
            if setter["store"] or setter["first"]:
                values += _given(arguments, is_store=True)
            elif re.search(_SECRET_NAME, text[setter.end() : done]):
                values += _given(arguments, is_store=False)
            else:
                continue
        yield from (span for span in values if not re.match(_NO_VALUE, text[slice(*span)]))


def _arguments(text: str, at: int) -> list[re.Match[str]]:
    found: list[re.Match[str]] = []
    while len(found) < _MOST_ARGUMENTS and (match := re.compile(_ARGUMENT).match(text, at)):
        found.append(match)
        at = match.end()
    return found


def _fed(text: str, start: int, arguments: list[re.Match[str]]) -> Iterator[tuple[int, int]]:
    """What it reads from its standard input."""
    piped = re.compile(_PIPED).search(text, max(0, start - 300), start)
    if piped and not re.search(r"\| ?(?:[ef]?grep|rg|sed|awk|jq|tee)\b[^|]*$", piped[0]):
        yield piped.span(1)
    end = arguments[-1].end() if arguments else start
    for before, argument in pairwise(arguments):
        if before[1] == "<<<":
            yield argument.span(1)
    if (mark := re.compile(_OPENS_DOCUMENT).search(text, max(0, start - 60), end)) and (
        body := re.compile(_HERE_DOCUMENT % mark[1], re.DOTALL).match(text, mark.end())
    ):
        yield body.span(1)


def _given(arguments: list[re.Match[str]], is_store: bool) -> Iterator[tuple[int, int]]:
    """After a flag for it, after `NAME=`, or after its name."""
    words = [argument[1] for argument in arguments]
    for at, (argument, word) in enumerate(zip(arguments, words, strict=True)):
        name, is_pair, _ = word.partition("=")
        before, earlier = words[at - 1] if at else "", words[at - 2] if at > 1 else ""
        if re.fullmatch(_VALUE_FLAG, before):
            yield argument.span(1)
        elif re.match("-b.", word):
            yield argument.start(1) + 2, argument.end()
        elif is_pair and re.fullmatch(r"[\w./\[\]:-]+", name):
            is_secret = re.search(_SECRET_NAME, name) or (is_store and not before.startswith("-"))
            if re.fullmatch(_VALUE_FLAG, name) or (is_secret and not name.startswith("-")):
                yield argument.start(1) + len(name) + 1, argument.end()
        elif (
            (is_store or re.search(_SECRET_NAME, before) or "--secret" in words)
            and re.fullmatch(_NAME, before)
            and (not earlier.startswith("-") or earlier in ("--secret", "--global"))
            and (at <= 2 or any(one.startswith("-") for one in words[:at]))
            and (at + 1 == len(words) or words[at + 1].startswith("-") or word[0] in "\"'")
            and not re.fullmatch(r"production|preview|development|staging|[\w./-]+\.[a-z]+", word)
        ):
            yield argument.span(1)

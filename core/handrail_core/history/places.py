"""The files and folders that a turn works in, as far as its prompt and its calls name them.

This reads words, and runs nothing. It leans towards too many: a word that only looks like a path
matches no project.
"""

import posixpath
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Raw

from handrail_core.base.clock import MINUTE
from handrail_core.base.paths import expand_home
from handrail_core.privacy.scrub import clip, scrub

LONGEST_TEXT = 32_000
LONGEST_PATH = 1000
_CONTEXT = 80

_FOLDERS = ("cwd", "Cwd", "workdir", "directory", "working_directory")
_PATHS = (
    "path",
    "paths",
    "file_path",
    "filePath",
    "notebook_path",
    "absolute_path",
    "dir_path",
    "Path",
    "AbsolutePath",
    "TargetFile",
    "DirectoryPath",
    "SearchPath",
    "SearchDirectory",
    "source",
    "destination",
    "repo_path",
)
_TEXTS = (
    "command",
    "cmd",
    "CommandLine",
    "chars",
    "code",
    "pattern",
    "input",
    "patch",
    "patchText",
    "prompt",
    "message",
    "goal",
)
_Arguments = msgspec.defstruct(
    "_Arguments",
    [(name, Any, None) for name in (*_FOLDERS, *_PATHS, *_TEXTS)],
    omit_defaults=True,
    gc=False,
)
_decode = msgspec.json.Decoder(_Arguments).decode

_ENDS = r"""\s"'`;|&<>(),=@#\[\]"""
_WORD = re.compile(rf"(?<![^{_ENDS}])[^{_ENDS}/\\]*+[/\\](?:(?<=\\) |[^{_ENDS}])*+")
_SPACED = re.compile(r"""["']([^\s"'/\\]*+(?: [^\s"'/\\]++){0,3}[/\\][^"'\n]{0,300}+)(?=["'])""")
_OPERAND = r"""("[^"\n]++"|'[^'\n]++'|(?:\\ |[^\s"'`;|&<>()])++)"""
_MOVE = re.compile(rf"""(?:^|[\n;|&("']) *+(?:cd|pushd|Set-Location) (?:-\S* |/d )?{_OPERAND}""")
_ON_FOLDERS = re.compile(
    r"""(?:^|[\n;|&("']) *+(?:git -C|make -C|ls|dir|tree|du|find|fd|rg|grep|tar|zip|cp|mv|rsync)"""
    r" ([^\n;|&<>]{1,300})"
)
_BARE = re.compile(r""""[^"]*+"|'[^']*+'|(?<!\S)([^\W\d][\w.-]*+)(?![^\s"')])""")
_PATCHED = re.compile(r"\*\*\* (?:\w+ File|Move to): ([^\n]+?)(?:\\n|$)", re.MULTILINE)
_PLAIN = re.compile(
    r"[A-Za-z]:[/\\].*"
    r"|[a-z_.*-]*+(?:/[a-z_.*${}-]*+){2,}"  # no key is all in small letters
    r"|[\w./*-]+\.[a-z]{1,4}(?::[\w:]*+)?"  # a file, and perhaps a line or a test in it
)
_DRIVE = re.compile(r"[A-Za-z]:[/\\]")


def turn(session: str, at: int, task: str | None) -> str:
    """A subagent's log may not name its task. It is then found by the time."""
    return task or f"{session} {at // MINUTE}"


def in_call(cwd: str, arguments: Raw | str) -> set[str]:
    try:
        given = msgspec.to_builtins(_decode(arguments))
    except (ValueError, RecursionError):  # a patch or a script, as free text
        given = {"input": arguments} if isinstance(arguments, str) else {}
    return in_arguments(cwd, given)


def in_arguments(cwd: str, arguments: Mapping[str, Any]) -> set[str]:
    found = {cwd and _resolved(cwd, ".")}
    for name in arguments:
        if name in _FOLDERS and type(folder := arguments[name]) is str:
            found.add(cwd := _resolved(cwd, folder))
    for name, value in arguments.items():
        texts = [one for one in value if type(one) is str] if type(value) is list else [value]
        if name in _PATHS:
            found.update(_resolved(cwd, one) for one in texts if type(one) is str)
        elif name in _TEXTS and type(value) in (str, list):
            found |= in_text(cwd, "\n".join(texts))
    return found - {""}


def patched(text: str) -> list[str]:
    """The files of a patch, which may be inside a JSON string."""
    named = _PATCHED.findall(text) if "*** Begin Patch" in text else ()
    return [path.strip() for path in named if len(path) <= LONGEST_PATH]


def in_text(cwd: str, text: str) -> set[str]:
    """With `cwd` itself, unless that is unknown."""
    found = {cwd and _resolved(cwd, ".")}
    if files := patched(text):
        found.update(_resolved(cwd, path) for path in files)
        text = text.partition("*** Begin Patch")[0] + text.rpartition("*** End Patch")[2]
    if text:
        named = _named_briefly if len(text) < LONGEST_PATH else _named
        found.update(named(cwd, clip(text, LONGEST_TEXT)))
    return found - {""}


def _named(cwd: str, text: str) -> Iterator[str]:
    for base, word in _words(cwd, text):
        if _is_plainly_path(cwd, word) or not _is_secret(word, text):
            yield _resolved(base, word.replace("\\ ", " "))


@lru_cache(1024)  # agents repeat their commands
def _named_briefly(cwd: str, text: str) -> list[str]:
    return list(_named(cwd, text))


def _is_secret(word: str, text: str) -> bool:
    """A key may hold slashes too. Its parts, scrubbed as the names of folders, would pass."""
    start = text.find(word)
    around = text[max(0, start - _CONTEXT) : start + len(word) + _CONTEXT]
    return scrub(around).count(word) < around.count(word)


def _words(cwd: str, text: str) -> Iterator[tuple[str, str]]:
    """Each with the folder that a command has moved to by then."""
    text = text.replace('HOME"/', "HOME/")
    for position, piece in enumerate(_MOVE.split(text)):
        if position % 2:
            yield cwd, (folder := piece.strip("\"'"))
            cwd = _resolved(cwd, folder.replace("\\ ", " "))
            continue
        words = [
            bare for operands in _ON_FOLDERS.findall(piece) for bare in _BARE.findall(operands)
        ]
        if "/" in piece or "\\" in piece:
            words += [word.rstrip(".:!?") or word for word in _WORD.findall(piece)]
            words += [word for word in _SPACED.findall(piece) if " " in word]
            if not _DRIVE.match(cwd):  # there, a backslash is an escape
                words = [word for word in words if _is_posix(word) or _DRIVE.match(word)]
        yield from ((cwd, word) for word in set(words) if word and not word.startswith("//"))


def _is_posix(word: str) -> bool:
    return "\\" not in word.replace("\\ ", "")


def _is_plainly_path(cwd: str, word: str) -> bool:
    top = cwd[: cwd.find("/", 1) + 1] or "./"
    return word.startswith((top, "./", "../", "~/", "$HOME/")) or bool(_PLAIN.fullmatch(word))


@lru_cache(4096)
def _resolved(cwd: str, path: str) -> str:
    """Empty for what is no path. Logs may come from a machine of another kind."""
    path = expand_home(path.strip('"').removeprefix("file://"))  # one agent encodes them twice
    if "://" in path or "\n" in path or len(path) > LONGEST_PATH:
        return ""
    path, cwd = path.replace("\\", "/"), cwd.replace("\\", "/")
    return posixpath.normpath(path if _DRIVE.match(path) else posixpath.join(cwd, path))

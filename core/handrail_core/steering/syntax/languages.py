"""Which language a file is in."""

import re
from pathlib import PurePath

_SUFFIXES = {
    "python": ".py .pyi .pyw",
    "javascript": ".js .mjs .cjs .jsx",
    "typescript": ".ts .mts .cts",
    "tsx": ".tsx",
    "json": ".json .jsonc .ipynb .webmanifest .code-workspace",
    "yaml": ".yaml .yml",
    "toml": ".toml",
    "shell": ".sh .bash",
    "go": ".go",
    "rust": ".rs",
    "java": ".java",
    "c": ".c .h",
    "ruby": ".rb .rake .gemspec",
    "php": ".php",
    "perl": ".pl .pm",
    "lua": ".lua",
}
_BY_SUFFIX = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_BY_NAME = {"gemfile": "ruby", "rakefile": "ruby", "pipfile": "toml", ".bashrc": "shell"}
_BY_PROGRAM = {
    **{name: name for name in ("python", "ruby", "php", "perl", "lua")},
    **dict.fromkeys(("sh", "bash", "dash"), "shell"),
    "node": "javascript",
}
_SHEBANG = re.compile(rb"#![ \t]*(?:\S*/)?(?:env[ \t]+(?:-\S+[ \t]+)*)?([a-z]+)")
# Files that share a suffix with one of the languages: zsh and polyglot scripts, a Python
# program's shell completion, Qt translations and Prolog.
_NAMESAKES = {
    "shell": re.compile(
        rb"\A#compdef|ZSH_VERSION|^\s*(?:autoload|setopt|zstyle|emulate) |\$\{\(\w"
        rb"|^(?:eval ['\"])?exec \S*(?:tclsh|wish|perl|guile|python|ruby)|^__[A-Z_]+__$",
        re.MULTILINE,
    ),
    "python": re.compile(rb"^\s*complete -F ", re.MULTILINE),
    "typescript": re.compile(rb"\A\s*<[?!]"),
    "perl": re.compile(rb"^(?:[a-z]\w*(?:\(.*\))?\s*)?:-|^[a-z]\w*\(.*\)\.$", re.MULTILINE),
}


def may_be_checked(path: PurePath) -> bool:
    return not path.suffix or path.suffix.lower() in _BY_SUFFIX


def of(path: PurePath, source: bytes) -> str | None:
    language = _BY_SUFFIX.get(path.suffix.lower()) or _BY_NAME.get(path.name.lower())
    if shebang := _SHEBANG.match(source):
        named = _BY_PROGRAM.get(shebang[1].decode())
        if language in (None, "shell"):
            language = named
        elif named == "shell":  # a wrapper, or a script that is two languages at once
            return None
    namesake = _NAMESAKES.get(language or "")
    return None if namesake and namesake.search(source) else language

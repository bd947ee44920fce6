"""JSON, YAML and TOML."""

import json
import re
import tomllib
from pathlib import PurePath

from handrail_core.base import jsonc
from handrail_core.steering.syntax.fault import Fault

# Files whose tools take comments and trailing commas.
_RELAXED = re.compile(
    r"\.(?:jsonc|code-workspace)$|(?:^|/)(?:"
    r"(?:\.vscode|\.devcontainer|\.zed|zed|\.cursor|\.theia|user|snippets|tsconfigs?|\.qwen|\.gemini"
    r"|typescript-config|waybar|localstate|config/rush)/.*"
    r"|[^/]*(?:[tj]sconfig|eslintrc|babelrc|swcrc|jshintrc|oxlintrc|oxfmtrc|devcontainer|cspell"
    r"|appsettings|launchsettings|api-extractor|language-configuration|color-theme|markdownlint"
    r"|tsdoc|typedoc|tslint|pyrightconfig|renovate|wrangler|opencode|mimocode|babel\.config)[^/]*"
    r"|deno|biome|turbo|nx|project|angular|rush|lerna|\.?dprint|knip|global|omnisharp|keybindings"
    r"|launch|tasks|argv|ember-cli|\.mocharc"
    r")\.json$"
)
_STRICT = re.compile(r"(?:package|composer)(?:-lock)?\.json")


def _json(path: PurePath, text: str) -> Fault | None:
    headed = text.lstrip().startswith(("//", "/*")) and not _STRICT.fullmatch(path.name)
    if headed or _RELAXED.search(path.as_posix().lower()):
        text = jsonc.strict(text)
    error = _json_error(text)
    if not error or not text.strip():
        return None
    if error.msg == "Extra data" and not any(map(_json_error, filter(None, text.split("\n")))):
        return None  # JSON Lines
    before, rest = text[: error.pos].rstrip(), text[error.pos :]
    if rest.startswith(("//", "/*")):
        return Fault(error.lineno, "this JSON file cannot hold comments")
    if before.endswith(",") and rest.startswith(("}", "]")):
        return Fault(before.count("\n") + 1, "trailing comma")
    return Fault(error.lineno, error.msg.removesuffix(" at"))


def _json_error(text: str) -> json.JSONDecodeError | None:
    try:
        json.loads(text, parse_int=str)  # Python limits the digits of an int
    except json.JSONDecodeError as error:
        return error
    return None


def _yaml(path: PurePath, text: str) -> Fault | None:
    """Only events are read, so any tag passes. PyYAML knows YAML 1.1, and the grammar 1.2."""
    import yaml

    try:
        for _ in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            pass
    except yaml.MarkedYAMLError as error:
        from handrail_core.steering.syntax import grammars

        tabbed = re.search(r"^\t+[\w-]", text, re.MULTILINE)  # which the grammar lets through
        if not tabbed and not grammars.parse("yaml", text.encode()).root_node.has_error:
            return None
        unclosed = "quoted scalar" in (error.context or "") or "flow" in (error.context or "")
        mark = error.context_mark if unclosed else error.problem_mark
        cause = " ".join(filter(None, (error.problem, error.context)))
        return Fault(mark.line + 1 if mark else 1, cause)
    except yaml.YAMLError:  # a character that only YAML 1.1 forbids
        return None
    return None


def _toml(path: PurePath, text: str) -> Fault | None:
    """This interpreter may know TOML 1.0 only. tomlkit is slower, and knows 1.1."""
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        import tomlkit

        try:
            tomlkit.parse(text).unwrap()
        except tomlkit.exceptions.TOMLKitError:
            cause, _, place = str(error).rpartition(" (at ")
            line = re.match(r"line (\d+)", place)
            return Fault(int(line[1]) if line else text.count("\n") + 1, cause)
    return None


CHECKS = {"json": _json, "yaml": _yaml, "toml": _toml}

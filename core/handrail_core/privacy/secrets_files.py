"""oh-my-pi's `secrets.yml`: values and JavaScript patterns that the user wants masked.

They are masked in every agent's text, by every process, so no adapter stands between.
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from handrail_core.base.errors import HandrailError

OWNER = "oh-my-pi"
IN_PROJECT = ".omp/secrets.yml"

_LARGEST = 1 << 20
_SHORTEST = 4
_FLAGS = {"i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL}


def files(home: Path, env: Mapping[str, str]) -> list[Path]:
    base = home / (env.get("PI_CONFIG_DIR") or ".omp")
    chosen = Path(env.get("PI_CODING_AGENT_DIR") or base / "agent").expanduser()
    return [folder / "secrets.yml" for folder in (chosen, *base.glob("profiles/*/agent"))]


def read(path: Path) -> Iterator[str | re.Pattern[str]]:
    """Gives every entry that it can, and then raises if there was one that it could not."""
    faulty = []
    for number, entry in enumerate(_entries(path), 1):
        try:
            if entry.get("type", "plain").lower() == "regex":
                yield _pattern(entry["content"], entry.get("flags", ""))
            elif len(value := entry["content"].strip()) >= _SHORTEST:
                yield value
        except (AttributeError, KeyError, TypeError, re.error):
            faulty.append(number)
    if faulty:
        raise _unreadable(path, f"entry {faulty[0]} is not a value, or a pattern that Python knows")


def _entries(path: Path) -> list[Any]:
    import yaml  # slow to load, and most people have no such file

    try:
        if not path.is_file() or path.stat().st_size > _LARGEST:
            raise _unreadable(path, "it is not a file of under 1 MB")
        entries = yaml.load(path.read_bytes(), yaml.BaseLoader) or []  # every value stays text
    except (OSError, yaml.YAMLError, RecursionError):  # whose messages would quote the file
        raise _unreadable(path, "it is not readable YAML") from None
    if not isinstance(entries, list):
        raise _unreadable(path, "it is not a list")
    return entries


def _pattern(source: str, flags: str) -> re.Pattern[str]:
    if literal := re.fullmatch(r"(?s)/(.+)/([a-z]*)", source):
        source, flags = literal[1], flags + literal[2]
    source = re.sub(r"\(\?<(?=[A-Za-z_])", "(?P<", source).replace("[^]", r"[\s\S]")
    source = re.sub(r"\\k<(\w+)>", r"(?P=\1)", source)
    return re.compile(source, sum(_FLAGS.get(flag, 0) for flag in set(flags)))


def _unreadable(path: Path, why: str) -> HandrailError:
    return HandrailError(
        f"The secrets in {path} cannot be used: {why}. Correct it; until then, nothing is sent."
    )

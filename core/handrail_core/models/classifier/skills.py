"""Skills, read from `<name>/SKILL.md` files."""

import os
import re
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

from handrail_core.privacy.scrub import visible

LONGEST_HEAD = 64 << 10
LONGEST_DESCRIPTION = 1024
MOST_SKILLS = 2000
DEEPEST_FOLDER = 4

_FRONT_MATTER = re.compile(
    r"\A\s*+(?:<!--.*?-->\s*+)*+---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.S | re.M
)
_FIELD = re.compile(
    r"^[\"']?([\w-]++)[\"']?[ \t]*+:(.*+(?:\n(?![\"']?[\w-]++[\"']?[ \t]*+:).*+)*+)", re.M
)


class Skill(NamedTuple):
    name: str
    description: str
    path: str = ""  # of its SKILL.md, when it was read from one


def read_skills(*folders: str | Path) -> list[Skill]:
    """The skills in and under these folders; the first of each name wins.

    A missing folder or unreadable file is passed over, and so is a skill that only the user
    may start (`disable-model-invocation`).
    """
    found: dict[str, Skill] = {}
    seen: set[str] = set()
    for folder in folders:
        for path in _files(Path(folder), seen, DEEPEST_FOLDER):
            if len(found) < MOST_SKILLS and (skill := _read(path)):
                found.setdefault(skill.name, skill)
    return list(found.values())


def _files(folder: Path, seen: set[str], depth: int) -> list[Path]:
    real = os.path.realpath(folder)  # skills are often links, and links can loop
    if real in seen:
        return []
    seen.add(real)
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        return []
    own = [Path(e) for e in entries if e.name.lower() == "skill.md" and os.path.isfile(e)][:1]
    if not depth or (own and depth < DEEPEST_FOLDER):
        return own
    inner = [e for e in entries if e.name not in (".git", "node_modules") and os.path.isdir(e)]
    return own + [path for entry in inner for path in _files(Path(entry), seen, depth - 1)]


def _read(path: Path) -> Skill | None:
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(LONGEST_HEAD)
    except OSError:
        return None
    if text.startswith("\ufffd\ufffd") or not text.strip():  # UTF-16 or empty: no agent loads it
        return None
    text = visible(text).replace("\xa0", " ")
    head = _FRONT_MATTER.match(text)
    fields = _fields(head[1]) if head else {}
    if fields.get("disable_model_invocation", "").lower() in ("true", "yes", "on"):
        return None
    description = fields.get("description") or _opening(text[head.end() if head else 0 :])
    description = f"{description} {fields.get('when_to_use', '')}".strip()
    name = fields.get("name") or path.absolute().parent.name
    return Skill(name[:128], description[:LONGEST_DESCRIPTION], str(path))


def _fields(head: str) -> dict[str, str]:
    """Agents take front matter that YAML refuses, such as `description: Use when: …`."""
    return {
        name.lower().replace("-", "_"): " ".join(_scalar(value).split())
        for name, value in _FIELD.findall(dedent(head))
    }


def _scalar(written: str) -> str:
    text = re.sub(r"(?m)^#.*", "", written).strip()
    if block := re.match(r"[|>][-+\d]{0,2}[ \t]*(?:#.*)?(?:\n|\Z)", text):
        return text[block.end() :]
    if quoted := re.fullmatch(
        r"""(?s)(?:"((?:[^"\\]|\\.)*+)"|'((?:[^']|'')*+)')\s*(?:#.*)?""", text
    ):
        if quoted[1] is None:
            return quoted[2].replace("''", "'")
        return re.sub(r"(?s)\\(u[0-9a-fA-F]{4}|.)", _unescape, quoted[1])
    return re.sub(r"(?:^|[ \t])# .*", "", text)


def _unescape(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else " " if code in "bfnrt" else code


def _opening(body: str) -> str:
    """The first heading and paragraph stand in for a missing description."""
    paragraphs = [part.strip() for part in re.split(r"\n[ \t]*\n", body) if part.strip()]
    count = 2 if paragraphs and re.fullmatch("#.*", paragraphs[0]) else 1
    return " ".join(" ".join(paragraphs[:count]).lstrip("# ").split())

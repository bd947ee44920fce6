"""Antigravity logs ids such as `gemini-3-flash-a` for what it shows as Gemini 3.5 Flash."""

import re

from handrail_core.history.fields import UNKNOWN_MODEL

_EFFORTS = "extra-low|minimal|low|medium|high|xhigh|max"
_ID = re.compile(rf"(.+?)(?:-thinking)?(?:-({_EFFORTS}))?")
_INTERNAL = re.compile(r"^$|^MODEL_|-(?:[a-z]|agent|default)$")
_SHOWN = re.compile(r"([^(]+?)\s*(?:\((.*)\))?")
_SELECTED = re.compile(r"`Model Selection` from .{1,80}? to ([\w .()-]{1,80}?)\.(?:\s|$)")


def is_internal(model: str) -> bool:
    return bool(_INTERNAL.search(model))


def selected(prompt: str) -> str:
    """The model that a prompt's row says was picked since the last."""
    found = _SELECTED.search(prompt.rpartition("</USER_REQUEST>")[2])
    return found[1] if found else ""


def public(model: str, shown: str) -> tuple[str, str]:
    """The maker's name for it, and the effort."""
    logged = _ID.fullmatch(model)
    name, effort = (logged[1], logged[2] or "") if logged else (UNKNOWN_MODEL, "")
    if picked := _SHOWN.fullmatch(shown.strip().lower()):
        name = "-".join(picked[1].split())
        name = name.replace(".", "-") if name.startswith("claude") else name
        effort = picked[2] if re.fullmatch(_EFFORTS, picked[2] or "") else effort
    return name, effort

"""A model request as every shim outlines it. See docs/contributing/adding-an-agent.md."""

from collections.abc import Mapping
from typing import Any

from handrail_core.agents.calls import payloads
from handrail_core.contracts.events import Effort, InputBuckets, ModelRequest, Origin, Part


def origin(agent: str, payload: Any, env: Mapping[str, str]) -> Origin:
    session, cwd, subagent = map(payload.get, ("session", "cwd", "subagent"))
    return payloads.origin(agent, session, cwd, env, subagent)


def parse(agent: str, payload: Any, env: Mapping[str, str]) -> ModelRequest:
    parts, effort = payload.get("parts"), payload.get("effort")
    parts = None if parts is None else [Part(*part) for part in parts]
    return ModelRequest(
        origin(agent, payload, env),
        env,
        model=payloads.text(payload.get("model")),
        provider=payloads.text(payload.get("provider")),
        begun=any(part.kind == "step" for part in parts) if parts else payload.get("begun", True),
        parts=parts,
        texts=payloads.arguments(payload.get("texts")),
        tools=payload.get("tools"),
        defers=bool(payload.get("defers")),
        system=payload.get("system") or 0,
        effort=None if effort is None else Effort(**effort),
        usage=_usage(payload.get("usage")),
        was_cut=bool(payload.get("was_cut")),
        prices=_usage(payload.get("prices")),
        unbinds=bool(payload.get("unbinds")),
        can_unbind=bool(payload.get("can_unbind")),
        can_mark=bool(payload.get("can_mark")),
        cache_minutes=payload.get("cache_minutes") or 0,
        sealed=payload.get("sealed") or "",
    )


def _usage(figures: list[float | None] | None) -> InputBuckets | None:
    return InputBuckets(*(figure or 0 for figure in figures)) if figures else None

"""Requests and plan limits. From 0.151 a request is logged twice: as a record and as counters."""

from collections.abc import Iterator
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from xxhash import xxh3_64_digest

from handrail_core.agents.codex.rollout import Counters, Payload, Thread, TokenUsage
from handrail_core.contracts.records import (
    Echo,
    PlanLimit,
    Progress,
    Record,
    Retraction,
    fingerprint,
)
from handrail_core.history.fields import UNKNOWN_MODEL, Count
from handrail_core.history.jsonl import milliseconds

_LIMITS_REFRESH = 300_000
_FULL = 99  # percent
_SNAPSHOT_BYTES = 8 * 1000
_MOST_UNNAMED = 5000
_NOTHING = TokenUsage()


class _Window(Struct, gc=False):
    used_percent: Annotated[float, Meta(ge=0, le=1e6)] | None = None
    window_minutes: Count = None
    resets_at: Count | str = None
    resets_in_seconds: Count = None


class _Limits(Struct, gc=False):
    limit_id: str | None = None
    limit_name: str | None = None
    primary: _Window | None = None
    secondary: _Window | None = None


_limits = msgspec.json.Decoder(_Limits | None, strict=False).decode


def record(payload: Payload, thread: Thread, at: int) -> Iterator[Record]:
    thread.enter(payload.turn_id)
    repeated = thread.has_records and payload.response_id and payload.response_id == thread.response
    if payload.usage and not repeated:
        thread.has_records, thread.response = True, payload.response_id
        thread.recorded = payload.usage
        if payload.model and thread.model == UNKNOWN_MODEL:
            yield from name_model(payload.model, thread)
        total = ((thread.reached or _NOTHING).input_tokens or 0) + (payload.usage.input_tokens or 0)
        yield from _request(payload.usage, total, payload.model, "record", thread, at)


def counters(payload: Payload, thread: Thread, at: int) -> Iterator[Record]:
    thread.counters_at = at
    if payload.info:
        yield from _count(payload.info, thread, at)
    limits = fingerprint(payload.rate_limits)
    stale = limits != thread.limits or at > thread.limits_at + _LIMITS_REFRESH
    if stale and not thread.is_replay(at):
        thread.limits, thread.limits_at = limits, at
        readings = list(_plan_limits(_limits(payload.rate_limits), at))
        thread.fullest = max(readings, key=lambda one: one.used_percent or 0, default=None)
        yield from readings


def name_model(model: str, thread: Thread) -> Iterator[Record]:
    """A resumed rollout may log counters first. They go to the first model that it names."""
    thread.model = model
    unnamed, thread.unnamed = thread.unnamed, []
    for request in unnamed:
        yield msgspec.structs.replace(request, model=model, calls=())


def hit(payload: Payload, thread: Thread, at: int) -> Iterator[Record]:
    """The error names no window. The refusal's own readings come just before it."""
    match payload.error:
        case {"codex_error_info": "usage_limit_exceeded"} if not thread.is_replay(at):
            full = thread.fullest
            if full and (full.used_percent or 0) >= _FULL and at < (full.resets_at or at + 1):
                yield msgspec.structs.replace(full, at=at, used_percent=None)
            else:
                yield PlanLimit(0, at, None)


def compaction(payload: Payload, thread: Thread, at: int) -> Iterator[Record]:
    yield thread.moment(at).mark(thread.key("compaction"), "compaction")
    if thread.request and thread.response and payload.compaction_response_id == thread.response:
        yield msgspec.structs.replace(thread.request, kind="side")


def _count(info: Counters, thread: Thread, at: int) -> Iterator[Record]:
    """Counters are repeated often, also after newer ones. Only new ones stand for a request."""
    total, last, logged = info.total_token_usage, info.last_token_usage, thread.total
    if total and total == logged:
        return
    is_stale = total is not None and _is_stale(total, last, thread)
    usage = last or _difference(total, thread.reached or logged)
    is_own = not (thread.has_records or thread.inherits_total or usage == thread.recorded)
    thread.total = total
    if is_own and (is_stale or not last):
        # Version 0.1.0 counted every change of the total, under this key.
        former = last or _difference(total, logged)
        if (is_stale or former != usage) and (content := _content(former)):
            key = thread.key(content, "counters")
            yield from () if thread.was_counted(at) else (Retraction(key),)
    if not is_stale:
        thread.reached, thread.recorded = total, None
        if is_own:
            used = (total or _NOTHING).input_tokens or 0
            yield from _request(usage, used, None, "counters", thread, at)


def _is_stale(total: TokenUsage, last: TokenUsage | None, thread: Thread) -> bool:
    """A total that is lower but new is not: it restarts on some resumes."""
    snapshot = xxh3_64_digest(msgspec.msgpack.encode((total, last)))
    if total == thread.reached or snapshot in thread.snapshots:
        return True
    thread.snapshots = (thread.snapshots + snapshot)[-_SNAPSHOT_BYTES:]
    return False


def _content(usage: TokenUsage) -> str:
    """Empty if nothing was used."""
    counts = (usage.input_tokens or 0, usage.cached_input_tokens or 0, usage.output_tokens or 0)
    return "{}/{}/{}".format(*counts) if any(counts) or usage.cache_write_input_tokens else ""


def _request(
    usage: TokenUsage, total: int, model: str | None, form: str, thread: Thread, at: int
) -> Iterator[Record]:
    """`total` is the thread's input so far, this request's included; 0 if not logged."""
    if not (content := _content(usage)):
        return
    prompt, output = usage.input_tokens or 0, usage.output_tokens or 0
    read, written = usage.cached_input_tokens or 0, usage.cache_write_input_tokens or 0
    here = thread.moment(at)
    thread.inherits_total = False
    thread.request = here.request(
        thread.key(content, form),
        model or thread.model,
        prompt - read - written if prompt > read + written else 0,
        output,
        read,
        written,
        reasoning=usage.reasoning_output_tokens,
        provider=thread.provider,
        effort=thread.effort,
        tier=thread.tier,
        calls=tuple(thread.calls),
    )
    thread.calls.clear()
    if not (thread.counted_until and thread.was_counted(at)):
        yield thread.request
        if total:
            doubt = "none" if form == "record" else thread.doubt(at)
            yield Echo(f"{total} {content}", thread.request.key, at, doubt, thread.task)
        if thread.request.model == UNKNOWN_MODEL and len(thread.unnamed) < _MOST_UNNAMED:
            thread.unnamed.append(thread.request)
    if thread.task and not here.copied:
        yield Progress(thread.task, at)


def _difference(total: TokenUsage | None, before: TokenUsage | None) -> TokenUsage:
    pairs = zip(*(msgspec.structs.astuple(one or _NOTHING) for one in (total, before)), strict=True)
    return TokenUsage(*(max(0, (now or 0) - (then or 0)) for now, then in pairs))


def _plan_limits(limits: _Limits | None, at: int) -> Iterator[PlanLimit]:
    if not limits:
        return
    is_own = limits.limit_id in (None, "codex")  # the others are for single models
    names = ("", "") if is_own else (limits.limit_id or "", limits.limit_name or "")
    for window in (limits.primary, limits.secondary):
        if window and window.window_minutes and window.used_percent is not None:
            reset = _reset(window, at)
            yield PlanLimit(window.window_minutes, at, window.used_percent, reset, *names)


def _reset(window: _Window, at: int) -> int | None:
    if isinstance(window.resets_at, str):
        return milliseconds(window.resets_at)
    if window.resets_at:
        return window.resets_at * 1000
    return at + window.resets_in_seconds * 1000 if window.resets_in_seconds else None

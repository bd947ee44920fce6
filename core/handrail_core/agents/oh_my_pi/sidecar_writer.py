"""Appending Handrail's attempts to omp-reflect's sidecars, so it sees those tasks as covered."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any

from handrail_core.agents.oh_my_pi import AGENT, logs, sidecar
from handrail_core.base.files import owner_only
from handrail_core.findings.mirror import Finish, Start
from handrail_core.store.tables import identity

_CATEGORIES = {"unknown_source": "unknown_source_id"}
_BUCKETS = ("input", "output", "cacheRead", "cacheWrite")


def start(begun: Start) -> None:
    if found := _find(begun):
        folder, entries = found
        provider, _, model = begun.model.partition("/")
        data = {
            "sourceSessionId": begun.session,
            "sourceEntryIds": list(entries.values()),
            "project": begun.project,
            "startedAt": begun.at,
            "model": {"provider": provider, "id": model, "api": "handrail"},
        }
        _append(folder, sidecar.START, begun.attempt, begun.at, data)


def finish(begun: Start, end: Finish) -> None:
    if not (found := _find(begun)):
        return
    folder, entries = found
    data: dict[str, Any] = {"status": end.status, "finishedAt": end.at}
    data |= {"durationMs": end.at - begun.at, "findings": list(_findings(end, entries))}
    if end.usage:
        costs = dict(zip(_BUCKETS, end.costs, strict=True)) | {"total": sum(end.costs)}
        counts = dict(zip(_BUCKETS, end.usage, strict=True))
        data["usage"] = {**counts, "totalTokens": sum(end.usage), "cost": costs}
    if end.status != "success":
        invalid = _CATEGORIES.get(end.category, "invalid_shape")
        data["errorCategory"] = invalid if end.status == "invalid" else end.status
    _append(folder, sidecar.FINISH, begun.attempt, end.at, data)


def _findings(end: Finish, entries: dict[int, str]) -> Iterator[dict[str, Any]]:
    for finding, tasks in end.findings:
        if sources := [entries[task] for task in tasks if task in entries]:
            texts = finding.model_dump(exclude={"source_tasks", "expected_impact"})
            yield texts | {"expectedImpact": finding.expected_impact, "sourceEntryIds": sources}


def _find(begun: Start) -> tuple[Path, dict[int, str]] | None:
    """The session's folder and its tasks' entry ids. A file may have been moved or deleted."""
    roots = logs.roots(Path.home(), os.environ)
    files = [
        path for root in roots for depth in ("*", "*/*") for path in root.glob(f"{depth}.jsonl")
    ]
    for path in sorted(files, key=lambda path: begun.session not in path.name):
        if _session_id(path) == begun.session:
            folder = path.with_suffix("")
            keys = sidecar.task_keys(folder).items()
            entries = {identity(AGENT.name, key): entry for entry, key in keys}
            return folder, {task: entries[task] for task in begun.tasks if task in entries}
    return None


def _session_id(path: Path) -> Any:
    with suppress(OSError, ValueError, AttributeError), path.open("rb") as file:
        for entry in map(json.loads, islice(file, 2)):  # a title may come first
            if entry.get("type") == "session":
                return entry.get("id")
    return None


def _append(folder: Path, kind: str, attempt: str, at: int, data: dict[str, Any]) -> None:
    is_start = kind == sidecar.START
    time = datetime.fromtimestamp(at / 1000, UTC).isoformat(timespec="milliseconds")
    line = {
        "type": "custom",
        "customType": kind,
        "data": {"attemptId": attempt, "schemaVersion": sidecar.VERSION, **data},
        "timestamp": time.replace("+00:00", "Z"),
        "id": attempt if is_start else f"{attempt}:finish",
        "parentId": None if is_start else attempt,
    }
    folder.mkdir(mode=0o700, exist_ok=True)
    with open(folder / sidecar.NAME, "a+b", opener=owner_only) as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - 1))
        unfinished = file.read(1) not in (b"", b"\n")
        file.write(b"\n" * unfinished + json.dumps(line, separators=(",", ":")).encode() + b"\n")

"""What a scan found, as it is stored for the window, the command line and the payload."""

import msgspec
from msgspec import Struct
from peewee import fn

from handrail_core.base.clock import MINUTE
from handrail_core.contracts.levers import Setting
from handrail_core.contracts.records import OWN_KINDS
from handrail_core.findings import follow_up
from handrail_core.store import meta
from handrail_core.store.database import opened
from handrail_core.store.tables import Request, Task, ToolCall

RECENT_DAYS = 28
REST = 2 * MINUTE  # between two scans, while a session trickles in

_NAME = "patterns 2"  # the number changes with the structures below
_STAMP = f"{_NAME} stamp"
_MANY_REQUESTS = 200


class Row(Struct):
    session: str
    at: int
    project: str
    runner: str  # "subagent", "headless" or empty
    subject: str
    detail: str
    cost_usd: float | None
    counted_elsewhere: bool


class Waste(Struct):
    key: str
    pattern: str
    title: str
    observation: str
    suggestion: str
    line: str
    is_instruction: bool
    reflex: str
    agents: list[str]
    project: str  # if it is about one
    projects: list[str]  # its sessions' folders, and their repositories
    rule: str
    formula: str
    label: str | None  # None if it has no price
    is_waste: bool
    cost_usd: float | None
    unpriced: int  # requests
    cases: int
    sessions: int
    last_at: int
    rows: list[Row]  # the costliest
    quotes: list[str] = []
    settings: list[Setting] = []
    skill: str = ""
    saving_usd: float | None = None
    lost_ms: int = 0
    stake: float = 0  # what it is ranked by
    is_trivial: bool = False


class Check(Struct):
    pattern: str
    title: str
    rule: str
    needs: str
    findings: int
    assessed: int  # sessions
    not_assessed: int


class Report(Struct):
    since: int
    until: int
    spend_usd: float | None
    findings: list[Waste]
    checks: list[Check]


class Scan(Struct):
    recent: Report
    whole: Report


class Stamp(Struct):
    """The state of the archive, from a few index look-ups."""

    at: int
    rows: list[int]
    prices: str
    erasure: str = ""  # changes when text is taken out of the archive


@opened()
def stored() -> Scan | None:
    value = meta.read(_NAME)
    return msgspec.json.decode(value, type=Scan) if value else None


@opened()
def store(scan: Scan, made_from: Stamp) -> None:
    if made_from.erasure != meta.read("erasure"):
        return  # it may quote what was erased while it was made
    for name, value in {_NAME: scan, _STAMP: made_from}.items():
        meta.write(name, msgspec.json.encode(value).decode())


@opened()
def stamp(now: int) -> Stamp:
    of_agents = Request.select(Request.id).where(Request.kind.not_in(OWN_KINDS))
    latest = (
        of_agents.order_by(Request.id.desc()).limit(1),
        ToolCall.select(fn.MAX(ToolCall.id)),
        Task.select(fn.MAX(Task.at)),
    )
    rows = [query.scalar() or 0 for query in latest]
    return Stamp(now, rows, meta.read("prices"), meta.read("erasure"))


@opened()
def wait_before_scan(now: int) -> int | None:
    """How long until another scan is worth its time. None if it would find the same."""
    last, new = last_stamp(), stamp(now)
    if not any(new.rows):
        return None
    if last.prices != new.prices or follow_up.needs_a_scan(last.at, now):
        return 0
    if last.rows == new.rows:
        return None
    is_leap = not last.rows[0] or new.rows[0] - last.rows[0] >= _MANY_REQUESTS
    return 0 if is_leap else max(0, REST - abs(now - last.at))


@opened()
def last_stamp() -> Stamp:
    value = meta.read(_STAMP)
    return msgspec.json.decode(value, type=Stamp) if value else Stamp(0, [0], "")

"""The Findings page."""

from typing import Any, Literal

from litestar import get, post
from litestar.params import FromQuery, JSONBody
from msgspec import Struct, structs

from handrail_core import agents
from handrail_core.base import clock
from handrail_core.findings import board, feed, figures, responses
from handrail_core.findings.patterns import report
from handrail_web.host import Host

_RUNS_SHOWN = 10


class Answer(Struct):
    key: str
    answer: Literal[
        "dismiss", "tried", "turn_on", "helped", "did_not_help", "restore", "delete_follow_up"
    ]


@get("/findings", sync_to_thread=True)
def findings(
    host: Host, period: FromQuery[Literal["recent", "whole"]] = "recent"
) -> dict[str, Any]:
    host.want_patterns()
    scan = report.stored()
    found = getattr(scan, period) if scan else None
    shown = board.board(agents, found)
    trials = {one.key: figures.trial(one.follow_up, one.at) for one in shown.tried if one.follow_up}
    status = feed.status(clock.now())
    return {
        "board": shown,
        "patterns": found and structs.replace(found, findings=[]),  # those are on the board
        "measured": found and figures.measured_waste(found),
        "trials": trials,
        "status": status,
        "runs": feed.runs(_RUNS_SHOWN),
        "daily": status.auto or host.reflects_daily,
    }


@post("/findings/answer", status_code=204, sync_to_thread=True)
def answer(data: JSONBody[Answer], host: Host) -> None:
    match data.answer:
        case "dismiss":
            responses.dismiss(agents, data.key, clock.now())
        case "tried" | "turn_on":
            responses.mark_tried(
                agents, data.key, clock.now(), turn_on_reflex=data.answer == "turn_on"
            )
            host.refresh()
        case "helped" | "did_not_help":
            responses.judge(data.key, data.answer == "helped")
        case "restore":
            responses.restore(data.key)
        case "delete_follow_up":
            responses.delete_follow_up(data.key)


ROUTES = [findings, answer]

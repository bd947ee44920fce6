"""The Findings page, and choosing the model behind it."""

from typing import Annotated, Literal

from litestar import get, post
from litestar.params import FromQuery, JSONBody
from msgspec import Meta, Struct, structs

from handrail_core import agents, clock
from handrail_core.privacy import known, stored
from handrail_core.reflection import board, catch_up, feed, model, preview, providers, responses
from handrail_core.reflection.patterns import report
from handrail_web.host import Host

_RUNS_SHOWN = 10
_TITLES = {
    "openai-compatible": "OpenAI-compatible server",
    "anthropic": "Anthropic",
    "openai": "OpenAI",
    "gemini": "Gemini",
    "openrouter": "OpenRouter",
    "ollama": "Ollama",
    "llamacpp": "llama.cpp",
    "lmstudio": "LM Studio",
}


class Findings(Struct):
    board: board.Board
    patterns: report.Report | None  # None before the first scan; its findings are on the board
    status: feed.Status
    runs: list[feed.Run]
    daily_for_now: bool


class Answer(Struct):
    key: str
    answer: Literal["dismiss", "tried", "turn_on", "helped", "did_not_help", "restore"]


class Runs(Struct):
    runs: Annotated[int, Meta(ge=1)]


class Provider(Struct):
    name: str
    title: str
    address: str
    key_variable: str
    also_sent: str = ""


class Secret(Struct):
    name: str
    value: str | None = None  # None removes it


class Choice(Struct):
    model: str  # empty clears it
    base_url: str = ""
    api_key: str | None = None  # None keeps the key


@get("/findings", sync_to_thread=True)
def findings(host: Host, period: FromQuery[Literal["recent", "whole"]] = "recent") -> Findings:
    host.want_patterns()
    scan = report.stored()
    found = getattr(scan, period) if scan else None
    return Findings(
        board.board(found),
        found and structs.replace(found, findings=[]),
        feed.status(clock.now()),
        feed.runs(_RUNS_SHOWN),
        host.reflects_daily,
    )


@post("/findings/answer", status_code=204, sync_to_thread=True)
def answer(data: JSONBody[Answer]) -> None:
    match data.answer:
        case "dismiss":
            responses.dismiss(data.key, clock.now())
        case "tried" | "turn_on":
            responses.mark_tried(data.key, clock.now(), turn_on_reflex=data.answer == "turn_on")
        case "helped" | "did_not_help":
            responses.judge(data.key, data.answer == "helped")
        case "restore":
            responses.restore(data.key)


@post("/reflection/run", status_code=204, sync_to_thread=True)
def run(host: Host) -> None:
    host.reflect_now()


@post("/reflection/stop", status_code=204, sync_to_thread=True)
def stop(host: Host) -> None:
    host.stop_reflecting()


@get("/reflection/catch-up", sync_to_thread=True)
def likely_cost() -> catch_up.Estimate:
    return catch_up.estimate(clock.now())


@post("/reflection/catch-up", status_code=204, sync_to_thread=True)
def walk_backlog(data: JSONBody[Runs], host: Host) -> None:
    host.reflect_now(data.runs)


@get("/reflection/preview", sync_to_thread=True)
def show_payload(host: Host) -> preview.Preview | None:
    host.want_patterns()
    return preview.preview(clock.now())


@get("/reflection/providers", sync_to_thread=True)
def list_providers() -> list[Provider]:
    servers = [
        Provider(name, _TITLES.get(name, name), listing.address, listing.key_variable)
        for name, listing in providers.LISTINGS.items()
        if name != providers.AGENT
    ]
    own = {f"{providers.AGENT}/{one.name}": one.title for one in agents.having("one_shot")}
    return servers + [
        Provider(name, f"Your {title}, with no key", "", "", model.also_sent(name))
        for name, title in own.items()
    ]


@post("/reflection/model", status_code=200, sync_to_thread=True)
def choose_model(data: JSONBody[Choice]) -> dict[str, str]:
    if data.model:
        return {"note": model.choose(data.model, data.base_url, data.api_key)}
    model.clear()
    return {}


@get("/secrets", sync_to_thread=True)
def secret_names() -> list[str]:
    return list(known.stored())


@post("/secrets", status_code=204, sync_to_thread=True)
def change_secret(data: JSONBody[Secret]) -> None:
    if data.value is None:
        known.forget(data.name)
    else:
        known.remember(data.name, data.value.strip())
        stored.catch_up()


ROUTES = [
    *(findings, answer, run, stop, likely_cost, walk_backlog, show_payload, list_providers),
    *(choose_model, secret_names, change_secret),
]

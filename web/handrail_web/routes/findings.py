"""The Findings page, and choosing the model behind it."""

from litestar import get, post
from litestar.params import JSONBody
from msgspec import Struct

from handrail_core import clock
from handrail_core.reflection import feed, model, preview, providers
from handrail_web.host import Host

_FINDINGS_SHOWN = 60
_RUNS_SHOWN = 10


class Findings(Struct):
    findings: list[feed.Card]
    status: feed.Status
    runs: list[feed.Run]
    daily_for_now: bool


class Choice(Struct):
    model: str  # empty clears it
    base_url: str = ""
    api_key: str | None = None  # None keeps the key


@get("/findings", sync_to_thread=True)
def findings(host: Host) -> Findings:
    cards, runs = feed.latest(_FINDINGS_SHOWN), feed.runs(_RUNS_SHOWN)
    return Findings(cards, feed.status(clock.now()), runs, host.reflects_daily)


@post("/reflection/run", status_code=204, sync_to_thread=True)
def run(host: Host) -> None:
    host.reflect_now()


@get("/reflection/preview", sync_to_thread=True)
def show_payload() -> preview.Preview | None:
    return preview.preview(clock.now())


@get("/reflection/providers")
async def provider_names() -> list[str]:
    return providers.names()


@post("/reflection/model", status_code=204, sync_to_thread=True)
def choose_model(data: JSONBody[Choice]) -> None:
    if data.model:
        model.pin(data.model, data.base_url, data.api_key)
    else:
        model.clear()


ROUTES = [findings, run, show_payload, provider_names, choose_model]

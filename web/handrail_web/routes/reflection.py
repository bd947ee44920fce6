"""Running reflections, and choosing their model."""

from typing import Annotated, Any

from litestar import get, post
from litestar.params import FromQuery, JSONBody
from msgspec import Meta, Struct

from handrail_core import agents
from handrail_core.base import clock
from handrail_core.findings import catch_up, model, runner
from handrail_core.history import importer
from handrail_core.settings.chat_providers import AGENT, LISTINGS
from handrail_web.host import Host


class Runs(Struct):
    runs: Annotated[int, Meta(ge=1)]


class Choice(Struct):
    model: str  # empty clears it
    base_url: str = ""
    api_key: str | None = None  # None keeps the key


@post("/reflection/run", status_code=204, sync_to_thread=True)
def run(host: Host) -> None:
    host.reflect_now()


@post("/reflection/stop", status_code=204, sync_to_thread=True)
def stop(host: Host) -> None:
    host.stop_reflecting()


@get("/reflection/catch-up", sync_to_thread=True)
def likely_cost() -> catch_up.Estimate:
    importer.finish_upgrade(agents.readers())
    return catch_up.estimate(agents, clock.now())


@post("/reflection/catch-up", status_code=204, sync_to_thread=True)
def walk_backlog(data: JSONBody[Runs], host: Host) -> None:
    host.reflect_now(data.runs)


@get("/reflection/preview", sync_to_thread=True)
def show_payload(host: Host, with_context: FromQuery[bool] = False) -> runner.Preview | None:
    host.want_patterns()
    importer.finish_upgrade(agents.readers())
    return runner.preview(agents, clock.now(), with_context)


@get("/reflection/providers", sync_to_thread=True)
def list_providers() -> list[dict[str, Any]]:
    servers = [one._asdict() | {"name": name} for name, one in LISTINGS.items() if name != AGENT]
    here = model.installed(agents)
    return servers + [
        {
            "name": f"{AGENT}/{one.name}",
            "title": f"Your {one.title}, with no key",
            "installed_as": one.title if one.name in here else "",
            "also_sent": model.also_sent(agents, f"{AGENT}/{one.name}"),
        }
        for one in agents.having("one_shot")
    ]


@post("/reflection/model", status_code=200, sync_to_thread=True)
def choose_model(data: JSONBody[Choice]) -> dict[str, str]:
    if data.model:
        return {"note": model.choose(agents, data.model, data.base_url, data.api_key)}
    model.clear()
    return {}


ROUTES = [run, stop, likely_cost, walk_backlog, show_payload, list_providers, choose_model]

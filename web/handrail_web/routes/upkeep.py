"""The Settings page's health checks, export, and forgetting a project."""

from typing import Any

from litestar import get, post
from litestar.params import JSONBody
from msgspec import Struct

from handrail_core.base.errors import HandrailError
from handrail_core.runtime.data import export, forget
from handrail_core.store import forgotten
from handrail_web import remedies
from handrail_web.host import Host


class Folder(Struct):
    folder: str


@post("/doctor", status_code=200, sync_to_thread=True)
def run_checks(host: Host) -> Any:
    if host.is_demo:
        raise HandrailError("The demo guards no agent. Run `handrail doctor` to check yours.")
    return [remedies.with_button(check) for check in host.run_errand("doctor")]


@get("/data", sync_to_thread=True)
def overview() -> dict[str, Any]:
    projects = {"projects": forget.projects(), "forgotten": forgotten.folders()}
    return projects | {"export_folder": str(export.usual_folder())}


@post("/data/export", status_code=200, sync_to_thread=True)
def write_export(data: JSONBody[Folder], host: Host) -> Any:
    written = host.run_errand("export", data.folder.strip())
    return {"path": written["path"], "rows": sum(written["rows"].values())}


@post("/data/forget/plan", status_code=200, sync_to_thread=True)
def plan_forgetting(data: JSONBody[Folder]) -> dict[str, Any]:
    plan = forget.plan(data.folder)
    words = {"summary": plan.summary(), "note": plan.note()}
    return {"folder": plan.folder, "projects": plan.projects, **words}


@post("/data/forget", status_code=200, sync_to_thread=True)
def forget_project(data: JSONBody[Folder], host: Host) -> Any:
    done = host.run_errand("forget", data.folder)
    host.refresh()
    return done


@post("/data/remember", status_code=204, sync_to_thread=True)
def remember_project(data: JSONBody[Folder], host: Host) -> None:
    forget.remember(data.folder)
    host.import_now()


ROUTES = [run_checks, overview, write_export, plan_forgetting, forget_project, remember_project]

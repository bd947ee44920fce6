"""The reflexes and their records, on the Settings page."""

import threading

from litestar import get
from litestar.params import FromQuery

from handrail_core import agents
from handrail_core.base import paths
from handrail_core.contracts import reflexes
from handrail_core.runtime import switches
from handrail_core.steering.savings import report
from handrail_core.steering.savings.replay import kept, summary
from handrail_core.store import journal
from handrail_web.host import Host

_SHOWN = 10
_SESSIONS_SHOWN = 50

_replaying = threading.Lock()


@get("/reflexes", sync_to_thread=True)
def read() -> list[dict[str, object]]:
    return [
        {
            "name": reflex.name,
            "title": reflex.title,
            "description": reflex.description,
            "tag": _tag(reflex),
            "rewrites": reflex.rewrites,
            "recent": list(map(_shown, journal.firings(reflex.name)[:_SHOWN])),
        }
        for reflex in reflexes.ALL
    ]


@get("/savings", sync_to_thread=True)
def savings() -> dict[str, object]:
    accounts = report.accounts(_SESSIONS_SHOWN)
    titles = {reflex.name: reflex.title for reflex in reflexes.ALL}
    return {"accounts": accounts, "balance": report.balance(accounts), "titles": titles}


@get("/savings/replay", sync_to_thread=True)
def replay(host: Host, everything: FromQuery[bool] = False) -> dict[str, object]:
    with _replaying:  # a page that asks again meanwhile gets the same one
        made = kept.fresh(everything) or host.run_errand("replay all" if everything else "replay")
    return {"replay": made, "part_titles": summary.PARTS}


def _tag(reflex: reflexes.Reflex) -> str:
    needs = switches.lack(reflex)
    text = needs and (reflex.without_model or needs)
    return text[:1].upper() + text[1:]


def _shown(firing: journal.Firing) -> dict[str, object]:
    title = agents.get(firing.agent).title
    return firing._asdict() | {"agent": title, "folder": paths.shorten(firing.cwd)}


ROUTES = [read, savings, replay]

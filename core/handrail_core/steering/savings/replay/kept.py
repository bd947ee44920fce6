"""The latest replay, kept so that a page need not wait for another. It holds figures only."""

import msgspec
from msgspec import Struct

from handrail_core.base import clock
from handrail_core.history import gains
from handrail_core.steering.savings import reach
from handrail_core.steering.savings.replay import summary
from handrail_core.steering.savings.replay.summary import Replay
from handrail_core.store import meta
from handrail_core.store.database import db, opened, writing

MANY_REQUESTS = 200  # fewer new ones than this are worth another replay only after an hour


class _Kept(Struct):
    replay: Replay
    newest: int  # the id of the archive's newest request
    grounds: str


@opened()
def fresh(everything: bool) -> Replay | None:
    try:
        kept = msgspec.json.decode(meta.read(_name(everything)), type=_Kept)
    except msgspec.DecodeError:  # there is none, or it is another version's
        return None
    new, age = _newest() - kept.newest, abs(clock.now() - kept.replay.at)
    is_close = not new or (0 < new < min(MANY_REQUESTS, kept.newest) and age < clock.HOUR)
    return kept.replay if is_close and kept.grounds == _grounds() else None


@opened()
def renew(connector: summary.Connectors, everything: bool) -> Replay:
    newest, grounds = _newest(), _grounds()
    made = summary.replay(connector, everything)
    with writing():
        meta.write(_name(everything), msgspec.json.encode(_Kept(made, newest, grounds)).decode())
        gains.store({name: one.gains_in for name, one in made.by_reflex.items()})
    return made


def _name(everything: bool) -> str:
    return "replay of all" if everything else "replay"


def _newest() -> int:
    return int(db.execute_sql("SELECT max(id) FROM request").fetchone()[0] or 0)


def _grounds() -> str:
    """What else a replay depends on."""
    return f"{meta.read('prices')} {meta.read('erasure')} {reach.unseen()}"

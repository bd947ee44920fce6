"""When each reflex fired, scrubbed, as the journal keeps it."""

import contextlib

from handrail_core.base import clock, series
from handrail_core.contracts.events import Origin
from handrail_core.privacy.scrub import excerpt, scrub_folder
from handrail_core.store import spool
from handrail_core.store.journal import Firing

LONGEST_DETAIL = 300


def add(reflex: str, origin: Origin, detail: str) -> None:
    shown = excerpt(detail, LONGEST_DETAIL)
    firing = Firing(clock.now(), reflex, origin.agent, scrub_folder(origin.cwd), shown)
    with contextlib.suppress(OSError):  # a full disk must not cost the note
        spool.add(f"firing.{reflex}", series.new_id(), firing._asdict())

"""Each open session's standing as a file, which the app and the hook client both keep up.

So it outlasts the app, and can be read without it.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from handrail_core.base import paths
from handrail_core.base.files import write_atomically
from handrail_core.sessions.standing import Host, Standing, Wait


def load(agent: str, session: str) -> Standing | None:
    return _read(_path(agent, session))


def load_all() -> list[Standing]:
    return list(filter(None, map(_read, (paths.home() / "live").glob("*.json"))))


def save(standing: Standing) -> None:
    path = _path(standing.agent, standing.session)
    with suppress(OSError):  # on a full disk the app still has it in memory
        if standing.is_open and not is_forgotten(standing):
            paths.folder("live")
            write_atomically(path, json.dumps(_scrubbed(standing)), synced=False)
        else:
            path.unlink(missing_ok=True)


def is_forgotten(standing: Standing) -> bool:
    if not paths.forgotten_file().exists():
        return False
    from handrail_core.store import forgotten  # slow to load

    texts = [standing.task, *(wait.subject for wait in standing.waits.values())]
    return forgotten.includes(standing.cwd) or any(map(forgotten.is_named_in, texts))


def _scrubbed(standing: Standing) -> dict[str, Any]:
    """Again, since the user may have listed a secret after the app took the text in."""
    from handrail_core.privacy.scrub import scrub

    waits = {name: one._replace(subject=scrub(one.subject)) for name, one in standing.waits.items()}
    texts = {"task": scrub(standing.task), "error": scrub(standing.error), "waits": waits}
    return vars(standing) | texts | {"calls": list(standing.calls)}


def _read(path: Path) -> Standing | None:
    """A damaged one is left out until its session's next event replaces it."""
    with suppress(OSError, ValueError, TypeError, LookupError, AttributeError):
        row = json.loads(path.read_bytes())
        waits = {actor: Wait(*wait) for actor, wait in row["waits"].items()}
        parts = {"waits": waits, "host": Host(*row["host"]), "calls": dict.fromkeys(row["calls"])}
        standing = Standing(**row | parts)
        if _kinds(standing) == _kinds(Standing("", "", "")):
            return standing
    return None


def _kinds(standing: Standing) -> list[type]:
    return list(map(type, vars(standing).values()))


def _path(agent: str, session: str) -> Path:
    from _blake2 import blake2b  # hashlib takes far longer to load

    name = blake2b(json.dumps([agent, session]).encode(), digest_size=12).hexdigest()
    return paths.home() / "live" / f"{name}.json"

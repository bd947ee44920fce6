"""The one running app: holding its place, finding it, and asking things of it."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from handrail_core.base import paths
from handrail_core.base.errors import HandrailError
from handrail_core.base.files import write_atomically
from handrail_core.base.locks import lock

ANSWER_SECONDS = 5
START_SECONDS = 30
STOP_SECONDS = 20
_SPARE_CARD = "app-"

T = TypeVar("T")


class Instance(NamedTuple):
    pid: int
    port: int
    key: str
    has_display: bool

    def link(self) -> str:
        return f"http://127.0.0.1:{self.port}/#/?key={self.key}"

    def ask(self, route: str, **body: str) -> None:
        self._call("POST", route, json.dumps(body))

    def status(self) -> Any:
        return json.loads(self._call("GET", "status"))

    def _call(self, method: str, route: str, body: str | None = None) -> bytes:
        from http.client import HTTPConnection, HTTPException  # httpx takes far longer to load

        with (
            suppress(OSError, HTTPException),
            closing(HTTPConnection("127.0.0.1", self.port, timeout=ANSWER_SECONDS)) as app,
        ):
            app.request(method, f"/api/{route}", body, {"Authorization": f"Bearer {self.key}"})
            if (reply := app.getresponse()).status < 300:
                return reply.read()
        raise HandrailError(
            f"Handrail (process {self.pid}) does not answer. End that process and start again."
        )


@contextmanager
def only_instance() -> Iterator[bool]:
    """False if the app runs already."""
    place = lock("app")
    try:
        place.acquire(timeout=0.25)  # `find` holds it for an instant
    except TimeoutError:
        yield False
        return
    try:
        _remove_cards()
        yield True
    finally:
        _remove_cards()
        place.release()


def announce(instance: Instance) -> None:
    card = _card(paths.home())
    try:
        write_atomically(card, json.dumps(instance._asdict()))
    except OSError:  # a full disk still takes an empty file, so the name says it all
        card.with_name(_SPARE_CARD + json.dumps(instance).encode().hex()).touch(mode=0o600)


def find(home: Path | None = None) -> Instance | None:
    """The card of a killed app stays behind, so it counts only while the lock is held."""
    home = home or paths.home()
    try:
        card = _read_card(home)
    except (FileNotFoundError, ValueError, TypeError):  # the next start writes it anew
        return None
    return card if _is_locked(home) else None


def wait_until_running() -> Instance:
    failure = f"Handrail did not start. Run `handrail serve` to see why, or read {log_file()}."
    return _wait_for(find, START_SECONDS, failure)


def start_in_background() -> Instance:
    from handrail_desktop.starting import detach

    detach("--background")
    return wait_until_running()


def stop(home: Path) -> bool:
    """Returns once it has gone. False if none was running."""
    if (instance := find(home)) is None:
        return False
    instance.ask("quit")
    failure = f"Handrail (process {instance.pid}) is still running. End that process."
    return _wait_for(lambda: not _is_locked(home), STOP_SECONDS, failure)


def log_file() -> Path:
    return paths.home() / "logs" / "handrail.log"


def demo_home() -> Path:
    return paths.home() / "demo"


def _card(home: Path) -> Path:
    return home / "run" / "app.json"


def _spare_cards(home: Path) -> list[Path]:
    return list(_card(home).parent.glob(f"{_SPARE_CARD}*"))


def _read_card(home: Path) -> Instance:
    if not _card(home).exists() and (spare := _spare_cards(home)):
        return Instance(*json.loads(bytes.fromhex(spare[0].name.removeprefix(_SPARE_CARD))))
    return Instance(**json.loads(_card(home).read_bytes()))


def _remove_cards() -> None:
    for card in (_card(paths.home()), *_spare_cards(paths.home())):
        card.unlink(missing_ok=True)


def _is_locked(home: Path) -> bool:
    try:
        with lock("app", home).acquire(timeout=0):
            return False
    except TimeoutError:
        return True


def _wait_for(condition: Callable[[], T | None], seconds: float, failure: str) -> T:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise HandrailError(failure)
        time.sleep(0.02)
    return result

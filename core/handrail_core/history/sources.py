"""Finding the agents' log files."""

import os
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from handrail_core.history.reader import Readers


class Root(NamedTuple):
    agent: str
    path: Path


class Log(NamedTuple):
    agent: str
    path: str
    size: int
    modified: int  # milliseconds
    stamp: str  # changes with the content; size too, as Windows can hold a growing file's date
    problem: str = ""  # why a folder or file could not be looked at


def roots(readers: Readers, extra_homes: Sequence[str]) -> list[Root]:
    """The agents' variables speak of this machine, so they do not apply to the further homes."""
    further = (root for home in extra_homes for root in _roots_in(readers, home, {}))
    return [*_roots_in(readers, Path.home(), dict(os.environ)), *further]


def homes_without_logs(readers: Readers, extra_homes: Sequence[str]) -> list[str]:
    """A typing mistake, a drive that is not mounted, or an agent's folder in place of the home."""
    return [
        home
        for home in extra_homes
        if not any(os.path.exists(root.path) for root in _roots_in(readers, home, {}))
    ]


def _roots_in(readers: Readers, home: Path | str, env: dict[str, str]) -> list[Root]:
    return [
        Root(agent, Path(os.path.realpath(path)))  # the name that a file watcher reports
        for agent, reader in readers.items()
        for path in reader.roots(Path(os.path.expanduser(home)), env)
    ]


def find_logs(readers: Readers, places: Sequence[Root]) -> list[Log]:
    """Newest first, so that a long import shows this week at once."""
    logs = {log[:2]: log for log in each_log(readers, places)}
    return sorted(logs.values(), key=lambda log: log.modified, reverse=True)


def each_log(readers: Readers, places: Sequence[Root]) -> Iterator[Log]:
    """In no order, and perhaps twice. The resident app uses this, so as to hold no list."""
    visited: set[tuple[str, int, int]] = set()
    for agent, path in places:
        yield from _walk(agent, str(path), readers[agent].SUFFIXES, visited)


def _walk(
    agent: str, root: str, suffixes: tuple[str, ...], visited: set[tuple[str, int, int]]
) -> Iterator[Log]:
    waiting = [root]
    while waiting:
        path = waiting.pop()
        try:
            status = os.stat(path)
            key = (agent, status.st_dev, status.st_ino)
            if stat.S_ISREG(status.st_mode):
                yield _log(agent, path, status)
            elif stat.S_ISDIR(status.st_mode) and key not in visited:
                visited.add(key)  # links are followed, but never in a circle
                with os.scandir(path) as entries:
                    waiting += [
                        entry.path
                        for entry in entries
                        if _is_log(entry.name, suffixes) or _is_folder(entry)
                    ]
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            yield Log(agent, path, 0, 0, "", error.strerror or str(error))


def _is_log(name: str, suffixes: tuple[str, ...]) -> bool:
    """A copy made on a Mac has a `._` file of attributes beside each log."""
    return name.endswith(suffixes) and not name.startswith("._")


def _is_folder(entry: os.DirEntry[str]) -> bool:
    return os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()


def _log(agent: str, path: str, status: os.stat_result) -> Log:
    stamp, modified = f"{status.st_size} {status.st_mtime_ns} {status.st_ino}", status.st_mtime_ns
    if not path.endswith(".jsonl") and os.path.exists(journal := f"{path}-wal"):
        newest = os.stat(journal)  # a database in use changes only here
        stamp += f" {newest.st_size} {newest.st_mtime_ns}"
        modified = max(modified, newest.st_mtime_ns)
    return Log(agent, path, status.st_size, modified // 1_000_000, stamp)

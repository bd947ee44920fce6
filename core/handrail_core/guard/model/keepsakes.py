"""What to copy of files that only a name such as `build` or `.orig` marks as disposable.

A name spares the question. It does not prove that nobody wrote the file by hand.
"""

import contextlib
import os
import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence

from handrail_core.base import checkouts, places
from handrail_core.snapshots import rebuildable

LARGEST_FILE = 1 << 20
LARGEST_DATA = 20 << 20
MOST_FILES = 200
_MOST_BYTES = 2 * LARGEST_DATA
_MOST_VISITED = 3000
_DATA = r"(?i).*\.(?:db(?:-wal)?|sqlite3?(?:-wal)?|duckdb|tfstate|ipynb)|\.env.*"
_DOCUMENTS = (".md", ".rst", ".tex", ".csv", ".sql", ".patch", ".diff", ".docx", ".xlsx")
_NEVER_BY_HAND = (
    r".*\.(?:py[co]|o|a|so|dylib|dll|exe|pdb|class|wasm|map|pid|sock|tsbuildinfo|gcda|gcno|profraw"
    r"|db-shm)|\.DS_Store|Thumbs\.db|CACHEDIR\.TAG|pyvenv\.cfg|\.gitignore|\.coverage.*|\.\w+cache"
    r"|\.package-lock\.json|\.modules\.yaml|\.yarn-.*|__pycache__|node_modules"
)


def is_data(path: str) -> bool:
    return bool(re.fullmatch(_DATA, path.rpartition("/")[2]))


def is_document(path: str) -> bool:
    return is_data(path) or path.lower().endswith(_DOCUMENTS)


def may_be_by_hand(name: str) -> bool:
    return not re.fullmatch(_NEVER_BY_HAND, name)


def within(folder: str) -> Iterator[str]:
    """Files and repositories, nearest first. Of installed packages, only what lies on top."""
    pending, room = deque([folder]), _MOST_VISITED
    while pending and room > 0:
        parent = pending.popleft()
        is_deep = not rebuildable.is_installed(parent)
        with contextlib.suppress(OSError), os.scandir(parent) as entries:
            for entry in entries:
                path = places.slashed(entry.path)
                if (room := room - 1) < 0:
                    break
                if entry.is_file(follow_symlinks=False):
                    yield path
                elif is_deep and entry.is_dir(follow_symlinks=False) and entry.name != ".git":
                    if checkouts.is_root(path) and rebuildable.is_scratch(os.path.basename(folder)):
                        yield path
                    else:
                        pending.append(path)


def choose(files: Sequence[str]) -> set[str]:
    """The small ones. Tools write many files of one type to a folder, so lone ones come first."""
    sizes = {path: size for path in files if (size := _size_if_small(path))}
    kin = Counter(map(_family, sizes))
    ranked = sorted(sizes, key=lambda path: (not is_data(path), kin[_family(path)], sizes[path]))
    chosen, room = set[str](), _MOST_BYTES
    for path in ranked:
        if len(chosen) < MOST_FILES and sizes[path] <= room and not rebuildable.is_program(path):
            chosen.add(path)
            room -= sizes[path]
    return chosen


def _family(path: str) -> tuple[str, str]:
    return os.path.dirname(path), os.path.splitext(path)[1]


def _size_if_small(path: str) -> int:
    if not may_be_by_hand(path.rpartition("/")[2]):
        return 0
    try:
        size = os.path.getsize(path)
    except OSError:
        return 0
    return size if size <= (LARGEST_DATA if is_data(path) else LARGEST_FILE) else 0

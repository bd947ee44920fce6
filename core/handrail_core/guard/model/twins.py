"""Whether a file is only a spare copy: its original, beside it or in git, has the same bytes."""

import contextlib
import filecmp
import glob
import os
import re

from handrail_core.guard.limits import Blind
from handrail_core.guard.model.disk import Survivors
from handrail_core.guard.model.world import World

MOST_COMPARED = 50
_LARGEST_COMPARED = 8 << 20
_SPARE = (
    r"(?i)(?:[-_. ](?:bak|bk|bkp|backup|old|orig|original|copy|saved?|prev|kept)[-_. \d]*?"
    r"|~| \(\d\))(?=(?:\.\w+)?(?:/|$))"
)


def has_original(world: World, path: str, survivors: Survivors) -> bool:
    marks = re.finditer(_SPARE, path)
    originals = [path[: mark.start()] + path[mark.end() :] for mark in marks]
    originals += glob.glob(f"{glob.escape(path)}.kept*")  # the copy that a reason advises
    with contextlib.suppress(OSError, Blind):
        if os.path.getsize(path) <= _LARGEST_COMPARED:
            return any(_is_twin(world, path, original, survivors) for original in originals)
    return False


def _is_twin(world: World, path: str, original: str, survivors: Survivors) -> bool:
    is_file = os.path.isfile(original) and not os.path.islink(original)
    if is_file and original in survivors and filecmp.cmp(path, original, shallow=False):
        return True
    repository = world.repository(path)
    if not (repository and repository is world.repository(original)) or "\n" in original:
        return False
    (committed,) = repository.objects([f"HEAD:{repository.relative(original)}"])
    stays = world.disk.get(repository.path(".git"))
    return bool(committed and stays) and repository.has_blob(repository.relative(path), committed)

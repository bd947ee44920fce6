"""The built-in model in memory. Only its child process imports this."""

import contextlib
import functools
import hashlib

import numpy as np

from handrail_core.base import paths
from handrail_core.models.classifier.builtin import Reading, model_files
from handrail_core.models.classifier.builtin.encoder import DIMENSIONS, Encoder, Vector
from handrail_core.models.classifier.builtin.heads import Heads
from handrail_core.models.classifier.skills import Skill

_encoder, _heads = Encoder(model_files.folder()), Heads()
_encode = functools.lru_cache(maxsize=8)(_encoder)


def read(prompt: str, skills: list[Skill]) -> Reading:
    return _heads.read(prompt, skills, _encode, _kept_vector)


@functools.cache
def _kept_vector(text: str) -> Vector:
    """Encoding a few dozen skills at every start would outlast the deadline."""
    name = hashlib.sha256(f"{model_files.REVISION}{text}".encode()).hexdigest()
    path = paths.home() / "cache" / "skills" / name
    with contextlib.suppress(OSError, ValueError):
        return np.fromfile(path, np.float32).reshape(DIMENSIONS)
    vector = _encoder(text)
    with contextlib.suppress(OSError):
        paths.folder("cache", "skills")
        path.touch(0o600)
        vector.tofile(path)
    return vector

"""The built-in model's process: a JSON line in, a JSON line out, until stdin closes."""

import contextlib
import functools
import hashlib
import json
import sys

import numpy as np

from handrail_core.base import paths
from handrail_core.models.classifier.builtin import model_files
from handrail_core.models.classifier.builtin.encoder import DIMENSIONS, Encoder, Vector
from handrail_core.models.classifier.builtin.heads import Heads
from handrail_core.models.classifier.skills import Skill


def main() -> None:
    encoder, heads = Encoder(model_files.folder()), Heads()
    encode = functools.lru_cache(maxsize=8)(encoder)
    encode_skill = functools.cache(functools.partial(_kept_vector, encoder))
    for line in sys.stdin:
        prompt, skills = json.loads(line)
        reading = heads.read(prompt, [Skill(*skill) for skill in skills], encode, encode_skill)
        print(json.dumps(reading), flush=True)


def _kept_vector(encoder: Encoder, text: str) -> Vector:
    """Encoding a few dozen skills at every start would outlast the deadline."""
    name = hashlib.sha256(f"{model_files.REVISION}{text}".encode()).hexdigest()
    path = paths.home() / "cache" / "skills" / name
    with contextlib.suppress(OSError, ValueError):
        return np.fromfile(path, np.float32).reshape(DIMENSIONS)
    vector = encoder(text)
    with contextlib.suppress(OSError):
        paths.folder("cache", "skills")
        path.touch(0o600)
        vector.tofile(path)
    return vector


if __name__ == "__main__":
    main()

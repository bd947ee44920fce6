"""Which of many short texts are near each other in meaning. Never import it in the app itself."""

from collections.abc import Iterator

import numpy as np

from handrail_core.models.classifier.builtin import model_files
from handrail_core.models.classifier.builtin.encoder import Encoder


def alike(texts: list[str], least: float) -> Iterator[tuple[int, int, float]]:
    """The positions of each pair, both ways round, and their cosine."""
    vectors = np.array(list(map(Encoder(model_files.folder()), texts)))
    for one, vector in enumerate(vectors):
        cosines = vectors @ vector
        for other in np.flatnonzero(cosines >= least):
            yield one, int(other), float(cosines[other])

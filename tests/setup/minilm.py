"""Downloads the built-in classifier's model to .cache/minilm, with Handrail's own code."""

import os

from steps import Unavailable, fill

from handrail_core.base.errors import ClassifierError
from handrail_core.models.classifier.builtin import model_files


def download(folder):
    os.environ["HANDRAIL_HOME"] = str(folder)
    try:
        model_files.install()
    except ClassifierError:
        try:  # a registry may drop one connection
            model_files.install()
        except ClassifierError as error:
            raise Unavailable(error) from error


if __name__ == "__main__":
    fill("minilm", model_files.FILES, "the built-in classifier's model", download)

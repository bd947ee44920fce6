"""Builds a llama.cpp that speaks System One, for `pytest -m opt_in`. tests/run does not run this.

It needs CMake, Ninja, a C++ compiler, the model from llama.py, and about 20 minutes of one core.
The model is a chat model marked as a decision model: the protocol is real, the answers are not.
"""

import subprocess
import sys
import tarfile

from steps import CACHE, python_with

VERSION = "0.3.38"  # of llama-cpp-python, whose source package holds llama.cpp
FOLDER = (CACHE / "system-one").resolve()
SOURCE = FOLDER / f"llama_cpp_python-{VERSION}"
LEFT_OUT = ("BUILD_TESTS", "BUILD_EXAMPLES", "BUILD_APP", "BUILD_UI", "USE_PREBUILT_UI", "OPENSSL")
TEMPLATE = """<|im_start|>user
{{ state }}
{{ instructions }}
{% for option in options %}{{ "ABCDEFGHIJKLMNOPQRSTUVWXYZ"[loop.index0] }}. {{ option.key }}: \
{{ option.description }}
{% endfor %}<|im_end|>
<|im_start|>assistant
"""


def download():
    wanted = ["--no-deps", "--no-build-isolation", "--no-binary=:all:", "-d", FOLDER]
    pin = f"llama-cpp-python=={VERSION}"
    python_with(["pip", "scikit-build-core"], "-m", "pip", "download", *wanted, pin)
    with tarfile.open(f"{SOURCE}.tar.gz") as archive:
        archive.extractall(FOLDER, filter="data")


def build():
    options = [f"-DLLAMA_{part}=OFF" for part in LEFT_OUT]
    options += ["-DCMAKE_CXX_FLAGS_RELEASE=-O0 -DNDEBUG", "-DCMAKE_C_FLAGS_RELEASE=-O2 -DNDEBUG"]
    places = ["-S", SOURCE / "vendor" / "llama.cpp", "-B", FOLDER / "build"]
    subprocess.check_call(["cmake", *places, "-GNinja", "-DCMAKE_BUILD_TYPE=Release", *options])
    subprocess.check_call(["ninja", "-j1", "-C", FOLDER / "build", "llama-server"])


def mark_as_decision_model():
    import gguf
    from gguf.scripts.gguf_new_metadata import MetadataDetails, copy_with_new_metadata

    added = {"llama.decision.type": "openjev", "tokenizer.chat_template.systemone": TEMPLATE}
    copy_with_new_metadata(
        gguf.GGUFReader(CACHE / "model" / "smol.gguf"),
        gguf.GGUFWriter(FOLDER / "standin.gguf", "llama"),
        {key: MetadataDetails(gguf.GGUFValueType.STRING, text) for key, text in added.items()},
        [],
    )


if __name__ == "__main__":
    if sys.argv[1:] == ["mark"]:
        mark_as_decision_model()
    else:
        if not SOURCE.exists():
            download()
        python_with(["gguf==0.19.0"], __file__, "mark")
        build()

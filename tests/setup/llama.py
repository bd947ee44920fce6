"""Installs llama-server and a very small chat model under .cache."""

import sys
from pathlib import Path

from steps import CACHE, Unavailable, fill, python_with, run

SERVER = "llama.cpp=9222=cpu*"
MODEL = ("HuggingFaceTB/SmolLM2-135M-Instruct", "12fd25f77366fa6b3b4b768ec3050bf629380bac")
CONVERTER = Path(__file__).with_name("to_gguf.py")
CONVERTER_NEEDS = ["gguf==0.19.0", "huggingface-hub==2.9.0", "safetensors==0.8.0"]


def install_server(folder):
    if sys.platform == "win32":
        raise Unavailable("it is not set up on Windows")
    run(
        "micromamba",
        "create",
        "-qy",
        "-p",
        folder,
        "--override-channels",
        "-c",
        "conda-forge",
        SERVER,
    )


def install_model(folder):
    folder.mkdir()
    python_with(CONVERTER_NEEDS, CONVERTER, *MODEL, folder / "smol.gguf")


if __name__ == "__main__":
    fill("llama", SERVER, "llama-server", install_server)
    if (CACHE / "llama" / "pinned").exists():
        fill("model", (MODEL, CONVERTER.read_text("utf-8")), "the test model", install_model)
